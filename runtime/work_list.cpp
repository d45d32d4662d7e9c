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

int dimensions_of(const Program &program) {
    return program.work_window[2] != 0 ? 3 : 2;
}

bool is_used(const Buffer &buffer) {
    return buffer.needed_min[0] <= buffer.needed_max[0];
}

/// What an image's window needs and what its view has, in one dimension.
struct Reach {
    std::int64_t low, high, first, last;

    Reach(const ImageSpec &spec, const Buffer &buffer, int d)
        : low(buffer.needed_min[d]), high(buffer.needed_max[d]), first(buffer.min[d]),
          last(first + buffer.extent[d] - 1) {
        // Interleaved channels travel together.
        if (d == 2 && spec.planar == 0) {
            low = std::min<std::int64_t>(low, 0);
            high = std::max(high, buffer.extent[d] - 1);
        }
    }
};

/// Unless `look_at_items`, only the dimensions that they do not move.
tw_status check_within(Call &call, const ImageSpec &spec, const Buffer &buffer, const Origins &origins,
                       bool look_at_items) {
    for (int d = look_at_items ? 0 : origins.dimensions; d < max_dimensions; ++d) {
        const auto [low, high, first, last] = Reach(spec, buffer, d);
        const bool moves = d < origins.dimensions;
        for (int item = 0; item < (moves ? origins.count : 1); ++item) {
            const std::int64_t origin = moves ? origins.at(item, d) : 0;
            if (origin + low < first || origin + high > last) {
                return call.fail(TW_BAD_ARGUMENT,
                                 "item %d needs %s from %c = %" PRId64 " to %" PRId64
                                 ", but its view goes from %" PRId64 " to %" PRId64
                                 "; move the origin, or pad the image",
                                 item, spec.name.data(), "xyz"[d], origin + low, origin + high, first, last);
            }
        }
    }
    return TW_OK;
}

/// A quick look at all origins of a list that is packed. It may say false of one that is right.
bool are_all_within(const Program &program, const Images &images, const Buffer *buffers, const char *list) {
    // Of 4 items, so that the ranges repeat in whole vectors.
    constexpr int lanes = 4;
    using Numbers = std::uint32_t __attribute__((vector_size(4 * lanes)));
    // Clearing what is unused would slow small calls.
    using Extremes = std::array<std::uint32_t, std::size_t{lanes} * max_images * max_dimensions>;
    Extremes least; // NOLINT(cppcoreguidelines-pro-type-member-init)
    Extremes most;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const Layout &items = images.layouts[program.inputs - 1];
    const std::int64_t width = items.extent[0];
    for (int at = 0, i = 0; i < program.images(); ++i) {
        for (int d = 0; d < dimensions_of(program) && i != program.inputs - 1; ++d, ++at) {
            const auto [low, high, first, last] = Reach(images.specs[i], buffers[i], d);
            const std::int64_t from =
                is_used(buffers[i]) ? std::max<std::int64_t>(first - low, -max_extent) : 0;
            const std::int64_t to =
                is_used(buffers[i]) ? std::min<std::int64_t>(last - high, max_extent) : max_extent;
            if (from > to || items.stride[0] != items.sample || items.stride[1] != items.sample * width) {
                return false;
            }
            for (int copy = 0; copy < lanes; ++copy) {
                least[at + (copy * width)] = from;
                most[at + (copy * width)] = to;
            }
        }
    }
    const auto vector = [](const void *numbers, int i) {
        Numbers some;
        std::memcpy(&some, static_cast<const char *>(numbers) + (i * sizeof some), sizeof some);
        return some;
    };
    Numbers signs{};
    for (std::int64_t item = 0; item < items.extent[1] && items.extent[1] >= lanes; item += lanes) {
        const char *numbers = list + (std::min(item, items.extent[1] - lanes) * items.stride[1]);
        for (int i = 0; i < width; ++i) {
            signs |= (vector(numbers, i) - vector(least.data(), i)) |
                     (vector(most.data(), i) - vector(numbers, i));
        }
    }
    return items.extent[1] >= lanes && (signs[0] | signs[1] | signs[2] | signs[3]) <= INT32_MAX;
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

/// As most others are: the window's sides are powers of two, and each item has a cell of its own in one grid.
template <int Dimensions>
bool is_on_grid(Call &call, const Origins origins, const Origin &window, const Buffer &buffer) {
    constexpr std::int64_t most_cells_an_item = 4096;
    const Origin first = origins[0];
    Origin shifts{};
    std::array<std::int64_t, max_dimensions> steps{};
    std::int64_t cells = 1;
    for (int d = 0; d < Dimensions; ++d) {
        shifts[d] = std::countr_zero(static_cast<unsigned>(window[d]));
        steps[d] = cells;
        if (window[d] != 1 << shifts[d] ||
            __builtin_mul_overflow(cells, (buffer.image[d] >> shifts[d]) + 1, &cells) ||
            cells > most_cells_an_item * origins.count) {
            return false;
        }
    }
    auto *const taken = call.allocate<std::uint8_t>((cells / 8) + 1);
    if (taken == nullptr) {
        return false;
    }
    std::fill_n(taken, (cells / 8) + 1, 0);
    unsigned faults = 0;
    for (int item = 0; item < origins.count; ++item) {
        std::uint64_t cell = 0;
#pragma GCC unroll 3
        for (int d = 0; d < Dimensions; ++d) {
            const std::int32_t at = origins.at(item, d);
            faults |= (at ^ first[d]) & (window[d] - 1);
            cell += (at >> shifts[d]) * steps[d];
        }
        faults |= taken[cell / 8] & (1U << (cell % 8));
        taken[cell / 8] |= 1U << (cell % 8);
    }
    return faults == 0;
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
tw_status check_apart(Call &call, const ImageSpec &spec, const Buffer &buffer, const Origins &origins,
                      const Origin &window) {
    if (is_in_order(origins, window) ||
        (origins.dimensions == 2 ? is_on_grid<2> : is_on_grid<3>)(call, origins, window, buffer)) {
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
    const int dimensions = dimensions_of(program);
    const Origin window{program.work_window[0], program.work_window[1], std::max(program.work_window[2], 1)};
    for (std::int64_t n = 0; n < items.extent[Layout::batch]; ++n) {
        const char *const data = items.data + (n * items.stride[Layout::batch]);
        const bool is_within = are_all_within(program, images, buffers, data);
        for (int i = 0; i < program.images(); ++i) {
            if (i == list || !is_used(buffers[i])) {
                continue;
            }
            const std::int64_t column = (i < list ? i : i - 1) * std::int64_t{dimensions};
            const Origins origins{data + (column * items.stride[0]), items.stride[0], items.stride[1],
                                  dimensions, static_cast<int>(items.extent[1])};
            TW_TRY(check_within(call, images.specs[i], buffers[i], origins, !is_within));
            TW_TRY(i > list ? check_apart(call, images.specs[i], buffers[i], origins, window) : TW_OK);
        }
    }
    return TW_OK;
}

} // namespace tilewright::runtime
