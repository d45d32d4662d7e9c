// Loads and stores of a stage's buffer in the local store. Every address that the SPU takes is a quadword's.
#pragma once

#include "cell_spu_backend/emit/select.h"

namespace tilewright::spu {

/// A stage and one of its values.
using ArrayName = std::pair<std::string, int>;

/// The channels of the stage that lie together within x, or 1.
int interleaved_channels(const Stage &stage);

/// Where a kernel is in its loops.
struct Point {
    Selector &of;
    /// Lane i has `first_lane` + i in the variable `across`.
    std::string across;
    Expr first_lane;
    int lanes = 1;
    int row = 0;            ///< Among those of one iteration.
    bool may_stray = false; ///< Whether a coordinate may lie beyond the region that is in the buffer.
};

class Access {
public:
    Access(Vectors &vectors, const Graph &graph) : vectors_(vectors), flow_(vectors.flow), graph_(graph) {}

    std::vector<ArrayName> arrays; ///< That the command must describe.
    int margin = 0;                ///< As in tw_spu_plan.
    int row_factor = 1;            ///< The most rows of an array for one of the loop.

    /// A word of the kernel's command.
    Vector parameter(int word);

    /// From now on, y counts from `first` in the loop over rows.
    void set_row_loop(int loop, const Vector &first) { rows_ = {loop, first}; }
    /// `start` + y * `step`, for y counted from that first row.
    Vector along_rows(const Vector &start, const Vector &step, int row);

    /// `changes`: whether the kernel itself writes the array.
    Vector load(const Point &point, const Halide::Internal::Call &read, bool changes);

    struct Write {
        const Point *point;
        ir::Exprs at;
        Vector samples; ///< A whole number of aligned quadwords, or one sample.
    };
    /// The writes must lie in different rows.
    void store(const ArrayName &array, const std::vector<Write> &writes);

private:
    struct Address {
        Vector base;
        bool gathers = false; ///< Whether each lane has a base of its own.
        std::vector<int> offsets;
        std::optional<Vector> misalignment; ///< In its low bits, if the base is not aligned.
    };

    Address locate(const Point &point, const ArrayName &array, const ir::Exprs &at);
    Vector field(const ArrayName &array, int word);
    Vector sum(std::vector<Vector> terms);
    [[nodiscard]] int depth(const Vector &vector) const;
    Vector add_rows(const Point &point, const ArrayName &array, const ir::Exprs &at,
                    std::vector<Vector> terms);

    Vectors &vectors_;
    Flow &flow_;
    const Graph &graph_;
    std::optional<std::pair<int, Vector>> rows_;
};

} // namespace tilewright::spu
