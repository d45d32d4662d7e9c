// Repeating an erosion is eroding once by a larger shape, so no stage is repeated. The border is replicated:
// under these shapes, that only brings in samples that are in the window already.
#include "generators/irregular.h"
#include "generators/stages.h"
#include "generators/windows.h"
#include "runtime/irregular/element.h"

#include <fmt/format.h>
#include <numeric>

namespace tilewright {
namespace {

using namespace Halide;
using namespace vars;

constexpr int most_unrolled_taps = 40;

struct Element {
    Expr size, shape, iterations;
    bool is_rectangle;
    bool is_medium = false;

    /// The square that holds the repeated shape.
    [[nodiscard]] Run run() const {
        return {-(size / 2 * iterations), ((size - 1) * iterations) + 1, is_medium};
    }
};

/// Any shape is a list of runs of several samples along a row, and a list of single samples.
Func under_any_shape(const Func &extended, const Element &element, Fold fold, const std::string &name) {
    const Type type = extended.types()[0];
    const Run square = element.run();
    const Func runs = fold_columns(extended, {0, runtime::element_run}, fold, type, type, name + "_runs");
    const std::array lists{std::pair{runs, runtime::element_run}, std::pair{extended, 1}};
    const std::vector scalars{element.size, element.shape, element.iterations};
    Func result(name);

    if (std::ranges::all_of(scalars, [](const Expr &scalar) { return fixed(scalar).has_value(); }) &&
        fixed_or(square.count, 0) <= most_unrolled_taps) {
        const auto known = [&](int i) { return static_cast<int>(fixed_or(scalars[i], 0)); };
        std::vector<Expr> taps;
        for (const auto &[source, length] : lists) {
            std::vector<int> offsets(std::size_t{2} *
                                     runtime::element_taps(known(0), known(1), known(2), length, nullptr));
            runtime::element_taps(known(0), known(1), known(2), length, offsets.data());
            for (std::size_t i = 0; i < offsets.size(); i += 2) {
                taps.emplace_back(source(x + offsets[i], y + offsets[i + 1], c));
            }
        }
        if (taps.size() <= most_unrolled_taps) {
            result(x, y, c) =
                std::accumulate(taps.begin() + 1, taps.end(), taps[0],
                                [&](const Expr &a, const Expr &b) { return combine(fold, a, b); });
            return result;
        }
    }

    result(x, y, c) = extended(x, y, c);
    for (const auto &[source, length] : lists) {
        std::vector<Expr> arguments = scalars;
        arguments.emplace_back(length);
        const Expr count =
            Internal::Call::make(Int(32), "tw_rt2_element_tap_count", arguments, Internal::Call::PureExtern);
        const Func offsets = Irregular{
            .function = "tw_rt2_element_taps",
            .scalars = arguments,
            .type = Int(32),
            .extents = {2 *
                        count}}.define(name + "_taps");
        const RDom r(0, count);
        const Expr last = square.first + square.count - 1;
        result(x, y, c) = combine(fold, result(x, y, c),
                                  source(x + clamp(offsets(2 * r), square.first, last + 1 - length),
                                         y + clamp(offsets((2 * r) + 1), square.first, last), c));
    }
    return result;
}

Image extreme(const Image &input, const Element &element, Fold fold) {
    const std::string name = fold == Fold::least ? "erode" : "dilate";
    const Run run = element.run();
    const Func extended =
        extend(input, {.mode = static_cast<int>(TW_REPLICATE)}, -run.first, -run.first, name + "_border");
    if (!element.is_rectangle) {
        return input.with(under_any_shape(extended, element, fold, name));
    }
    const Func rows = fold_columns(extended, run, fold, input.type(), input.type(), name + "_rows");
    return input.with(fold_rows(rows, run, fold, input.type(), name));
}

} // namespace

template <Morph Kind>
Image define(const Image &input, const Args<Morphology<Kind>> &args, Forks &forks) {
    using Op = Morphology<Kind>;
    Element element{.size = args[&Op::size],
                    .shape = args[&Op::shape],
                    .iterations = args[&Op::iterations],
                    .is_rectangle = false};
    const Expr side = element.run().count;
    element.size = checked(
        element.size, side <= largest_window,
        fmt::format(
            "{}: repeated, the shape is {{}} pixels wide, and the limit is {}; lower size or iterations",
            Op::info.name, largest_window),
        {side});
    if (forks.when(element.shape == static_cast<int>(TW_RECT))) {
        element.is_rectangle = true;
        for (const int usual : {3, 5}) {
            if (!fixed(side) && forks.when(element.size == usual && element.iterations == 1)) {
                element = {.size = usual, .shape = element.shape, .iterations = 1, .is_rectangle = true};
                break;
            }
        }
        element.is_medium = !fixed(element.run().count) && forks.when(side >= 4 && side <= 16);
    } else if (forks.when(element.size == 3 && element.iterations == 1)) {
        // At this size the ellipse is the cross.
        element = {.size = 3, .shape = static_cast<int>(TW_CROSS), .iterations = 1, .is_rectangle = false};
    }
    const bool erodes_first = Kind == Morph::erode || Kind == Morph::open;
    Image first = extreme(input, element, erodes_first ? Fold::least : Fold::greatest);
    if (Kind == Morph::erode || Kind == Morph::dilate) {
        return first;
    }
    return extreme(first, element, erodes_first ? Fold::greatest : Fold::least);
}

template Image define(const Image &, const Args<Erode> &, Forks &);
template Image define(const Image &, const Args<Dilate> &, Forks &);
template Image define(const Image &, const Args<Open> &, Forks &);
template Image define(const Image &, const Args<Close> &, Forks &);

} // namespace tilewright
