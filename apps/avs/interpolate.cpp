// Motion compensation for those who have a decoder of their own.
#include "apps/avs/pixels/blocks.h"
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

/// What the blocks read of one reference.
class Source {
public:
    Source(const tw_view *view, const char *name) : view_(view), name_(name) {
        if (view != nullptr) {
            check_plane(*view, name);
        }
    }

    Point read(const Interpolation &how, Point place, const std::int32_t *vector, int side) {
        if (view_ == nullptr) {
            throw UsageError(fmt::format("a block uses {}, which is null", name_));
        }
        const Point at{how.moved(place.x, vector[0], side, view_->width), how.moved(place.y, vector[1], side, view_->height)};
        low_ = {std::min(low_.x, at.x - how.before), std::min(low_.y, at.y - how.before)};
        high_ = {std::max(high_.x, at.x + side + how.after), std::max(high_.y, at.y + side + how.after)};
        return at;
    }

    /// All of that and at least `side` samples each way, from the plane itself unless it needs margins or
    /// is about to be overwritten.
    tw_view gather(const tw_context &context, int side, const tw_view &predicted) {
        const bool is_used = low_.x < high_.x;
        const int width = is_used ? std::max(high_.x - low_.x, side) : side;
        const int height = is_used ? std::max(high_.y - low_.y, side) : side;
        if (is_used && low_.x >= 0 && low_.y >= 0 && low_.x + width <= view_->width && low_.y + height <= view_->height &&
 !runtime::Layout::of(*view_).overlaps(runtime::Layout::of(predicted))) {
            return apps::part_of(*view_, low_.x, low_.y, width, height);
        }
        copy_ = apps::Array(context, TW_U8, width, height);
        if (is_used) {
            extend(context, apps::part_of(*view_, 0, 0, view_->width, view_->height), shift(), copy_.view());
        }
        return copy_.view();
    }

    /// From the plane's coordinates to those of what was gathered.
    [[nodiscard]] Point shift() const { return {-low_.x, -low_.y}; }

private:
    const tw_view *view_;
    const char *name_;
    Point low_{INT_MAX, INT_MAX}, high_{-INT_MAX, -INT_MAX};
    apps::Array copy_;
};

void check_blocks(std::span<const tw_avs_block> blocks, int unit, const tw_view &predicted) {
    const int columns = predicted.width / unit;
    const int shift = std::countr_zero(static_cast<unsigned>(unit));
    std::vector<std::uint8_t> is_taken(static_cast<std::size_t>(columns) * (predicted.height / unit));
    for (const tw_avs_block &block : blocks) {
        const auto refuse = [&](const std::string &cause) {
            throw UsageError(fmt::format("block {}, of {}x{} at ({}, {}), {}", &block - blocks.data(), block.width,
                                         block.height, block.x, block.y, cause));
        };
        if (((block.x | block.y | block.width | block.height) & (unit - 1)) != 0 || block.width <= 0 || block.height <= 0) {
            refuse(fmt::format("needs a place and a size that are multiples of {}", unit));
        }
        if (block.x < 0 || block.y < 0 || block.width > predicted.width - block.x || block.height > predicted.height - block.y) {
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

void add(const tw_avs_block &block, bool is_chroma, std::array<Source, 2> &sources, Blocks &lists) {
    const Interpolation &how = interpolations[is_chroma ? 1 : 0];
    const bool is_large = ((block.width | block.height) & (how.large_side - 1)) == 0;
    const int side = is_large ? how.large_side : how.large_side / 2;
    Blocks::List &list = lists.list(is_chroma, is_large);
    const auto fractions = [&](int i) { return std::array{how.fraction(block.vectors[i][0]), how.fraction(block.vectors[i][1])}; };
    list.set({.fractions = {fractions(0), fractions(1)}, .references = static_cast<std::uint8_t>(block.references)});
    for (int y = block.y; y < block.y + block.height; y += side) {
        for (int x = block.x; x < block.x + block.width; x += side) {
            const auto from = [&](int i) {
                return (block.references >> i & 1) != 0 ? sources[i].read(how, {x, y}, block.vectors[i], side) : Point{};
            };
            list.add({from(0), from(1)}, {}, {x, y});
        }
    }
}

void interpolate(tw_context &context, bool is_chroma, std::array<Source, 2> sources,
                 std::span<const tw_avs_block> blocks, const tw_view &predicted) {
    const Interpolation &how = interpolations[is_chroma ? 1 : 0];
    check_plane(predicted, "predicted");
    check_blocks(blocks, how.large_side / 2, predicted);
    Blocks lists;
    for (const tw_avs_block &block : blocks) {
        add(block, is_chroma, sources, lists);
    }
    const int reach = how.before + how.large_side + how.after;
    const std::array references{sources[0].gather(context, reach, predicted), sources[1].gather(context, reach, predicted)};
    for (const bool is_large : {false, true}) {
        Blocks::List &list = lists.list(is_chroma, is_large);
        for (Blocks::Item &item : list.items) {
            for (int i = 0; i < 2; ++i) {
                const bool is_used = (list.modes[item.mode.y].references >> i & 1) != 0;
                item.references[i] = is_used ? item.references[i] + sources[i].shift() : Point{how.before, how.before};
            }
        }
    }
    static constexpr std::array<std::int16_t, 256> no_residual{};
    lists.predict(context, references, tw_image(no_residual.data(), TW_I16, 16, 16, 1),
                  apps::part_of(predicted, 0, 0, predicted.width, predicted.height));
}

} // namespace
} // namespace tilewright::avs

tw_status tw_avs_interpolate(tw_context *context, tw_avs_plane plane, const tw_view *first, const tw_view *second,
                             const tw_avs_block *blocks, size_t count, const tw_view *predicted) {
    using namespace tilewright;
    return apps::guarded(context, "avs_interpolate", [&](tw_context &used) {
        if (predicted == nullptr || (blocks == nullptr && count != 0)) {
            throw UsageError("predicted or the blocks are null");
        }
        if (plane != TW_AVS_LUMA && plane != TW_AVS_CHROMA) {
            throw UsageError("the plane is neither TW_AVS_LUMA nor TW_AVS_CHROMA");
        }
        avs::interpolate(used, plane == TW_AVS_CHROMA, {avs::Source(first, "first"), avs::Source(second, "second")},
                         {blocks, count}, *predicted);
    });
}
