// The loop filter: which edges it takes and how hard, as a list of cells for the generator.
#pragma once

#include "apps/avs/pixels/atlas.h"
#include "apps/avs/syntax/headers.h"

namespace tilewright::avs {

/// A band of macroblock rows leaves its last row of cells to the next band, which has their lower halves.
class LoopFilter {
public:
    explicit LoopFilter(const Atlas &band);

    void begin_picture(const PictureHeader &header);
    /// `band_row` is its place in the band.
    void add(const Row &row, int band_row);

    /// Filters the band's first `rows` into the frame, from 4 samples above its macroblock row `first_row`.
    /// The last band of a picture finishes its last row of cells too.
    void run(tw_context context, const tw_view &band, int rows, const Atlas &atlas, const tw_view &frame,
             int first_row);

private:
    using Limit = Edges::Limit;
    struct Item {
        Point unfiltered, edges, filtered;
    };

    /// Cb and Cr share theirs.
    [[nodiscard]] int index(int plane, int strip, int cell_row) const;

    Atlas band_;
    bool is_on_ = false, is_b_ = false;
    std::array<std::array<Limit, 64>, 2> limits_{}; ///< By QP: the normal filter's, and the strong one's.
    std::vector<Edges> edges_;
    std::vector<Item> items_;
};

} // namespace tilewright::avs
