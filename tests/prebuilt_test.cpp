// libtilewright.a against reference/, and as an installed package.
#include "tests/support/library.h"
#include "tests/support/shell.h"
#include "tests/support/tolerance.h"
#include "tests/support/typed.h"

namespace tilewright::test {
namespace {

template <typename Op>
class Prebuilt : public testing::Test {};

TYPED_TEST_SUITE(Prebuilt, EachOperator);

TYPED_TEST(Prebuilt, EqualsTheReference) {
    Random random(20);
    for (int round = 0; round < 300; ++round) {
        const Format format{random.pick({TW_U8, TW_U8, TW_U16, TW_F32}), random.pick({1, 1, 2, 3, 4, 5})};
        const auto op = drawn_op<TypeParam>(random, format);
        const Pixels input = drawn_input(random, op, format, round % 20 == 0);
        const Pixels expected = reference::run(op, input);
        for (const tw_target target : instruction_sets()) {
            const How how{.target = target, .threads = random.between(1, 4), .arrange = &random};
            ASSERT_TRUE(
                same(run_in_library(op, input, how), expected, tolerance_of(op, input.type, expected.type)))
                << text_of(op).substr(0, 200) << " on " << target_names[target];
        }
    }
}

TEST(PrebuiltErrors, NameTheOperatorAndTheCause) {
    Random random(21);
    const Pixels input(TW_U8, 8, 8, 3);
    const auto expect = [&](const auto &op, const Pixels &pixels, const auto &...words) {
        EXPECT_THAT([&] { run_in_library(op, pixels); }, fails_with<Error>(words...));
    };
    expect(Median{.size = 4}, input, "tw_median", "size is 4");
    expect(Erode{.size = 0}, input, "tw_erode", "size is 0");
    expect(Gaussian{.sigma = NAN}, input, "sigma is nan");
    expect(Box{}, Pixels(TW_F64, 8, 8, 1), "input is f64");
    expect(Convolve{}, input, "kernel is unknown", "f32");
    expect(Convolve{.kernel = random.keep(drawn(TW_F32, 3, 3, [](int, int) { return NAN; }))}, input,
           "must be finite");
    expect(MatchTemplate{.pattern = random.keep(Pixels(TW_U8, 9, 2, 3))}, input, "9x2", "does not fit",
           "8x8");
    expect(MatchTemplate{.pattern = random.keep(Pixels(TW_U8, 2, 2, 1))}, input, "template has 1 channels",
           "has 3");
}

TEST(PrebuiltWindows, CoverTheKernel) {
    tw_view input = tw_image(nullptr, TW_U8, 500, 400, 1);
    tw_view output = tw_image(nullptr, TW_U8, 20, 10, 1);
    output.x = output.y = 100;
    ASSERT_EQ(window(Box{.size = 31}, input, output), TW_OK);
    EXPECT_THAT((std::array{input.x, input.y, input.width, input.height}),
                testing::ElementsAre(85, 85, 50, 40));
}

TEST(Matches, LieBetweenPixelsAndKeepTheirDistance) {
    const auto blobs = [](double x, double y) {
        return std::exp(-std::pow(std::hypot(x - 30.3, y - 20.6), 2) / 30) +
               (0.8 * std::exp(-std::pow(std::hypot(x - 70, y - 45), 2) / 30));
    };
    Random random(22);
    const tw_view pattern =
        random.keep(drawn(TW_F32, 15, 15, [&](int x, int y) { return blobs(x + 23.3, y + 13.6); }));
    const Pixels image = drawn(TW_F32, 100, 70, blobs);
    for (const tw_method method : {TW_SQDIFF, TW_CCORR}) {
        const tw_view scores =
            random.keep(run_in_library(MatchTemplate{.pattern = pattern, .method = method}, image));
        std::array<tw_peak, 2> best{};
        int count = 0;
        ASSERT_EQ(tw_best_matches(nullptr, &scores, method, 10, best.data(), 2, &count), TW_OK);
        ASSERT_EQ(count, 2);
        using testing::DoubleNear;
        EXPECT_THAT((std::array{best[0].x, best[0].y, best[1].x, best[1].y}),
                    testing::ElementsAre(DoubleNear(23.3, 0.05), DoubleNear(13.6, 0.05), DoubleNear(63, 0.05),
                                         DoubleNear(38, 0.05)));
    }
}

using Installed = InFolder;

TEST_F(Installed, ServesAnOutsideProject) {
    succeed("cpack --config " TILEWRIGHT_BINARY_DIR "/CPackConfig.cmake -B packed\n"
            "mkdir moved; tar xf packed/tilewright-*.tar.gz -C moved --strip-components=1; rm -r packed\n"
            "cmake -S " TILEWRIGHT_SOURCE_DIR "/tests/outside -B build -DCMAKE_PREFIX_PATH=$PWD/moved\n"
            "cmake --build build -j2; ctest --test-dir build --no-tests=error\n"
            "moved/bin/tilewright run gray coffee.png -o gray.png; moved/bin/tilewright avs --help");
    EXPECT_THAT(succeed("ldd moved/bin/tilewright"), testing::ContainsRegex("moved/.*libHalide"));
    EXPECT_LT(std::filesystem::file_size(folder / "moved/lib/libtilewright.a"), 40000000);
    const std::string symbols = succeed("nm build/one_operator");
    EXPECT_THAT(symbols, testing::HasSubstr("tw_threshold"));
    EXPECT_THAT(symbols, testing::Not(testing::ContainsRegex("tw_gaussian|tw_median|hysteresis|correlate")));

    succeed("tilewright compile 'box(3)' --name first --type u8 -o .; tilewright compile 'median(3)' --name "
            "second --type u8 -o .\n"
            "cc -std=c99 -pedantic -Wall -Wextra -Werror -I. -Imoved/include " TILEWRIGHT_SOURCE_DIR
            "/tests/outside/three_libraries.c "
            "libfirst.a libsecond.a moved/lib/libtilewright.a -lpthread -lm -ldl; ./a.out");
}

} // namespace
} // namespace tilewright::test
