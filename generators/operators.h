// The operator table: each declaration joined to its stage, with the types erased for the front ends.
#pragma once

#include "generators/image.h"
#include "runtime/ops/declaration.h"

namespace tilewright {

struct OperatorEntry {
    struct Parameter : FieldInfo {
        double default_value;
    };

    OpInfo info;
    std::vector<Parameter> parameters;
    /// `values` are the results of field_value, one for each parameter.
    Image (*define)(const Image &input, std::vector<Expr> values);
};

const std::vector<OperatorEntry> &operators();

/// Null if there is none of that name.
const OperatorEntry *find_operator(std::string_view name);

} // namespace tilewright
