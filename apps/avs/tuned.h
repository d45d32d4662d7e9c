#pragma once

#include "runtime/cpu.h"

namespace tilewright::avs {

template <typename Work>
[[gnu::target("avx2,bmi,bmi2,lzcnt,movbe"), gnu::flatten]] auto run_with_avx2(const Work &work) {
    return work();
}

/// Runs a copy of host code that is compiled for AVX2 and the bit instructions, if the processor has them.
template <typename Work>
auto run_tuned(const Work &work) {
    static const bool has_them = runtime::best_instruction_set() >= TW_AVX2;
    return has_them ? run_with_avx2(work) : work();
}

} // namespace tilewright::avs
