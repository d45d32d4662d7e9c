// Which blocks are awake.
//
// A sparse field at rest is not still: voxels hand the surface back and forth between them for ever. So a
// block counts as moving only while its content goes beyond all that it has had before.
#pragma once

#include "apps/segment/grid.h"

namespace tilewright::segment {

class Sleep {
public:
    /// A change of under `least_change` voxels between two reviews is none.
    Sleep(const Grid &grid, std::vector<int> awake, double least_change);

    /// In order.
    [[nodiscard]] const std::vector<int> &awake() const { return awake_; }
    /// All that have been awake, in order.
    [[nodiscard]] std::vector<int> reached() const;

    /// Takes the survey of the awake blocks, and chooses the next ones. Gives the greatest speed in it.
    float review(std::span<const std::int32_t> survey);

private:
    struct History {
        std::int32_t least = 0, most = 0, last = 0; ///< Contents.
        std::int32_t moved = 0;                     ///< The content when it last moved.
        std::int8_t trend = 0;                      ///< Reviews in a row with a gain, or if negative a loss.
        std::int8_t turns = 0;                      ///< How often it has turned back.
        std::int8_t still = 0;                      ///< Reviews since it moved.
        bool is_reached = false;
    };

    [[nodiscard]] bool has_moved(History &history, std::int32_t content) const;
    void wake_around(int number, const std::array<unsigned, 3> &places, std::vector<int> &next) const;

    const Grid &grid_;
    std::vector<int> awake_;
    std::vector<History> histories_;
    std::int32_t least_change_;
    bool is_first_ = true;
    float pace_ = 0; ///< The greatest speed at the last review.
};

} // namespace tilewright::segment
