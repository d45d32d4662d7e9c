// The calls on which candidates are checked and timed. Nothing here needs the compiler.
#pragma once

#include "runtime/abi.h"

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

// These go by their names.
void to_json(nlohmann::json &json, tw_type type);
void to_json(nlohmann::json &json, tw_target target);
void from_json(const nlohmann::json &json, tw_type &type);
void from_json(const nlohmann::json &json, tw_target &target);

namespace tilewright::tune {

/// The shape of a packed image.
struct Shape {
    tw_type type;
    int width, height, channels;
    bool planar;

    [[nodiscard]] std::size_t bytes() const;
    [[nodiscard]] tw_view view(const void *data) const;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, type, width, height, channels, planar)

struct Job {
    tw_target target = TW_CPU;
    int threads = 0; ///< Or SPEs. 0: all.
    std::vector<double> scalars;
    std::vector<Shape> inputs, outputs;
    std::vector<std::string> samples; ///< Of each input. They are not in the JSON.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, target, threads, scalars, inputs, outputs)

} // namespace tilewright::tune
