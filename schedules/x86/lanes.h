// Vectors whose lanes are any points of a small window. Every coordinate is known while compiling, so any way
// of reading a stage (strided, transposed, chosen by the coordinates) becomes a shuffle.
#pragma once

#include "schedules/x86/window.h"

namespace tilewright::x86 {

/// Turns the values of one stage into vectors.
class LaneCode {
public:
    LaneCode(const Graph &graph, const Regions &regions, const Memory &memory, int vector_bytes);

    /// Whether each coordinate that it reads is one number for the item and one for the point, added.
    bool can_make(const Expr &e);

    /// It uses `bindings`.
    ir::Exprs make(const ir::Exprs &values, Lanes lanes);

    /// The same for all points of the item.
    ir::Bindings invariants;
    /// For the caller to take after each `make`.
    ir::Bindings bindings;

private:
    struct Source {
        Expr vector;
        int lane;
    };
    struct Sum {
        Expr of_item = 0, of_point = 0;
    };

    std::optional<Sum> split(const Expr &coordinate);
    const Expr &constant_at(const Expr &e, const Coordinates &point);
    int integer_at(const Expr &e, const Coordinates &point);
    bool only_moves(const Expr &e);

    Expr vector_of(const Expr &e, Lanes lanes);
    Expr constants(const Expr &e, Lanes lanes);
    Expr moved(const Expr &e, Lanes lanes);
    std::vector<Source> fetch(const Halide::Internal::Call &read, const std::vector<Coordinates> &lanes);
    Expr loaded(const Halide::Internal::Call &read, const Expr &index, int count);

    const Graph &graph_;
    const Regions &regions_;
    const Memory &memory_;
    int vector_bytes_;
    ir::Contains varies_, needs_item_;
    std::map<Expr, Expr, Halide::Internal::IRGraphDeepCompare> invariants_, loads_;
    /// By the coordinates that each uses.
    struct Known {
        std::vector<int> axes;
        std::map<Coordinates, Expr> values;
    };
    std::map<Expr, Known, Halide::Internal::IRGraphDeepCompare> constants_;
};

} // namespace tilewright::x86
