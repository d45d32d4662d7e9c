// One call of a pipeline, computed a rectangle at a time. Strips of files and Dask's chunks both stand on
// this.
#pragma once

#include "compiler/executable.h"

namespace tilewright {

/// From the first coordinates up to the last.
struct Rectangle {
    int left, top, right, bottom;
};

class Tiling {
public:
    /// `passes` are as Pipeline::passes gives them, and `inputs` are the shapes of whole images. Throws
    /// UsageError for any call that the pipeline would refuse.
    Tiling(std::vector<Executable> passes, std::vector<tw_view> inputs, int outputs,
           std::vector<double> scalars);

    [[nodiscard]] int passes() const { return static_cast<int>(passes_.size()); }
    /// The pipeline's own, and then the edges that each pass but the last leads to.
    [[nodiscard]] const std::vector<tw_view> &inputs() const { return inputs_; }
    [[nodiscard]] const std::vector<tw_view> &outputs(int pass) const { return outputs_.at(pass); }

    /// For a rectangle of the pass's first output: the window of each input, and then the same share of each
    /// output. They are packed and have no data. The height is 0 where nothing is read or written.
    [[nodiscard]] std::vector<tw_view> views(int pass, const Rectangle &rectangle) const;

    /// The rectangle in strips, whose windows and results take about `bytes` each, unless the halo alone
    /// would take most of that.
    [[nodiscard]] std::vector<Rectangle> strips(int pass, const Rectangle &rectangle,
                                                std::int64_t bytes) const;

    /// `views` are those of a rectangle, with data.
    void run(int pass, std::vector<tw_view> views, const tw_context &context) const;

private:
    std::vector<Executable> passes_;
    std::vector<tw_view> inputs_;
    std::vector<std::vector<tw_view>> outputs_;
    std::vector<double> scalars_;
};

} // namespace tilewright
