#include "schedules/gpu/ptx.h"

#include "generators/error.h"

#include <fmt/format.h>

namespace tilewright::gpu {
namespace {

using namespace ir;

/// Halide has subnormal floats flushed to zero. Only approximations are left so.
std::string with_subnormals(const std::string &line) {
    return line.find(".approx") == std::string::npos ? replace_all(line, ".ftz", "") : line;
}

/// With no comments, which quote users' names, and no needless blanks.
std::string tidy_text(const std::string &ptx) {
    std::string text;
    for (std::string line : split_string(ptx, "\n")) {
        line = replace_all(replace_all(line.substr(0, line.find("//")), "\t", " "), ", ", ",");
        line = replace_all(line, "  ", " ");
        if (const std::size_t first = line.find_first_not_of(' '); first != std::string::npos) {
            text += with_subnormals(line.substr(first, line.find_last_not_of(' ') + 1 - first)) + "\n";
        }
    }
    return text;
}

} // namespace

std::string compile_to_ptx(const std::vector<Kernel> &kernels) {
    const Target target(Target::Linux, Target::X86, 64,
                        {Target::CUDA, Target::CUDACapability80, Target::LargeBuffers});
    const std::unique_ptr<CodeGen_GPU_Dev> generator = new_CodeGen_PTX_Dev(target);
    generator->init_module();
    for (int number = 0; const Kernel &kernel : kernels) {
        generator->add_kernel(kernel.body, fmt::format("kernel_{}", number++), kernel.arguments);
    }
    std::string text = tidy_text(generator->compile_to_src().data());
    if (const std::size_t call = text.find(".extern .func"); call != std::string::npos) {
        const std::string line = text.substr(call, text.find('\n', call) - call);
        throw UsageError(fmt::format("the pipeline calls {}, which a GPU does not have; use the target cpu",
                                     line.substr(line.rfind(' ') + 1)));
    }
    constexpr std::string_view header = ".address_size 64\n";
    text.insert(text.find(header) + header.size(), ".extern .shared .align 16 .b8 block_memory[];\n");
    text = replace_all(replace_all(text, "mul24.lo.s32", "min.f16x2"), "mul24.lo.u32", "max.f16x2");
    return replace_all(text, fmt::format("%{}", shared_start_register), "block_memory");
}

} // namespace tilewright::gpu
