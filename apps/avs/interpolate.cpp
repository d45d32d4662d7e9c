// Motion compensation for those who have a decoder of their own.
#include "apps/avs/pixels/blocks.h"
#include "apps/avs/tuned.h"
#include "apps/common/calls.h"
#include "runtime/layout.h"

#include <climits>
#include <fmt/format.h>
#include <tilewright/avs.h>
#include <utility>

namespace tilewright::avs {
namespace {

void check_plane(const tw_view &view, const char *name) {
    if (view.data == nullptr || view.type != TW_U8 || view.channels != 1 || view.batch > 1 ||
        std::min(view.width, view.height) < 1 || std::max(view.width, view.height) > runtime::max_extent) {
        throw UsageError(fmt::format("{} must be one plane of u8, with data and a size", name));
    }
}

Pairs vectors_of(const tw_avs_block &block) {
    return std::bit_cast<Pairs>(block.vectors);
}

/// All ones for each reference that the block uses.
Pairs uses_of(const tw_avs_block &block) {
    return (Pairs{1, 1, 2, 2} & block.references) != 0;
}

/// The rectangles that the blocks read of the two references.
class Sources {
public:
    Sources(const Interpolation &how, const std::array<const tw_view *, 2> &planes)
        : how_(how), planes_(planes) {
        for (int i = 0; i < 2; ++i) {
            if (planes[i] != nullptr) {
                check_plane(*planes[i], names[i]);
                sizes_[2 * i] = planes[i]->width;
                sizes_[(2 * i) + 1] = planes[i]->height;
            }
        }
    }

    /// Of a block that is predicted in squares of `side`.
    void include(const tw_avs_block &block, int side) {
        const Point last{block.x + block.width - side, block.y + block.height - side};
        const Pairs from = how_.moved({block.x, block.y}, vectors_of(block), side, sizes_) - how_.before;
        const Pairs to = how_.moved(last, vectors_of(block), side, sizes_) + (side + how_.after);
        low_ = uses_of(block) ? least(low_, from) : low_;
        high_ = uses_of(block) ? greatest(high_, to) : high_;
    }

    /// The plane itself unless it needs margins or is about to be overwritten. Any block's window fits.
    tw_view gather(const tw_context &context, int i, const tw_view &predicted) {
        const int reach = how_.before + how_.large_side + how_.after;
        const Point low{low_[2 * i], low_[(2 * i) + 1]};
        if (low.x == INT_MAX) {
            return (copies_[i] = apps::Array(context, TW_U8, reach, reach)).view();
        }
        if (planes_[i] == nullptr) {
            throw UsageError(fmt::format("a block uses {}, which is null", names[i]));
        }
        const tw_view &plane = *planes_[i];
        const int width = std::max(high_[2 * i] - low.x, reach);
        const int height = std::max(high_[(2 * i) + 1] - low.y, reach);
        if (low.x >= 0 && low.y >= 0 && low.x + width <= plane.width && low.y + height <= plane.height &&
            !runtime::Layout::of(plane).overlaps(runtime::Layout::of(predicted))) {
            return apps::part_of(plane, low.x, low.y, width, height);
        }
        copies_[i] = apps::Array(context, TW_U8, width, height);
        extend(context, apps::part_of(plane, 0, 0, plane.width, plane.height), {-low.x, -low.y},
               copies_[i].view());
        return copies_[i].view();
    }

    /// Where one square of a block lies in what was gathered.
    [[nodiscard]] Pairs origins(const tw_avs_block &block, Point place, int side) const {
        const Pairs moved = how_.moved(place, vectors_of(block), side, sizes_);
        return moved - (uses_of(block) ? low_ : moved - how_.before);
    }

private:
    static constexpr std::array names{"first", "second"};

