// What is the same at every point of a call is computed on the host.
#pragma once

#include "schedules/ir.h"

namespace tilewright::spu {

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
    static bool varies_itself(const Halide::Expr &node) {
        const auto *variable = node.as<ir::Variable>();
        const auto *call = node.as<ir::Call>();
        return (call != nullptr && (!call->is_pure() || call->is_intrinsic(ir::Call::bundle))) ||
               (variable != nullptr &&
                (variable->name.starts_with("axis.") || variable->name.starts_with("r.")));
    }

    ir::Contains varies_{varies_itself};
    std::map<Halide::Expr, int, ir::IRGraphDeepCompare> numbers_;
};

} // namespace tilewright::spu
