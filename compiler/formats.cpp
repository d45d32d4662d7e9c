#include "compiler/formats.h"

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

std::string describe(const Format &format) {
    return fmt::format("{} with {} channel{}", type_name(format.type),
                       format.channels == 0 ? "any number of" : std::to_string(format.channels),
                       format.channels == 1 ? "" : "s");
}

} // namespace tilewright
