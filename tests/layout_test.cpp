// Copies between layouts, against a sample at a time.
#include "runtime/layout.h"

#include <algorithm>
#include <cstring>
#include <gtest/gtest.h>
#include <random>

namespace tilewright::runtime {
namespace {

/// Its memory ends with its first and last samples, so that the sanitizer sees any reach beyond them.
struct Image {
    Layout layout;
    std::vector<char> memory;

    Image(const Layout &shape, std::mt19937 &random) : layout(shape) {
        std::array order{2, 0, 1, 3};
        const bool is_plain = random() % 2 == 0;
        if (random() % 2 == 0) {
            std::shuffle(order.begin(), order.end() - 1, random);
        }
        std::int64_t step = layout.sample;
        std::int64_t first = 0;
        std::int64_t bytes = layout.sample;
        for (const int d : order) {
            step *= is_plain || random() % 2 == 0 ? 1 : 1 + static_cast<int>(random() % 4);
            layout.stride[d] = !is_plain && random() % 3 == 0 ? -step : step;
            first += layout.stride[d] < 0 ? step * (layout.extent[d] - 1) : 0;
            bytes += step * (layout.extent[d] - 1);
            step *= layout.extent[d];
        }
        memory = std::vector<char>(bytes);
        std::ranges::generate(memory, std::minstd_rand(random()));
        layout.data = memory.data() + first;
    }

    [[nodiscard]] std::int64_t place(std::int64_t number) const {
        std::int64_t offset = layout.data - memory.data();
        for (int d = 0; d < 4; number /= layout.extent[d++]) {
            offset += number % layout.extent[d] * layout.stride[d];
        }
        return offset;
    }
};

TEST(Layouts, CopyEverySampleAndNothingElse) {
    std::mt19937 random(5); // NOLINT(bugprone-random-generator-seed)
    const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
    for (int round = 0; round < 1000; ++round) {
        const Layout shape{.sample = 1 << (up_to(up_to(4)) - 1),
                           .extent = {up_to(80), up_to(40), up_to(up_to(9)), up_to(up_to(2))}};
        const Image from(shape, random);
        Image to(shape, random);
        std::vector<char> expected = to.memory;
        for (std::int64_t i = 0; i < shape.packed_bytes() / shape.sample; ++i) {
            std::memcpy(&expected[to.place(i)], &from.memory[from.place(i)], shape.sample);
        }
        from.layout.copy_to(to.layout);
        ASSERT_TRUE(to.memory == expected) << round;
    }
}

} // namespace
} // namespace tilewright::runtime
