// Three ways to a median: sorting networks for small windows, histograms for large windows of bytes, and for
// the rest a search for the answer's bits. All work on keys, which are integers in the order of the samples.
#include "generators/irregular.h"
#include "generators/networks.h"
#include "generators/stages.h"
#include "generators/windows.h"

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

constexpr int largest_network = 7;
/// The largest window whose samples a byte can count.
constexpr int largest_byte_window = 15;

/// Its own inverse, on the bits of a float.
Expr flip_negatives(const Expr &bits) {
    return bits ^ ((bits >> 31) & 0x7FFFFFFF);
}

/// NaN has the highest key of all.
Expr key_of(const Expr &sample) {
    return sample.type().is_float()
               ? select(is_nan(sample), Int(32).max(), flip_negatives(reinterpret<int>(sample)))
               : sample;
}

Expr sample_of(const Expr &key, Type type) {
    return type.is_float() ? reinterpret<float>(flip_negatives(key)) : key;
}

/// Each point's row of the window, sorted.
Func sorted_rows(const Func &keys, int radius) {
    Sorted samples;
    for (int dx = -radius; dx <= radius; ++dx) {
        samples.emplace_back(keys(x + dx, y, c));
    }
    Func rows("median_rows");
    rows(x, y, c) = Tuple(sort(samples));
    return rows;
}

/// The median and the greatest of a window, from its sorted rows, which it shares with the windows below it.
std::pair<Expr, Expr> by_network(const Func &keys, int radius) {
    if (radius == 0) {
        return {keys(x, y, c), keys(x, y, c)};
    }
    const Func rows = sorted_rows(keys, radius);
    const auto sorted_row = [&](const Expr &row) { return Tuple(rows(x, row, c)).as_vector(); };
    if (radius == 1) {
        const auto rank = [&](int index) {
            return sort({sorted_row(y - 1)[index], sorted_row(y)[index], sorted_row(y + 1)[index]});
        };
        return {sort({rank(0)[2], rank(1)[1], rank(2)[0]})[1], rank(2)[2]};
    }
    // Two windows, one above the other, have all rows but one in common.
    const int size = (2 * radius) + 1;
    const Expr top = (y / 2 * 2) - radius;
    Sorted common;
    for (int row = 1; row < size; row += 2) {
        common = merge(common, merge(sorted_row(top + row), sorted_row(top + row + 1)));
    }
    const Sorted own = sorted_row(top + (y % 2 * size));
    return {of_rank(common, own, size * size / 2), max(common.back(), own.back())};
}

/// Adds to `search`, whose values start with the best key so far and a count, the updates that count the keys
/// below `candidate`.
void count_below(Func &search, const Func &keys, const Expr &size, const Expr &candidate, const Expr &where) {
    for (const auto &[rows, first, count] :
         Internal::is_const_one(where) ? row_chunks(size) : std::vector<RowChunks>{{1, 0, size}}) {
        RDom r(-(size / 2), size, 0, count);
        r.where(where);
        std::vector<Expr> values = Tuple(search(x, y, c)).as_vector();
        for (int row = 0; row < rows; ++row) {
            const Expr key = keys(x + r.x, y + (first - (size / 2) + (r.y * rows)) + row, c);
            values[1] = values[1] + select(key < candidate, Internal::make_one(values[1].type()), 0);
        }
        search(x, y, c) = Tuple(values);
    }
}

/// Finds the key from its highest bit down: a bit is set if no more than half of the keys lie below the
/// result. Only points where `where` holds are searched, and the others keep `start`.
Func by_bits(const Func &keys, const Expr &size, Type counter, bool has_nan, const Expr &start,
             const Expr &where) {
    const Type type = keys.types()[0];
    const Expr zero = cast(counter, 0);
    Func search("median_search");
    search(x, y, c) = {start, zero, cast(counter, size * size / 2)};
    const Expr best = search(x, y, c)[0];
    const Expr count = search(x, y, c)[1];
    const Expr rank = search(x, y, c)[2];
    const auto update = [&](const Expr &new_best, const Expr &new_rank) {
        RDom once(0, 1);
        once.where(where);
        search(x, y, c) = {new_best, zero + cast(counter, once), new_rank};
    };
    if (has_nan) {
        // With no number at all, every candidate passes, and the result is NaN's own key.
        count_below(search, keys, size, type.max(), where);
        update(type.min(), max(count - 1, 0) / 2);
    }
    for (int bit = type.bits() - 1; bit >= 0; --bit) {
        const Expr candidate = best ^ (Internal::make_one(type) << bit);
        count_below(search, keys, size, candidate, where);
        update(select(count <= rank, candidate, best), rank);
    }
    return search;
}

} // namespace

Image define(const Image &input, const Args<Median> &args, Forks &forks) {
    const Type type = input.type();
    if (type == Float(64)) {
        return define(input.with("median_floats", cast<float>(input(x, y, c))), args, forks);
    }
    const Expr size = forks.among(args[&Median::size], {3, 5, 7});
    const Image keyed = input.with("median_keys", key_of(input(x, y, c)));
    const Func keys =
        extend(keyed, {.mode = static_cast<int>(TW_REPLICATE)}, size / 2, size / 2, "median_border");

    const auto searched = [&](Type counter) -> Expr {
        return by_bits(keys, size, counter, type.is_float(), keyed.type().min(),
                       Internal::const_true())(x, y, c)[0];
    };

    Expr key;
    if (const double known = fixed_or(size, HUGE_VAL); known <= largest_network) {
        const auto [middle, greatest] = by_network(keys, static_cast<int>(known) / 2);
        key = middle;
        if (type.is_float()) {
            Func network("median_network");
            network(x, y, c) = {middle, greatest};
            key = by_bits(keys, size, Int(32), true, network(x, y, c)[0],
                          network(x, y, c)[1] == Int(32).max())(x, y, c)[0];
        }
    } else if (type == UInt(8) && !forks.when(size <= largest_byte_window)) {
        const Expr radius = size / 2;
        key = Irregular{.function = "tw_rt2_median_of_bytes",
                        .sources = {{keys, {x - radius, y - radius, c}, {x + radius, y + radius, c}}},
                        .scalars = {size},
                        .type = type,
                        .equivalent = searched(Int(32))}
                  .define("median_histograms")(x, y, c);
    } else {
        const bool narrow = type == UInt(8) || (type.bits() == 16 && forks.when(size <= 255));
        key = searched(narrow ? UInt(type.bits()) : Int(32));
    }
    return input.with("median", sample_of(key, type));
}

} // namespace tilewright
