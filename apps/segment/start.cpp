#include "apps/segment/start.h"

#include <algorithm>
#include <cmath>

namespace tilewright::segment {
namespace {

/// The field's value at `offset` voxels from a ball's centre.
int in_ball(const Volume &volume, const Point &offset, double radius) {
    const auto distance = [&](const Point &at) {
        const auto squared = [&](int axis) { return std::pow(at[axis] * volume.spacing[axis], 2); };
        return std::sqrt(squared(0) + squared(1) + squared(2)) - radius;
    };
    const double own = distance(offset);
    // How much of the way to a neighbour the sphere lies.
    double share = 1;
    for (int axis = 0; axis < volume.grid.axes; ++axis) {
        for (int side = -1; side <= 1 && std::abs(own) <= volume.spacing[axis]; side += 2) {
            Point next = offset;
            next[axis] += side;
            if (const double other = distance(next); (other <= 0) != (own <= 0)) {
                share = std::min(share, own / (own - other));
            }
        }
    }
    const int depth = share <= 0.5 ? static_cast<int>(std::ceil(share * layer)) : far;
    return own <= 0 ? far + depth : far - depth;
}

class Painter {
public:
    explicit Painter(const Grid &grid)
        : grid_(grid), field_(grid.zeros(TW_I16)), voxels_(grid.interior(field_.view)),
          is_painted_(grid.count()) {}

    /// Takes the union with value(x), from `first` to `last` in a row.
    template <typename Value>
    void paint(int first, int last, int y, int z, const Value &value) {
        auto *row = apps::row_of<std::int16_t>(voxels_, y, z);
        const int first_block = grid_.number_of({0, y / grid_.block[1], z / grid_.block[2]});
        for (int x = first; x <= last; ++x) {
            if (const int given = value(x); given != far_outside && given > row[x]) {
                row[x] = static_cast<std::int16_t>(given);
                is_painted_[first_block + (x / block_of(3)[0])] = 1;
            }
        }
    }

    [[nodiscard]] Surface surface() const {
        Surface result{field_, grid_.all()};
        std::erase_if(result.blocks, [&](int number) { return is_painted_[number] == 0; });
        return result;
    }

private:
    static_assert(block_of(2)[0] == block_of(3)[0]);

    const Grid &grid_;
    Held field_;
    tw_view voxels_;
    std::vector<std::uint8_t> is_painted_;
};

} // namespace

Surface start_surface(const Volume &volume, std::span<const Point> seeds, double radius,
                      const tw_view *mask) {
    const Point &size = volume.grid.size;
    Painter painter(volume.grid);
    for (const Point &seed : seeds) {
        Point first;
        Point last;
        for (int axis = 0; axis < 3; ++axis) {
            const auto reach =
                static_cast<int>(std::min<double>((radius / volume.spacing[axis]) + 1, size[axis]));
            first[axis] = std::max(seed[axis] - reach, 0);
            last[axis] = std::min(seed[axis] + reach, size[axis] - 1);
        }
        for (int z = first[2]; z <= last[2]; ++z) {
            for (int y = first[1]; y <= last[1]; ++y) {
                painter.paint(first[0], last[0], y, z, [&](int x) {
                    return in_ball(volume, {x - seed[0], y - seed[1], z - seed[2]}, radius);
                });
            }
        }
    }
    for (int z = 0; z < size[2] && mask != nullptr; ++z) {
        for (int y = 0; y < size[1]; ++y) {
            painter.paint(0, size[0] - 1, y, z, [&, row = apps::row_of<std::uint8_t>(*mask, y, z)](int x) {
                return row[x * mask->pixel_stride] != 0 ? far_inside : far_outside;
            });
        }
    }
    return painter.surface();
}

} // namespace tilewright::segment
