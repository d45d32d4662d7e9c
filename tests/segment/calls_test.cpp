// The C functions: what they take, what they keep and what they refuse.
#include "tests/segment/segmenter.h"
#include "tests/support/pixels.h"

namespace tilewright::test {
namespace {

using reference::Growth;
using reference::Mask;
using reference::Volume;

/// Two boxes of 100 in a volume of 20, with 1000 and 480 voxels.
class SegmentCalls : public testing::Test {
protected:
    Volume volume_ = volume_of({37, 14, 13}, {1, 1, 2}, [](int x, int y, int z) {
        const bool is_within = y >= 2 && y < 12 && z >= 1 && z < 11;
        return is_within && ((x >= 2 && x < 12) || (x >= 25 && x < 31 && y < 10)) ? 100 : 20;
    });
    Growth first_{{{6, 6, 6}}, 3, 60, 140};
    Segmenter segmenter_{volume_};

    void expect_refusal(const Growth &growth, const std::string &words, int iterations = 0) {
        EXPECT_THAT([&] { segmenter_.run(growth, iterations); }, fails_with<UsageError>(words));
    }
};

TEST_F(SegmentCalls, RunAgainWithOtherParameters) {
    const tw_segment_result one = segmenter_.run(first_);
    const Mask mask = segmenter_.mask();
    EXPECT_TRUE(one.stopped);
    EXPECT_NEAR(one.voxels, 1000, 100);
    EXPECT_EQ(one.voxels, std::ranges::count(mask, 1));
    EXPECT_EQ(one.volume, 2.0 * one.voxels);
    EXPECT_NEAR(segmenter_.run({{{6, 6, 6}, {27, 5, 5}}, 0, 60, 140}).voxels, 1480, 160);
    EXPECT_EQ(segmenter_.run({{{6, 6, 6}}, 3, -HUGE_VAL, 140, 1, 1, 0.1}).voxels, 37 * 14 * 13);
    segmenter_.run(first_);
    EXPECT_EQ(segmenter_.mask(), mask);
}

TEST_F(SegmentCalls, SayWhenTheIterationsRanOut) {
    const tw_segment_result early = segmenter_.run(first_, 5);
    EXPECT_FALSE(early.stopped);
    EXPECT_EQ(early.iterations, 5);
    EXPECT_LT(early.voxels, 500);
    const tw_segment_result late = segmenter_.run(first_, 100000);
    EXPECT_TRUE(late.stopped);
    EXPECT_LT(late.iterations, 1000);
}

TEST_F(SegmentCalls, ShrinkFromAMask) {
    Mask start(volume_.voxels.size(), 255);
    std::fill_n(start.begin(), 37 * 14, 0);
    const tw_view view = view_of(start.data(), TW_U8, volume_.size);
    tw_segment_options options = tw_segment_defaults(60, 140);
    options.start = &view;
    EXPECT_NEAR(segmenter_.run_with(options).voxels, 1480, 160);
    std::ranges::fill(start, 0);
    EXPECT_THAT([&] { segmenter_.run_with(options); }, fails_with<Error>("mask is empty"));
}

TEST_F(SegmentCalls, GiveALevelSetThatAgreesWithTheMask) {
    segmenter_.run(first_);
    const std::vector<float> level = segmenter_.level_set();
    const Mask mask = segmenter_.mask();
    EXPECT_TRUE(std::ranges::equal(level, mask,
                                   [](float value, int inside) { return (value <= 0) == (inside == 1); }));
    EXPECT_EQ(std::ranges::min(level), -2.5F);
    EXPECT_EQ(std::ranges::max(level), 2.5F);
    // The wall is half way between x = 11 and 12.
    EXPECT_THAT(std::span(level).subspan(10 + (37 * (6 + (14 * 6))), 4),
                testing::Pointwise(testing::FloatNear(0.05F), {-1.5F, -0.5F, 0.5F, 1.5F}));
}

template <typename T>
Mask segmented_as(tw_type type, const Volume &volume, Growth growth, double offset) {
    // Backwards, with a gap after each voxel.
    std::vector<T> samples(2 * volume.voxels.size());
    for (std::size_t i = 0; i < volume.voxels.size(); ++i) {
        samples[samples.size() - 1 - (2 * i)] = static_cast<T>(volume.voxels[i] + offset);
    }
    tw_view view = view_of(&samples.back(), type, volume.size);
    view.pixel_stride *= -2;
    view.row_stride *= -2;
    view.channel_stride *= -2;
    growth.lower += offset;
    growth.upper += offset;
    Segmenter segmenter(view, volume.spacing);
    segmenter.run(growth);
    return segmenter.mask();
}

TEST_F(SegmentCalls, TakeAnyTypeAndStrides) {
    segmenter_.run(first_);
    const Mask mask = segmenter_.mask();
    EXPECT_EQ(segmented_as<std::uint8_t>(TW_U8, volume_, first_, 100), mask);
    EXPECT_EQ(segmented_as<std::int8_t>(TW_I8, volume_, first_, -100), mask);
    EXPECT_EQ(segmented_as<std::uint16_t>(TW_U16, volume_, first_, 32700), mask);
    EXPECT_EQ(segmented_as<std::int16_t>(TW_I16, volume_, first_, -32000), mask);
    EXPECT_EQ(segmented_as<std::uint32_t>(TW_U32, volume_, first_, 4e9), mask);
    EXPECT_EQ(segmented_as<std::int32_t>(TW_I32, volume_, first_, -2e9), mask);
    EXPECT_EQ(segmented_as<double>(TW_F64, volume_, first_, 0.25), mask);
}

TEST_F(SegmentCalls, KeepOutOfMissingVoxels) {
    for (const float missing : {NAN, HUGE_VALF, -HUGE_VALF}) {
        Volume holed = volume_;
        std::ranges::replace(holed.voxels, 20, missing);
        EXPECT_NEAR(Segmenter(holed).run({{{6, 6, 6}}, 3, 0, HUGE_VAL}).voxels, 1000, 100);
        EXPECT_NEAR(Segmenter(holed).run({{{6, 6, 6}}, 3, 0, 200, 1, 1, 1}).voxels, 1000, 100);
    }
}

TEST_F(SegmentCalls, KeepOnlyTheMovingSurfaceAwake) {
    // The end of a tube is all that moves, however much of it lies behind.
    Segmenter tube(volume_of({24, 600, 16}, {1, 1, 1},
                             [](int x, int, int z) { return std::hypot(x - 12, z - 8) < 5 ? 100 : 20; }));
    const Growth growth{{{12, 0, 8}}, 3, 60, 140};
    tw_segment_options options = options_of(growth);
    std::vector<std::int64_t> awake;
    options.user = &awake;
    options.progress = [](void *user, const tw_segment_progress *progress) {
        static_cast<std::vector<std::int64_t> *>(user)->push_back(progress->awake_voxels);
        return 0;
    };
    EXPECT_NEAR(tube.run_with(options).voxels, 69 * 600, 3000);
    EXPECT_LT(std::ranges::max(awake), 32 * 600 * 16 / 10);
    EXPECT_EQ(awake.back(), 0);
}

TEST_F(SegmentCalls, CanBeCancelled) {
    tw_segment_options options = options_of(first_);
    options.progress = [](void *, const tw_segment_progress *progress) {
        return progress->iterations > 0 ? 1 : 0;
    };
    segmenter_.run(first_);
    EXPECT_EQ(tw_segmenter_run(nullptr, segmenter_.handle.get(), &options, nullptr), TW_CANCELLED);
    EXPECT_THAT([&] { segmenter_.mask(); }, fails_with<UsageError>("no surface"));
    EXPECT_TRUE(segmenter_.run(first_).stopped);
}

TEST_F(SegmentCalls, SayWhyTheSurfaceVanished) {
    EXPECT_NEAR(segmenter_.run({{{12, 6, 6}}, 4, 60, 140}).voxels, 1000, 100);
    const auto vanishing = [&](const Growth &growth) { return [this, growth] { segmenter_.run(growth); }; };
    EXPECT_THAT(vanishing({{{18, 6, 6}}, 3, 60, 140}),
                fails_with<apps::Failure>("vanished", "18,6,6 has the value 20", "60 to 140"));
    EXPECT_THAT(vanishing({{{6, 6, 6}}, 3, 60, 140, 500}), fails_with<apps::Failure>("curvature of 500"));
    EXPECT_THAT(vanishing({{{6, 6, 6}}, 3, 60, 140, 1, 0}), fails_with<apps::Failure>("propagation of 0"));
}

TEST_F(SegmentCalls, RefuseWrongParameters) {
    segmenter_.run(first_);
    const Mask mask = segmenter_.mask();
    expect_refusal({{{6, 14, 6}}, 3, 60, 140}, "6,14,6 is outside the volume, which is 37x14x13");
    expect_refusal({{{-1, 0, 0}}, 3, 60, 140}, "-1,0,0 is outside");
    expect_refusal({{{6, 6, 6}}, 3, 140, 60}, "lower is 140 and upper is 60");
    expect_refusal({{{6, 6, 6}}, 3, NAN, 60}, "give numbers");
    expect_refusal({{{6, 6, 6}}, -3, 60, 140}, "radius is -3");
    expect_refusal({{{6, 6, 6}}, 3, 60, 140, -1}, "curvature is -1");
    expect_refusal({{{6, 6, 6}}, 3, 60, 140, 0, 0}, "nothing would move");
    expect_refusal({{}, 3, 60, 140}, "give a seed");
    expect_refusal(first_, "iterations is -2", -2);
    EXPECT_EQ(segmenter_.mask(), mask);
}

TEST_F(SegmentCalls, RefuseWrongViews) {
    const auto loading = [&](const Voxel &size, double step) {
        return [=, this] { Segmenter(view_of(volume_.voxels.data(), TW_F32, size), {1, 1, step}); };
    };
    EXPECT_THAT(loading({4, 4, 5000}, 1), fails_with<UsageError>("4x4x5000", "4080"));
    EXPECT_THAT(loading({4, 0, 4}, 1), fails_with<UsageError>("4x0x4"));
    EXPECT_THAT(loading({4, 4, 4}, 0), fails_with<UsageError>("spacing is 1, 1, 0"));

    segmenter_.run(first_);
    Mask mask(volume_.voxels.size());
    const auto writing = [&](const Voxel &size, tw_type type) {
        const tw_view view = view_of(mask.data(), type, size);
        EXPECT_EQ(tw_segmenter_mask(&segmenter_.context, segmenter_.handle.get(), &view), TW_BAD_ARGUMENT);
        return std::string(segmenter_.context.error);
    };
    EXPECT_THAT(writing({37, 14, 12}, TW_U8), testing::HasSubstr("37x14x12, but the volume is 37x14x13"));
    EXPECT_THAT(writing(volume_.size, TW_I16), testing::HasSubstr("must be u8"));
    EXPECT_EQ(tw_segmenter_mask(nullptr, nullptr, nullptr), TW_BAD_ARGUMENT);
}

} // namespace
} // namespace tilewright::test
