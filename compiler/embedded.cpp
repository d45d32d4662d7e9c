#include "compiler/embedded.h"

// The assembler finds the files through its include path.
#define TW_EMBED(name, file)                                                                                 \
    asm(".pushsection .rodata\n"                                                                             \
        "tw_" #name "_begin: .incbin \"" file "\"\n"                                                         \
        "tw_" #name "_end:\n"                                                                                \
        ".popsection");                                                                                      \
    extern "C" [[gnu::visibility("hidden")]] const char tw_##name##_begin, tw_##name##_end;                  \
    std::string_view name() {                                                                                \
        return {&tw_##name##_begin, &tw_##name##_end};                                                       \
    }

namespace tilewright::embedded {

TW_EMBED(runtime_archive, "libtilewright_shipped_runtime.a")
TW_EMBED(abi_header, "runtime/abi.h")
TW_EMBED(spu_host_archive, "host/libtilewright_shipped_spu_host.a")
TW_EMBED(spu_simulator_archive, "simulator/libtilewright_shipped_spu_simulator.a")
TW_EMBED(spu_launch_header, "cell_spu_backend/launch/launch.h")
TW_EMBED(spu_machine_header, "cell_spu_backend/host/machine.h")
TW_EMBED(compiler_identity, "compiler_identity.txt")

} // namespace tilewright::embedded
