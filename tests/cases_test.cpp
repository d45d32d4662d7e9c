// Small inputs of the kinds on which other libraries have gone wrong, on every target. One program runs
// them through the compiler, and another through the prebuilt library.
#include "tests/support/route.h"

#include <sys/mman.h>
#include <sys/wait.h>

namespace tilewright::test {
namespace {

class Cases : public testing::TestWithParam<tw_target> {
protected:
    void SetUp() override { TW_SKIP_UNLESS_RUNNABLE(GetParam()); }

    static void apply(const AnyOperator &op, const tw_view &input, const tw_view &output, int threads = 0) {
        run_by_route(op, input, output, {.threads = threads, .target = GetParam()});
    }

    static Pixels run_here(const AnyOperator &op, const Pixels &pixels, int threads = 0) {
        const Buffer input(pixels);
        Buffer output(shape_by_route(op, input.view, GetParam()));
        apply(op, input.view, output.view, threads);
        Pixels result = output.image();
        EXPECT_TRUE(output.surroundings_intact());
        return result;
    }

    static std::vector<AnyOperator> stencil_and_irregular() {
        return {Gaussian{.size = 5}, Canny{.low = 50, .high = 150}};
    }

    static Pixels step(tw_type type, double left, double right) {
        return drawn(type, 8, 8, [=](int x, int) { return x < 4 ? left : right; });
    }

