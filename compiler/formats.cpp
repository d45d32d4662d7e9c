#include "compiler/formats.h"

#include "generators/error.h"
#include "generators/values.h"
#include "runtime/names.h"

#include <fmt/format.h>

namespace tilewright {

std::optional<tw_type> sample_type(const Halide::Type &type) {
    for (int i = TW_U8; i <= TW_F64; ++i) {
        if (halide_type(static_cast<tw_type>(i)) == type) {
            return static_cast<tw_type>(i);
        }
    }
    return std::nullopt;
}

std::vector<tw_target> targets_of(const std::vector<std::string> &back_ends) {
    std::set<tw_target> targets;
    for (const std::string &word : back_ends) {
        if (word == "x86") {
            targets.insert({TW_BASELINE, TW_AVX2, TW_AVX512});
        } else if (word == target_names[TW_CUDA]) {
            targets.insert(TW_CUDA);
        } else if (word == target_names[TW_SPU]) {
            targets.insert(TW_SPU);
        } else {
            throw UsageError(fmt::format("there is no {} back end; use x86, cuda or spu", word));
        }
    }
    return {targets.begin(), targets.end()};
}

std::string describe(const Format &format) {
    return fmt::format("{} with {} channel{}", type_name(format.type),
                       format.channels == 0 ? "any number of" : std::to_string(format.channels),
                       format.channels == 1 ? "" : "s");
}

} // namespace tilewright
