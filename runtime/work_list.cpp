#include "runtime/work_list.h"

#include <bit>
#include <cinttypes>
#include <cstdlib>
#include <cstring>

namespace tilewright::runtime {
namespace {

using Origin = std::array<std::int32_t, max_dimensions>;

/// One image's origins in a list.
struct Origins {
    const char *first;
    std::int64_t step, item_step;
    int dimensions, count;

    [[nodiscard]] std::int32_t at(int item, int d) const {
        std::int32_t value = 0;
        std::memcpy(&value, first + (item * item_step) + (d * step), sizeof value);
        return value;
    }
    Origin operator[](int item) const { return {at(item, 0), at(item, 1), dimensions > 2 ? at(item, 2) : 0}; }
};

tw_status check_within(Call &call, const ImageSpec &spec, const Buffer &buffer, const Origins &origins) {
    for (int d = 0; d < max_dimensions; ++d) {
        // Interleaved channels travel together.
        const bool whole = d == 2 && spec.planar == 0;
        const std::int64_t low =
            whole ? std::min<std::int64_t>(buffer.needed_min[d], 0) : buffer.needed_min[d];
        const std::int64_t high =
            whole ? std::max(buffer.needed_max[d], buffer.extent[d] - 1) : buffer.needed_max[d];
        const std::int64_t last = buffer.min[d] + buffer.extent[d] - 1;
        const bool moves = d < origins.dimensions;
        for (int item = 0; item < (moves ? origins.count : 1); ++item) {
            const std::int64_t origin = moves ? origins.at(item, d) : 0;
            if (origin + low < buffer.min[d] || origin + high > last) {
                return call.fail(
                    TW_BAD_ARGUMENT,
                    "item %d needs %s from %c = %" PRId64 " to %" PRId64 ", but its view goes from %" PRId64
                    " to %" PRId64 "; move the origin, or pad the image",
                    item, spec.name.data(), "xyz"[d], origin + low, origin + high, buffer.min[d], last);
            }
        }
    }
    return TW_OK;
}

/// As most lists are: each window is further along the row of the one before, or wholly past that row.
bool is_in_order(const Origins &origins, const Origin &window) {
    Origin before = origins[0];
    for (int item = 1; item < origins.count; ++item) {
        const Origin origin = origins[item];
        int d = max_dimensions - 1;
        while (d > 0 && origin[d] == before[d]) {
            --d;
        }
        if (origin[d] - before[d] < window[d]) {
            return false;
        }
        before = origin;
    }
    return true;
}

/// Each item so far, by the cell that holds its origin in a grid of the window's size.
class Cells {
public:
    Cells(Call &call, const Origins &origins, const Origin &window)
        : origins_(origins), window_(window), size_(std::bit_ceil(4U * origins.count)),
          slots_(call.allocate<int>(size_)) {
        if (slots_ != nullptr) {
            std::fill_n(slots_, size_, -1);
        }
    }

    [[nodiscard]] bool exist() const { return slots_ != nullptr; }

    /// Gives an earlier item that it overlaps, or -1.
    int add(int item) {
        const Origin origin = origins_[item];
        Origin cell{};
        for (int d = 0; d < max_dimensions; ++d) {
            cell[d] = origin[d] / window_[d];
            is_on_grid_ &= origin[d] % window_[d] == 0;
        }
        constexpr int around = 27;
        for (int n = 0; n < around && !is_on_grid_; ++n) {
            const int other =
                *find({cell[0] + (n % 3) - 1, cell[1] + (n / 3 % 3) - 1, cell[2] + (n / 9) - 1}, origin);
            if (other >= 0) {
                return other;
            }
        }
        return std::exchange(*find(cell, origin), item);
    }

private:
    /// The slot of an item that overlaps `origin`, or else the free one, on the cell's chain.
    int *find(const Origin &cell, const Origin &origin) {
        std::uint64_t hash = 0;
        for (const std::int32_t part : cell) {
            hash = (hash + part) * 0x9E3779B97F4A7C15U;
        }
        for (hash >>= 32U;; ++hash) {
            int *slot = slots_ + (hash & (size_ - 1));
            bool overlaps = true;
            for (int d = 0; d < origins_.dimensions && *slot >= 0; ++d) {
                overlaps &= std::abs(origins_.at(*slot, d) - origin[d]) < window_[d];
            }
            if (overlaps) {
                return slot;
            }
        }
    }

    const Origins &origins_;
    const Origin &window_;
    std::uint32_t size_;
    int *slots_;
    bool is_on_grid_ = true;
};

/// Where two items wrote one sample, the result would depend on timing.
tw_status check_apart(Call &call, const ImageSpec &spec, const Origins &origins, const Origin &window) {
    if (is_in_order(origins, window)) {
        return TW_OK;
    }
    Cells cells(call, origins, window);
    for (int item = 0; item < origins.count && cells.exist(); ++item) {
        if (const int other = cells.add(item); other >= 0) {
            return call.fail(TW_BAD_ARGUMENT,
                             "items %d and %d write overlapping windows of %s; give each its own", other,
                             item, spec.name.data());
        }
    }
    return cells.exist() ? TW_OK : TW_OUT_OF_MEMORY;
}

} // namespace

tw_status check_items(Call &call, const Program &program, const Images &images, const Buffer *buffers) {
    const int list = program.inputs - 1;
    const Layout &items = images.layouts[list];
    const int dimensions = program.work_window[2] != 0 ? 3 : 2;
    const Origin window{program.work_window[0], program.work_window[1], std::max(program.work_window[2], 1)};
    for (std::int64_t n = 0; n < items.extent[Layout::batch]; ++n) {
        for (int i = 0; i < program.images(); ++i) {
            if (i == list || buffers[i].needed_min[0] > buffers[i].needed_max[0]) {
                continue;
            }
            const std::int64_t column = (i < list ? i : i - 1) * std::int64_t{dimensions};
            const Origins origins{items.data + (n * items.stride[Layout::batch]) + (column * items.stride[0]),
                                  items.stride[0], items.stride[1], dimensions,
                                  static_cast<int>(items.extent[1])};
            TW_TRY(check_within(call, images.specs[i], buffers[i], origins));
            TW_TRY(i > list ? check_apart(call, images.specs[i], origins, window) : TW_OK);
        }
    }
    return TW_OK;
}

} // namespace tilewright::runtime
