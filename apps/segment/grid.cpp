#include "apps/segment/grid.h"

#include "tilewright/segment.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace tilewright::segment {
namespace {

/// Two rounds of upkeep and the update each reach one voxel further.
constexpr int halo = 3;
/// Along x it is wider, so that the rows of a block are whole quadwords.
constexpr int row_halo = 8;

/// Along an axis, a block is the first or not, and is the last, the one before, or neither.
constexpr int kinds = 6;

Held zeros_of(tw_type type, const Point &size) {
    void *memory = std::calloc(std::size_t{1} * size[0] * size[1] * size[2], tw_type_size(type));
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    return {tw_volume(memory, type, size[0], size[1], size[2]), {memory, std::free}};
}

tw_view one_row(const std::vector<std::int32_t> &words, tw_type type) {
    return tw_image(words.data(), type, static_cast<int>(words.size()), 1, 1);
}

} // namespace

Held on_target(const tw_context &context, const Held &host) {
    if (context.target != TW_CUDA) {
        return host;
    }
    const tw_view &shape = host.view;
    auto array =
        std::make_shared<apps::Array>(context, shape.type, shape.width, shape.height, shape.channels, true);
    apps::copy(context, shape, array->view());
    return {array->view(), array};
}

Held on_host(const tw_context &context, const Held &held) {
    if (held.view.memory == TW_HOST) {
        return held;
    }
    Held host = zeros_of(held.view.type, {held.view.width, held.view.height, held.view.channels});
    apps::copy(context, held.view, host.view);
    return host;
}

Table::Table(const tw_context &context, tw_type type, int width, int height)
    : words_(std::size_t{1} * width * height), view_(tw_image(words_.data(), type, width, height, 1)) {
    if (context.target == TW_CUDA) {
        device_ = apps::Array(context, type, width * height, 1);
        view_.data = device_.view().data;
        view_.memory = TW_DEVICE;
    }
}

Table::Table(const tw_context &context, std::vector<std::int32_t> words, int width)
    : Table(context, TW_I32, width, static_cast<int>(words.size() / width)) {
    words_ = std::move(words);
    if (view_.memory == TW_DEVICE) {
        apps::copy(context, one_row(words_, TW_I32), device_.view());
    } else {
        view_.data = words_.data();
    }
}

std::span<const std::int32_t> Table::read(const tw_context &context) {
    if (view_.memory == TW_DEVICE) {
        apps::copy(context, device_.view(), one_row(words_, view_.type));
    }
    return words_;
}

Grid::Grid(const tw_context &context, const Point &sides)
    : size(sides), block(block_of(sides[2] == 1 ? 2 : 3)), blocks(), axes(sides[2] == 1 ? 2 : 3),
      padding_{row_halo, halo, axes == 2 ? 0 : halo} {
    const Held bounds = zeros_of(TW_I16, {8, kinds * kinds * kinds, 1});
    constexpr int unbounded = 100;
    for (int axis = 0, period = 1; axis < 3; ++axis, period *= kinds) {
        blocks[axis] = (size[axis] + block[axis] - 1) / block[axis];
        for (int row = 0; row < bounds.view.height; ++row) {
            const int kind = row / period % kinds;
            const int last = ((size[axis] - 1) % block[axis]) + (kind / 2 * block[axis]);
            std::int16_t *pair = apps::row_of<std::int16_t>(bounds.view, row) + (std::ptrdiff_t{2} * axis);
            pair[0] = kind % 2 == 0 ? 0 : -unbounded;
            pair[1] = static_cast<std::int16_t>(last);
        }
    }
    bounds_ = on_target(context, bounds);
}

std::vector<int> Grid::all() const {
    std::vector<int> numbers(count());
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

std::vector<int> Grid::around(std::span<const int> numbers) const {
    std::vector<bool> is_near(count());
    for (const int number : numbers) {
        const Point place = place_of(number);
        for (int way = 0; way < 27; ++way) {
            const auto along = [&](int axis, int step) {
                return std::clamp(place[axis] + step - 1, 0, blocks[axis] - 1);
            };
            is_near[number_of({along(0, way % 3), along(1, way / 3 % 3), along(2, way / 9)})] = true;
        }
    }
    std::vector<int> near = all();
    std::erase_if(near, [&](int number) { return !is_near[number]; });
    return near;
}

Held Grid::zeros(tw_type type) const {
    const auto side = [&](int axis) { return (blocks[axis] * block[axis]) + (2 * padding_[axis]); };
    return zeros_of(type, {side(0), side(1), side(2)});
}

tw_view Grid::interior(const tw_view &padded) const {
    tw_view view = apps::part_of(padded, padding_[0], padding_[1], size[0], size[1]);
    view.data = apps::row_of<char>(view, 0, padding_[2]);
    view.channels = size[2];
    return view;
}

Table Grid::items(const tw_context &context, std::span<const int> numbers, int arrays, int table_rows) const {
    const int width = 3 * (1 + arrays + (table_rows != 0 ? 1 : 0));
    std::vector<std::int32_t> words(numbers.size() * width);
    for (int i = 0; i < std::ssize(numbers); ++i) {
        const Point place = place_of(numbers[i]);
        const std::span item = std::span(words).subspan(std::size_t{1} * i * width, width);
        for (int axis = 2; axis >= 0; --axis) {
            const int kind = std::min(place[axis], 1) + (2 * std::min(blocks[axis] - 1 - place[axis], 2));
            item[1] = (item[1] * kinds) + kind;
            for (int array = 1; array <= arrays; ++array) {
                item[(3 * array) + axis] = padding_[axis] + (place[axis] * block[axis]);
            }
        }
        if (table_rows != 0) {
            item[width - 2] = i * table_rows;
        }
    }
    return {context, std::move(words), width};
}

} // namespace tilewright::segment
