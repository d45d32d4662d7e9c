// A Cell with six SPEs. Once every context has been told to run, the last caller simulates them all.
#include "tests/spu_machine/mock/libspe2.h"

#include "cell_spu_backend/simulator/addresses.h"

#include <cerrno>
#include <condition_variable>
#include <cstddef>
#include <elf.h>
#include <mutex>
#include <unistd.h>

using namespace tilewright::spu::simulator;

struct spe_context {
    int index;
    unsigned int flags;
};

namespace {

struct Cell {
    std::mutex lock;
    std::condition_variable ended;
    std::array<spe_context, 6> contexts{};
    int live = 0, arrived = 0;
    tw_spu_job job{};
    tw_spu_result result = TW_SPU_DONE;
};

Cell &cell() {
    static Cell instance;
    return instance;
}

void *in_window(spe_context_ptr_t spe, std::uint32_t offset) {
    return as<void *>(first_window + (std::uint64_t{window_bytes} * spe->index) + offset);
}

/// Gives the SPE that faulted, or -1.
int run_with_the_others(int index, const unsigned char *registers) {
    Cell &state = cell();
    std::unique_lock held(state.lock);
    state.job.spe[index].argp = tw_spu_load(registers + 16, 8);
    state.job.spe[index].envp = tw_spu_load(registers + 32, 8);
    if (++state.arrived == state.job.spes) {
        const tw_spu_range everything{1, first_window - 1, 1};
        state.job.ranges = &everything;
        state.job.range_count = 1;
        state.result = tw_spu_simulate(&state.job);
        state.job.ranges = nullptr;
        state.ended.notify_all();
    }
    state.ended.wait(held, [&] { return state.arrived == state.job.spes; });
    return state.result == TW_SPU_DONE ? -1 : *std::strpbrk(state.job.error, "0123456789") - '0';
}

} // namespace

int mock_live_contexts() {
    return cell().live;
}

int spe_cpu_info_get(int what, int /*node*/) {
    return what == SPE_COUNT_USABLE_SPES ? static_cast<int>(cell().contexts.size()) : -1;
}

spe_context_ptr_t spe_context_create(unsigned int flags, void * /*gang*/) {
    Cell &state = cell();
    const int index = state.live++;
    state.job.spes = state.live;
    state.arrived = 0;
    state.contexts.at(index) = {index, flags};
    return &state.contexts.at(index);
}

int spe_context_destroy(spe_context_ptr_t /*spe*/) {
    --cell().live;
    return 0;
}

int spe_program_load(spe_context_ptr_t spe, spe_program_handle_t *program) {
    if (program->handle_size != sizeof *program || std::memcmp(program->elf_image, ELFMAG, SELFMAG) != 0) {
        errno = EINVAL;
        return -1;
    }
    // A handle has no size, and our executables end with their section headers.
    const auto *header = static_cast<const Elf32_Ehdr *>(program->elf_image);
    cell().job.spe[spe->index] = {header, tw_spu_load(&header->e_shoff, 4) +
                                              (tw_spu_load(&header->e_shnum, 2) * sizeof(Elf32_Shdr))};
    return 0;
}

void *spe_ls_area_get(spe_context_ptr_t spe) {
    return in_window(spe, 0);
}

void *spe_ps_area_get(spe_context_ptr_t spe, ps_area area) {
    constexpr unsigned int needed = SPE_MAP_PS | SPE_CFG_SIGNOTIFY1_OR | SPE_CFG_SIGNOTIFY2_OR;
    return (spe->flags & needed) == needed
               ? in_window(spe, signal_offsets.at(area - SPE_SIG_NOTIFY_1_AREA) - 12)
               : nullptr;
}

int spe_context_run(spe_context_ptr_t spe, unsigned int *entry, unsigned int flags, void *argp,
                    void * /*envp*/, spe_stop_info_t *stop) {
    if (*entry != SPE_DEFAULT_ENTRY || (flags & SPE_RUN_USER_REGS) == 0) {
        errno = EINVAL;
        return -1;
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
    const int faulted = run_with_the_others(spe->index, static_cast<const unsigned char *>(argp));
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, nullptr);
    *entry = 0;
    if (faulted < 0) {
        *stop = {SPE_EXIT, {0}};
        return 0;
    }
    if (faulted == spe->index) {
        *stop = {SPE_RUNTIME_ERROR, {SPE_SPU_HALT}};
        return -1;
    }
    while (true) { // As if waiting for the SPE that faulted.
        pause();
    }
}
