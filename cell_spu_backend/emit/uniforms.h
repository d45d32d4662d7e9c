// What is the same at every point of a call is computed on the host.
#pragma once

#include "schedules/ir.h"

namespace tilewright::spu {

/// With a slot's number, the variable for an end of the box that a formula takes.
inline constexpr std::string_view box_end_prefix = "spu.end.";

/// A list of such values, each once.
class Uniforms {
public:
    ir::Exprs values;

    /// Whether `e` depends on the call's arguments alone.
    bool includes(const Halide::Expr &e) { return !e.type().is_handle() && !varies_(e); }
    int number_of(const Halide::Expr &e) {
        const auto [entry, is_new] = numbers_.try_emplace(e, static_cast<int>(values.size()));
        if (is_new) {
            values.push_back(e);
        }
        return entry->second;
    }

private:
    static bool is_numbered(const std::string &name, std::string_view prefix) {
        return name.starts_with(prefix) &&
               name.find_first_not_of("0123456789", prefix.size()) == std::string::npos;
    }

    static bool varies_itself(const Halide::Expr &node) {
        const auto *variable = node.as<ir::Variable>();
        const auto *call = node.as<ir::Call>();
        return (call != nullptr && (!call->is_pure() || call->is_intrinsic(ir::Call::bundle))) ||
               (variable != nullptr &&
                (is_numbered(variable->name, "axis.") || is_numbered(variable->name, "r.") ||
                 is_numbered(variable->name, box_end_prefix)));
    }

    ir::Contains varies_{varies_itself};
    std::map<Halide::Expr, int, ir::IRGraphDeepCompare> numbers_;
};

} // namespace tilewright::spu