    Interpolation how_;
    std::array<const tw_view *, 2> planes_;
    Pairs sizes_{}, low_ = Pairs{} + INT_MAX, high_ = Pairs{} + INT_MIN;
    std::array<apps::Array, 2> copies_;
};

void check_blocks(std::span<const tw_avs_block> blocks, int unit, const tw_view &predicted) {
    const int columns = predicted.width / unit;
    const int shift = std::countr_zero(static_cast<unsigned>(unit));
    std::vector<std::uint8_t> is_taken(static_cast<std::size_t>(columns) * (predicted.height / unit));
    for (const tw_avs_block &block : blocks) {
        const auto refuse = [&](const std::string &cause) {
            throw UsageError(fmt::format("block {}, of {}x{} at ({}, {}), {}", &block - blocks.data(),
                                         block.width, block.height, block.x, block.y, cause));
        };
        if (((block.x | block.y | block.width | block.height) & (unit - 1)) != 0 || block.width <= 0 ||
            block.height <= 0) {
            refuse(fmt::format("needs a place and a size that are multiples of {}", unit));
        }
        if (block.x < 0 || block.y < 0 || block.width > predicted.width - block.x ||
            block.height > predicted.height - block.y) {
            refuse(fmt::format("is not within predicted, which is {}x{}", predicted.width, predicted.height));
        }
        if (block.references < TW_AVS_FIRST || block.references > TW_AVS_BOTH) {
            refuse(fmt::format("has references {}; give 1, 2 or 3", block.references));
        }
        for (std::size_t y = block.y >> shift; std::cmp_less(y, (block.y + block.height) >> shift); ++y) {
            for (int x = block.x >> shift; x < (block.x + block.width) >> shift; ++x) {
                if (std::exchange(is_taken[(y * columns) + x], 1) != 0) {
                    refuse("overlaps an earlier block");
                }
            }
        }
    }
}

void interpolate(tw_context &context, bool is_chroma, const std::array<const tw_view *, 2> &planes,
                 std::span<const tw_avs_block> blocks, const tw_view &predicted) {
    const Interpolation how = interpolations[is_chroma ? 1 : 0];
    Sources sources(how, planes);
    check_plane(predicted, "predicted");
    check_blocks(blocks, how.large_side / 2, predicted);
    const auto side_of = [&](const tw_avs_block &block) {
        return ((block.width | block.height) & (how.large_side - 1)) == 0 ? how.large_side
                                                                          : how.large_side / 2;
    };
    run_tuned([&] {
        for (const tw_avs_block &block : blocks) {
            sources.include(block, side_of(block));
        }
    });
    const std::array references{sources.gather(context, 0, predicted), sources.gather(context, 1, predicted)};

    // On the processor each thread makes its own lists, which are short enough to stay in its cache. A stage
    // copies whole any plane whose samples lie apart, so that must happen only once.
    const auto has_gaps = [](const tw_view &view) {
        return view.pixel_stride != 0 && view.pixel_stride != 1;
    };
    const bool is_one_batch = context.target == TW_CUDA || context.target == TW_SPU || has_gaps(predicted) ||
                              std::ranges::any_of(references, has_gaps);
    const std::size_t batch = is_one_batch ? blocks.size() : 512;
    const auto predict = [&](int number, tw_context &own) {
        const auto some = blocks.subspan(number * batch, std::min(batch, blocks.size() - (number * batch)));
        Blocks lists;
        for (const bool is_large : {false, true}) {
            lists.list(is_chroma, is_large).items.reserve(some.size());
            lists.list(is_chroma, is_large).modes.reserve(some.size());
        }
        run_tuned([&] {
            for (const tw_avs_block &block : some) {
                const int side = side_of(block);
                Blocks::List &list = lists.list(is_chroma, side == how.large_side);
                list.add_mode(vectors_of(block), block.references);
                for (int y = block.y; y < block.y + block.height; y += side) {
                    for (int x = block.x; x < block.x + block.width; x += side) {
                        list.add(sources.origins(block, {x, y}, side), {}, {x, y});
                    }
                }
            }
        });
        static constexpr std::array<std::int16_t, 256> no_residual{};
        lists.predict(own, references, tw_image(no_residual.data(), TW_I16, 16, 16, 1),
                      apps::part_of(predicted, 0, 0, predicted.width, predicted.height));
    };
    if (blocks.size() <= batch) {
        predict(0, context);
    } else {
        apps::parallel_for(context, static_cast<int>(((blocks.size() - 1) / batch) + 1), predict);
    }
}

} // namespace
} // namespace tilewright::avs

tw_status tw_avs_interpolate(tw_context *context, tw_avs_plane plane, const tw_view *first,
                             const tw_view *second, const tw_avs_block *blocks, size_t count,
                             const tw_view *predicted) {
    using namespace tilewright;
    return apps::guarded(context, "avs_interpolate", [&](tw_context &used) {
        if (predicted == nullptr || (blocks == nullptr && count != 0)) {
            throw UsageError("predicted or the blocks are null");
        }
        if (plane != TW_AVS_LUMA && plane != TW_AVS_CHROMA) {
            throw UsageError("the plane is neither TW_AVS_LUMA nor TW_AVS_CHROMA");
        }
        avs::interpolate(used, plane == TW_AVS_CHROMA, {first, second}, {blocks, count}, *predicted);
    });
}
