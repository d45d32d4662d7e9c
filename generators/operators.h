// The operator table: each declaration joined to its stage, with the types erased for the front ends.
#pragma once

#include "generators/args.h"
#include "generators/forks.h"

namespace tilewright {

struct OperatorEntry {
    struct Parameter : FieldInfo {
        double default_value;
    };

    OpInfo info;
    std::vector<Parameter> parameters;
    /// `values` are as for Args.
    Image (*define)(const Image &input, std::vector<Argument> values, Forks &forks);
};

const std::vector<OperatorEntry> &operators();

/// Null if there is none of that name.
const OperatorEntry *find_operator(std::string_view name);

} // namespace tilewright
