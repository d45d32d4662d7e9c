#pragma once

#include "compiler/program.h"
#include "compiler/text/variants.h"
#include "tests/support/pipelines.h"

namespace tilewright::test {

inline std::vector<Algorithm> variants_of(const std::string &text, Format format) {
    return text::variants_for(text::parse({.text = text}), {{{main_input, format}}, {}});
}

inline Executable for_spes(const std::vector<Algorithm> &variants, const Schedule &schedule = {}) {
    return Executable(compile_executable(variants, TW_SPU, schedule), TW_SPU);
}

inline Schedule under(const spu::Skeleton &skeleton) {
    return {.spu = {.skeleton = skeleton}};
}

/// The result of a call on `machine`, which gets its statistics.
inline Pixels run_on(tw_spu_machine &machine, const Executable &executable, const Pixels &input) {
    return run_all(executable, {input}, 1, {}, {.machine = &machine})[0];
}

} // namespace tilewright::test
