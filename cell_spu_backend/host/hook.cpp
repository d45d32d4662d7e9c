#include "cell_spu_backend/host/hook.h"

#include "runtime/call.h"

namespace tilewright::runtime {

int tw_rt2_spu_run(Call *call, const tw_spu_plan *plan, const void *elf, const double *numbers,
                   const std::uint64_t *uniforms, const tw_spu_array *arrays,
                   const tw_spu_work_list *work_list) {
    tw_spu_machine defaults{};
    tw_spu_machine &machine =
        call->context.stream != nullptr ? *static_cast<tw_spu_machine *>(call->context.stream) : defaults;
    machine.launcher = machine.launcher != nullptr ? machine.launcher : tw_spu_simulate;
    tw_spu_task task{plan, elf, numbers, uniforms, arrays, work_list->dimensions != 0 ? work_list : nullptr};
    constexpr std::array statuses{TW_OK, TW_BAD_ARGUMENT, TW_OUT_OF_MEMORY, TW_DEVICE_ERROR};
    const tw_status status = statuses[tw_spu_run_task(&task, &machine)];
    return status == TW_OK ? status
                           : call->fail(task.does_not_fit != 0 ? TW_UNSUPPORTED : status, "%s", task.error);
}

} // namespace tilewright::runtime