    static Pixels column_three() {
        return drawn(TW_U8, 8, 8, [](int x, int) { return x == 3 ? 255 : 0; });
    }
};

TEST_P(Cases, EdgesReachTheBorder) {
    EXPECT_TRUE(same(run_here(Canny{.low = 50, .high = 100}, step(TW_U8, 0, 200)), column_three()));
}

TEST_P(Cases, DeepImagesKeepSmallSteps) {
    EXPECT_TRUE(same(run_here(Canny{.low = 50, .high = 100}, step(TW_U16, 30000, 30040)), column_three()));
}

TEST_P(Cases, HysteresisCrossesStrips) {
    const Pixels fading =
        drawn(TW_U8, 8, 4096, [](int x, int y) { return x < 4 ? 0 : std::max(20, 100 - y); });
    const Pixels faint = drawn(TW_U8, 8, 4096, [](int x, int) { return x < 4 ? 0 : 20; });
    for (const int threads : {1, 2, 16}) {
        const Pixels edges = run_here(Canny{.low = 50, .high = 300}, fading, threads);
        for (int y = 0; y < edges.height; ++y) {
            ASSERT_EQ(std::ranges::count(std::span(edges.samples).subspan(std::size_t{8} * y, 8), 255), 1)
                << "row " << y;
        }
        EXPECT_THAT(run_here(Canny{.low = 50, .high = 300}, faint, threads).samples, testing::Each(0));
    }
}

TEST_P(Cases, DerivativesDoNotOverflow) {
    EXPECT_EQ(std::ranges::max(run_here(Sobel{.dx = 1, .dy = 0, .size = 7}, step(TW_U8, 0, 255)).samples),
              163200);
    EXPECT_EQ(std::ranges::max(run_here(Sobel{.dx = 1, .dy = 0, .size = 3}, step(TW_U16, 0, 65535)).samples),
              262140);
}

TEST_P(Cases, OutputMayLieOverInput) {
    const Pixels input = Random(3).image(TW_U8, 200, 150, 1);
    for (const AnyOperator &op : stencil_and_irregular()) {
        const Buffer buffer(input);
        apply(op, buffer.view, buffer.view);
        EXPECT_TRUE(same(buffer.image(), run_here(op, input))) << op.index();
    }
}

TEST_P(Cases, AViewEqualsItsCopy) {
    const Buffer whole(Random(4).image(TW_U8, 64, 64, 1));
    tw_view view = whole.view;
    view.data = static_cast<char *>(view.data) + (7 * view.row_stride) + 5;
    view.width = 40;
    view.height = 30;
    const Pixels copy(view);
    for (const AnyOperator &op : stencil_and_irregular()) {
        const Buffer output(copy);
        apply(op, view, output.view);
        EXPECT_TRUE(same(output.image(), run_here(op, copy))) << op.index();
    }
}

TEST_P(Cases, AKernelMayBeWiderThanTheImage) {
    EXPECT_THAT(run_here(Gaussian{.sigma = 250}, drawn(TW_U8, 64, 64, [](int, int) { return 77; })).samples,
                testing::Each(77));
}

TEST_P(Cases, ImagesMayBeVeryTall) {
    const Pixels input =
        drawn(TW_U8, 3, 2200000, [](int x, int y) { return ((y / 5 * 37) + (x * 50)) % 256; });
    const Pixels blurred = reference::run(Gaussian{.size = 3}, input);
    EXPECT_TRUE(same(run_here(Gaussian{.size = 3}, input), blurred));
}

TEST_P(Cases, StridesMayPassFourGigabytes) {
    constexpr std::int64_t stride = 100000;
    constexpr int rows = 50000;
    const std::shared_ptr<void> memory(mmap(nullptr, stride * rows, PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                                       [](void *start) { munmap(start, stride * rows); });
    madvise(memory.get(), stride * rows, MADV_NOHUGEPAGE);
    const Pixels ramp = drawn(TW_U16, 100, rows, [](int, int y) { return y; });
    tw_view sparse = tw_image(memory.get(), TW_U16, 100, rows, 1);
    sparse.row_stride = stride;
    ramp.copy_to(sparse);
    const Buffer packed(tw_image(nullptr, TW_U16, 100, rows, 1));
    apply(Median{.size = 3}, sparse, packed.view);
    EXPECT_TRUE(same(packed.image(), ramp));
    Pixels(TW_U16, 100, rows, 1).copy_to(sparse);
    apply(Median{.size = 3}, packed.view, sparse);
    EXPECT_TRUE(same(Pixels(sparse), ramp));
}

TEST_P(Cases, MediansTakeAnyTypeAndChannels) {
    for (const int channels : {1, 5}) {
        const Pixels ramp = drawn(TW_U16, 7, 7, [](int x, int y) { return 1000 + (7 * y) + x; }, channels);
        EXPECT_EQ(run_here(Median{.size = 7}, ramp)(3, 3, channels - 1), 1024);
    }
}

TEST_P(Cases, MediansLeaveOutMissingData) {
    Pixels window(TW_F32, 3, 3, 1);
    window.samples = {1, 2, 3, 4, NAN, NAN, 5, 6, 7};
    EXPECT_EQ(run_here(Median{.size = 3}, window)(1, 1), 4);
}

TEST_P(Cases, ARepeatedCrossIsADiamond) {
    const auto diamond = [](int radius) {
        return drawn(TW_U8, 21, 21,
                     [=](int x, int y) { return std::abs(x - 10) + std::abs(y - 10) <= radius ? 255 : 0; });
    };
    ASSERT_EQ(std::ranges::count(diamond(5).samples, 255), 61);
    EXPECT_TRUE(
        same(run_here(Dilate{.size = 3, .shape = TW_CROSS, .iterations = 5}, diamond(0)), diamond(5)));
}

TEST_P(Cases, FlatTemplatesAndRegionsHaveFiniteScores) {
    for (const auto &[type, side] : {std::pair{TW_U8, 4}, {TW_U8, 16}, {TW_U16, 16}, {TW_F32, 16}}) {
        const Pixels noise = Random(6).image(type, 40, 40, 1);
        const auto flat = [&, type = type](int size, double value) {
            return drawn(type, size, size, [=](int, int) { return reference::nearest(type, value); });
        };
        const auto scores = [&](tw_method method, const Pixels &image, const Pixels &pattern) {
            return run_here(MatchTemplate{.pattern = Buffer(pattern).view, .method = method}, image).samples;
        };
        const Pixels textured = drawn(type, side, side, [&](int x, int y) { return noise(x, y); });
        EXPECT_THAT(scores(TW_CCOEFF_NORMED, noise, flat(side, 77.7)), testing::Each(0));
        EXPECT_THAT(scores(TW_CCOEFF_NORMED, flat(40, 77.7), textured), testing::Each(0));
        EXPECT_THAT(scores(TW_CCORR_NORMED, flat(40, 0), textured), testing::Each(0));
        EXPECT_THAT(scores(TW_SQDIFF_NORMED, noise, flat(side, 0)), testing::Each(1));
        EXPECT_THAT(scores(TW_CCOEFF_NORMED, noise, textured),
                    testing::Each(testing::AllOf(testing::Ge(-1), testing::Le(1))));
    }
}

TEST_P(Cases, SquaredDifferencesAreExact) {
    const Pixels image = drawn(TW_U8, 64, 64, [](int x, int y) { return x == 20 && y == 20 ? 244 : 245; });
    const Buffer pattern(drawn(TW_U8, 16, 16, [](int, int) { return 245; }));
    EXPECT_TRUE(same(run_here(MatchTemplate{.pattern = pattern.view, .method = TW_SQDIFF}, image),
                     drawn(TW_F32, 49, 49, [](int x, int y) {
                         return std::min(x, y) >= 5 && std::max(x, y) <= 20 ? 1 : 0;
                     })));
}

TEST_P(Cases, AForkedChildIsRightAndEnds) {
    const Pixels input = Random(5).image(TW_U8, 900, 700, 1);
    const Pixels expected = run_here(Gaussian{.size = 5}, input, 4);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        try {
            _exit(same(run_here(Gaussian{.size = 5}, input, 4), expected) ? 0 : 1);
        } catch (const Error &error) {
            _exit(GetParam() == TW_CUDA &&
                          std::string_view(error.what()).find("fork") != std::string_view::npos
                      ? 0
                      : 2);
        }
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

INSTANTIATE_TEST_SUITE_P(On, Cases, testing::ValuesIn(targets_of_route()), name_of_target);

} // namespace
} // namespace tilewright::test
