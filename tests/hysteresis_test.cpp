// The irregular stage on its own, against a flood of single pixels. ThreadSanitizer runs these too.
#include "runtime/call.h"
#include "runtime/cpu.h"
#include "runtime/hooks.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <random>
#include <thread>

namespace tilewright::runtime {
namespace {

enum Level : std::uint8_t { none, weak, strong };

struct Map {
    int width, height;
    std::vector<Level> levels = std::vector<Level>(static_cast<std::size_t>(width) * height);

    Level &at(int x, int y) { return levels[(y * width) + x]; }
    [[nodiscard]] int words() const { return (width + 63) / 64; }

    [[nodiscard]] std::vector<std::uint64_t> plane(Level least) const {
        std::vector<std::uint64_t> bits(static_cast<std::size_t>(words()) * height);
        for (int i = 0; i < width * height; ++i) {
            bits[(i / width * words()) + (i % width / 64)] |= (levels[i] >= least ? 1ULL : 0ULL)
                                                              << (i % width % 64);
        }
        return bits;
    }
};

std::vector<std::uint64_t> by_pixels(Map map) {
    std::vector<int> reached;
    for (int i = 0; i < map.width * map.height; ++i) {
        if (map.levels[i] == strong) {
            reached.push_back(i);
        }
    }
    while (!reached.empty()) {
        const int from = reached.back();
        reached.pop_back();
        for (int i = 0; i < 9; ++i) {
            const int x = (from % map.width) + (i % 3) - 1;
            const int y = (from / map.width) + (i / 3) - 1;
            if (x >= 0 && y >= 0 && x < map.width && y < map.height && map.at(x, y) == weak) {
                map.at(x, y) = strong;
                reached.push_back((y * map.width) + x);
            }
        }
    }
    return map.plane(strong);
}

void check(const Map &map, int threads) {
    const std::vector<std::uint64_t> expected = by_pixels(map);
    for (int target = TW_BASELINE; target <= best_instruction_set(); ++target) {
        std::array planes{map.plane(strong), map.plane(weak), map.plane(none)};
        const auto buffer = [&](int plane, std::int64_t columns) {
            return Buffer{
                .data = planes[plane].data(), .extent = {columns, map.height}, .stride = {1, columns}};
        };
        const std::array buffers{buffer(0, map.words()), buffer(1, map.words()), buffer(2, 8L * map.words())};
        tw_context context{.threads = threads};
        Call call(context, "test");
        call.target = static_cast<tw_target>(target);
        ASSERT_EQ(tw_rt2_hysteresis(&call, buffers.data(), &buffers[1], &buffers[2]), TW_OK);
        ASSERT_TRUE(planes[2] == expected) << map.width << "x" << map.height << ", " << threads << " threads";
    }
}

Map noise(std::mt19937 &engine, int width, int height) {
    // Near 41% the weak pixels just connect, into the longest and most winding paths.
    const double density = std::uniform_real_distribution(0.3, 0.55)(engine);
    std::discrete_distribution level({1 - density, density, 0.0005});
    Map map{width, height};
    std::ranges::generate(map.levels, [&] { return static_cast<Level>(level(engine)); });
    return map;
}

TEST(Hysteresis, FollowsNoise) {
    std::mt19937 engine(9); // NOLINT(bugprone-random-generator-seed)
    for (const int width : {1, 31, 32, 63, 64, 65, 128, 511, 512, 1100}) {
        for (const int height : {1, 2, 17, 400}) {
            check(noise(engine, width, height), 1 + static_cast<int>(engine() % 7));
        }
    }
}

TEST(Hysteresis, FollowsASpiralFromItsCentre) {
    Map map{1001, 1001};
    int x = 500;
    int y = 500;
    map.at(x, y) = strong;
    for (int turn = 0; turn < 1000; ++turn) {
        const int sign = turn % 4 < 2 ? 1 : -1;
        for (int step = 0; step < 2 * ((turn / 2) + 1); ++step) {
            (turn % 2 == 0 ? x : y) += sign;
            map.at(x, y) = weak;
        }
    }
    ASSERT_TRUE(by_pixels(map) == map.plane(weak));
    for (const int threads : {1, 2, 16}) {
        check(map, threads);
    }
}

TEST(Hysteresis, ServesSeveralCallersAtOnce) {
    std::vector<std::jthread> callers;
    callers.reserve(4);
    for (unsigned seed = 0; seed < 4; ++seed) {
        callers.emplace_back([seed] {
            std::mt19937 engine(seed);
            for (int i = 0; i < 5; ++i) {
                check(noise(engine, 700, 300), 3);
            }
        });
    }
}

} // namespace
} // namespace tilewright::runtime
