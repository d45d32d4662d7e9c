// How the front moves: against the scalar reference and known answers, on every target.
#include "apps/common/array.h"
#include "tests/segment/segmenter.h"
#include "tests/support/pixels.h"

#include <numbers>

namespace tilewright::test {
namespace {

using reference::Growth;
using reference::Mask;
using reference::Volume;
using Spacing = std::array<double, 3>;

constexpr double pi = std::numbers::pi;

class Front : public testing::TestWithParam<tw_target> {
protected:
    void SetUp() override { TW_SKIP_UNLESS_RUNNABLE(GetParam()); }
    /// A device's memory goes in the order of its stream.
    void TearDown() override {
        if (!IsSkipped()) {
            apps::wait(context());
        }
    }

    static tw_context context() { return {.target = GetParam()}; }
    /// The other targets are simulated here.
    static bool is_quick() { return GetParam() != TW_CUDA && GetParam() != TW_SPU; }
};

/// Whole numbers from 0 to 200, in waves a few voxels long.
Volume waves(Random &random, const Voxel &size, const Spacing &spacing) {
    const std::array rates{random.real(0.1, 0.7), random.real(0.1, 0.7), random.real(0.1, 0.7)};
    return volume_of(size, spacing, [&](int x, int y, int z) {
        const double wave = std::cos(x * rates[0]) + std::cos(y * rates[1]) + std::cos(z * rates[2]);
        return std::round(100 + (30 * wave)) + random.between(-10, 10);
    });
}

/// Floats stay floats, and whole numbers are kept as 16 bits.
Segmenter loaded(const Volume &volume, bool as_bytes, const tw_context &context) {
    const std::vector<std::uint8_t> bytes(volume.voxels.begin(), volume.voxels.end());
    return as_bytes ? Segmenter(view_of(bytes.data(), TW_U8, volume.size), volume.spacing, context)
                    : Segmenter(volume, context);
}

/// In layers, without the rounding of floats, which would break ties between neighbours.
std::vector<double> layers_of(Segmenter &segmenter, const Volume &volume) {
    const double shortest = std::ranges::min(std::span(volume.spacing).first(volume.size[2] == 1 ? 2 : 3));
    std::vector<double> layers;
    for (const float value : segmenter.level_set()) {
        layers.push_back(std::round(value / shortest * 4096) / 4096);
    }
    return layers;
}

TEST_P(Front, StepsAsTheReferenceDoes) {
    Random random(1);
    for (int draw = 0; draw < (is_quick() ? 36 : 6); ++draw) {
        const Voxel size{random.side(36), random.side(20), draw % 3 == 0 ? 1 : random.between(2, 10)};
        const Volume volume =
            waves(random, size, {random.real(0.5, 2), random.real(0.5, 2), random.real(0.5, 4)});
        Growth growth{.radius = random.real(4, 9),
                      .lower = random.real(40, 100),
                      .upper = random.real(130, 220),
                      .curvature = random.pick({0.0, 1.0, 40.0}),
                      .propagation = random.pick({1.0, 0.3, -1.0})};
        for (int n = random.between(1, 3); n > 0; --n) {
            growth.seeds.push_back({random.between(0, size[0] - 1), random.between(0, size[1] - 1),
                                    random.between(0, size[2] - 1)});
        }
        Mask speckles(volume.voxels.size());
        std::ranges::generate(speckles, [&] { return random.chance(0.2); });
        const tw_view start = view_of(speckles.data(), TW_U8, size);
        tw_segment_options options = options_of(growth, random.between(1, 3));
        options.start = draw % 2 == 0 ? nullptr : &start;

        Segmenter segmenter = loaded(volume, draw % 3 == 1, context());
        const double time = segmenter.run_with(options).time;
        const std::vector<double> before = layers_of(segmenter, volume);
        ++options.iterations;
        const double time_step = segmenter.run_with(options).time - time;
        ASSERT_THAT(layers_of(segmenter, volume),
                    testing::Pointwise(testing::DoubleNear(1e-3),
                                       reference::sparse_field_step(volume, growth, before, time_step)))
            << "draw " << draw;
    }
}

TEST_P(Front, DoesNotDependOnThreadsOrSpes) {
    Random random(2);
    const Volume volume = waves(random, is_quick() ? Voxel{50, 33, 18} : Voxel{20, 12, 7}, {1, 1.2, 2});
    const Growth growth{.seeds = {{0, 0, 0}}, .radius = 3, .lower = 90, .upper = 210, .edge_weight = 0.5};
    const auto level_set = [&](tw_target target, int workers) {
        tw_spu_machine machine{.spes = workers};
        Segmenter segmenter(
            volume, {.threads = workers, .target = target, .stream = target == TW_SPU ? &machine : nullptr});
        segmenter.run(growth, is_quick() ? 100 : 20);
        return segmenter.level_set();
    };
    // An SPE rounds floats towards zero. All other targets agree to the bit.
    const std::vector<float> alone = level_set(GetParam() == TW_SPU ? TW_SPU : TW_BASELINE, 1);
    EXPECT_EQ(level_set(GetParam(), 6), alone);
    EXPECT_THAT(alone, testing::Pointwise(testing::FloatNear(0.05F), level_set(TW_CPU, 2)));
}

TEST_P(Front, FindsABallAtUnequalSpacing) {
    if (is_sanitized && GetParam() == TW_SPU) {
        GTEST_SKIP() << "the simulator is too slow under sanitizers";
    }
    for (const Spacing &spacing : {Spacing{1, 1, 1}, Spacing{0.5, 0.5, 2.5}}) {
        // The volume's faces are mirrors, so a simulated target takes an eighth of the ball.
        Voxel size{};
        Voxel seed{};
        for (int axis = 0; axis < 3; ++axis) {
            seed[axis] = is_quick() ? static_cast<int>(24 / spacing[axis]) : 0;
            size[axis] = seed[axis] + static_cast<int>(24 / spacing[axis]);
        }
        const Volume volume = volume_of(size, spacing, [&](int x, int y, int z) {
            const auto along = [&](int axis, int at) { return (at - seed[axis] + 0.5) * spacing[axis]; };
            return std::hypot(along(0, x), along(1, y), along(2, z)) <= 20 ? 200 : 0;
        });
        const tw_segment_result result =
            loaded(volume, true, context()).run({{seed}, is_quick() ? 3.0 : 17.0, 100, 300});
        EXPECT_TRUE(result.stopped);
        EXPECT_NEAR(result.volume * (is_quick() ? 1 : 8), 33510, 0.03 * 33510) << spacing[2];
    }
}

TEST_P(Front, TakesViewsOnItsTarget) {
    Random random(3);
    const Volume volume = waves(random, {21, 9, 5}, {1, 1, 1});
    Segmenter plain(volume, context());
    plain.run({{{0, 0, 0}}, 3, 90, 210}, 4);
    Mask mask = plain.mask();

    const auto placed = [&](const void *data, tw_type type) {
        const apps::Array array(context(), type, 21, 9, 5, true);
        apps::copy(context(), view_of(data, type, volume.size), array.view());
        return array;
    };
    const apps::Array placed_mask = placed(mask.data(), TW_U8);
    tw_segment_options options = tw_segment_defaults(90, 210);
    options.iterations = 9;
    options.start = &placed_mask.view();
    Segmenter there(placed(volume.voxels.data(), TW_F32).view(), volume.spacing, context());
    there.run_with(options);
    ASSERT_EQ(tw_segmenter_mask(&there.context, there.handle.get(), &placed_mask.view()), TW_OK);

    const tw_view start = view_of(mask.data(), TW_U8, volume.size);
    options.start = &start;
    plain.run_with(options);
    EXPECT_NE(mask, plain.mask());
    apps::copy(context(), placed_mask.view(), start);
    EXPECT_EQ(mask, plain.mask());
}

std::vector<tw_target> all_targets() {
    std::vector<tw_target> targets = instruction_sets();
    targets.insert(targets.end(), {TW_CUDA, TW_SPU});
    return targets;
}

INSTANTIATE_TEST_SUITE_P(On, Front, testing::ValuesIn(all_targets()), name_of_target);

TEST(FrontLaws, ABallShrinksUnderCurvature) {
    for (const Spacing &spacing : {Spacing{1, 1, 1}, Spacing{0.8, 1, 1.25}}) {
        Segmenter ball(volume_of({60, 48, 48}, spacing, [](int, int, int) { return 0; }));
        Segmenter disc(volume_of({60, 48, 1}, spacing, [](int, int, int) { return 0; }));
        for (const int iterations : {100, 400}) {
            const double c = iterations == 100 ? 0.5 : 3;
            const tw_segment_result round = ball.run({{{30, 24, 24}}, 20, 0, 1, c, 0}, iterations);
            EXPECT_FALSE(round.stopped);
            EXPECT_NEAR(400 - std::pow(round.volume * 3 / 4 / pi, 2. / 3), 4 * c * round.time,
                        0.2 * c * round.time);
            const tw_segment_result flat = disc.run({{{30, 24, 0}}, 20, 0, 1, c, 0}, iterations);
            EXPECT_NEAR(400 - (flat.volume / spacing[2] / pi), 2 * c * flat.time, 0.1 * c * flat.time);
        }
    }
}

TEST(FrontLaws, SpeedIsTheDistanceFromTheNearerEnd) {
    for (const auto &[value, speed] : {std::pair{103, 3}, {140, 10}, {95, -5}}) {
        for (int axis = 0; axis < 3; ++axis) {
            Voxel size{2, 2, 2};
            size[axis] = 200;
            const Spacing spacing{0.5, 1, 2};
            Mask half;
            const Volume volume = volume_of(size, spacing, [&, value = value](int x, int y, int z) {
                half.push_back(Voxel{x, y, z}[axis] < 100 ? 1 : 0);
                return value;
            });
            const tw_view start = view_of(half.data(), TW_U8, size);
            tw_segment_options options = options_of({.lower = 100, .upper = 150, .propagation = 2}, 300);
            options.start = &start;
            const tw_segment_result result = Segmenter(volume).run_with(options);
            EXPECT_NEAR((result.voxels / 4.0) - 100, 2 * speed * result.time / spacing[axis], 1) << axis;
            EXPECT_GT(std::abs(result.voxels - 400), 40);
        }
    }
}

TEST(FrontLaws, AFrontThatTurnsBackGoesOn) {
    // Curvature first fills the gaps between the balls, and then takes them all.
    Random random(4);
    for (int draw = 0; draw < 16; ++draw) {
        const int depth = draw % 2 == 0 ? 1 : 40;
        Segmenter empty(volume_of({40, 40, depth}, {1, 1, 1}, [](int, int, int) { return 0; }));
        Growth growth{.radius = random.real(3, 7), .propagation = 0};
        for (int n = random.between(2, 12); n > 0; --n) {
            growth.seeds.push_back(
                {random.between(12, 27), random.between(12, 27), depth == 1 ? 0 : random.between(12, 27)});
        }
        EXPECT_THAT([&] { empty.run(growth); }, fails_with<apps::Failure>("vanished")) << "draw " << draw;
    }
}

TEST(FrontLaws, LongStepsEndWhereShortOnesDo) {
    Random random(5);
    for (int draw = 0; draw < 12; ++draw) {
        const Voxel size{random.between(20, 50), random.between(20, 40),
                         draw % 3 == 0 ? 1 : random.between(5, 20)};
        Segmenter segmenter = loaded(waves(random, size, {1, 1, random.real(1, 3)}), true, {});
        const Growth growth{
            {{0, 0, 0}}, random.real(4, 20), random.real(80, 130), 255, random.pick({0.0, 1.0, 20.0})};
        EXPECT_TRUE(segmenter.run(growth).stopped);
        const Mask mask = segmenter.mask();
        // Starting again from the mask would be no test: that moves the surface, which may then pass a wall.
        segmenter.run(growth, 20000);
        EXPECT_GT(reference::dice(segmenter.mask(), mask), 0.98) << "draw " << draw;
    }
}

TEST(FrontLaws, CurvatureStopsALeak) {
    // Two rooms, and a hole between them.
    Segmenter rooms(volume_of({50, 21, 21}, {1, 1, 1}, [](int x, int y, int z) {
        return x >= 20 && x < 30 && std::hypot(y - 10, z - 10) > 1.5 ? 0 : 20;
    }));
    constexpr int room = 20 * 21 * 21;
    EXPECT_NEAR(rooms.run({{{8, 10, 10}}, 7, 10, 30, 1}).voxels, 2 * room, 100);
    EXPECT_NEAR(rooms.run({{{8, 10, 10}}, 7, 10, 30, 20}).voxels, room, 100);
}

TEST(FrontLaws, AThinWallHolds) {
    for (const int wall : {90, 50, -30000}) {
        Segmenter rooms(
            volume_of({40, 12, 12}, {1, 1, 1}, [&](int x, int, int) { return x == 21 ? wall : 110; }));
        EXPECT_EQ(rooms.run({{{5, 5, 5}}, 3, 100, 200}).voxels, 21 * 144) << wall;
    }
}

TEST(FrontLaws, ASlowRegionFillsBesideAFastOne) {
    for (const int fast : {10, 300, 30000}) {
        Segmenter rooms(volume_of({90, 10, 10}, {1, 1, 1}, [&](int x, int, int) {
            const int room = x < 30 ? fast : 1;
            return x >= 30 && x < 60 ? -20 : room;
        }));
        const tw_segment_result result = rooms.run({{{5, 5, 5}, {66, 5, 5}}, 3, 0, HUGE_VAL, 0.1});
        EXPECT_NEAR(result.voxels, 6000, 100) << fast;
    }
}

} // namespace
} // namespace tilewright::test
