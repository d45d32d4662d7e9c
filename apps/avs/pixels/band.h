// The pixel work of some rows of macroblocks, as one batch for each generator.
#pragma once

#include "apps/avs/pixels/blocks.h"
#include "apps/avs/pixels/edges.h"
#include "apps/avs/pixels/intra.h"

namespace tilewright::avs {

/// On the processor a band is a few rows, whose samples stay in the cache from stage to stage. On a device it
/// is the whole picture.
class Band {
public:
    Band(const tw_context &context, const Atlas &frame);

    /// In rows of macroblocks.
    static int height(const tw_context &context, const Atlas &frame);

    void begin_picture(const PictureHeader &header);
    /// Where the levels of the next row go.
    [[nodiscard]] Levels *levels() { return levels_.get() + block_count_; }
    void add(const Row &row);

    /// How many rows of luma it needs of each reference, counted from the top; 0 if it needs none.
    [[nodiscard]] const std::array<int, 2> &needs() const { return needs_; }

    /// Writes the rows that were added into `frame`, with their margins. Gives how many rows of luma, and
    /// half as many of chroma, are final there.
    int reconstruct(const std::array<tw_view, 2> &references, const tw_view &frame);

private:
    struct Transform {
        Point levels, step, residual;
    };

    /// The size of luma, and where each plane's first sample is or would be.
    struct Places {
        Pairs size;
        std::array<Pairs, 3> in_frame;
        std::array<Point, 3> in_band;
    };

    void add_macroblocks(const Row &row);
    template <int Side>
    void add_inter(const Macroblock &macroblock, const Places &places, const Row &row, int column);
    void transform(tw_context context, std::vector<Transform> &items, const tw_view &residual);
    void reconstruct_intra_macroblocks(bool has_inter);
    void fill_margins(const tw_view &frame) const;

    tw_context context_;
    Atlas frame_, atlas_;
    /// Before the loop filter. Where those are on a device, intra prediction has its own on the host.
    apps::Array samples_, residual_, host_samples_, host_residual_;

    int first_row_ = 0, rows_ = 0;
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): pages that go unused stay untouched.
    std::unique_ptr<Levels[]> levels_;
    int block_count_ = 0;
    std::vector<Transform> inter_transforms_, intra_transforms_;
    Blocks blocks_;
    std::vector<IntraMacroblock> intra_;
    LoopFilter filter_;
    std::array<int, 2> needs_{};
};

} // namespace tilewright::avs
