// The values and types of pixel arithmetic.
#include "tests/support/pipelines.h"

namespace tilewright::test {
namespace {

/// Runs `text` on every u8 value, and expects `formula` of it as `type`.
void expect(const std::string &text, tw_type type, const std::function<double(double)> &formula,
            double tolerance = 0, const How &how = {}) {
    const Pixels all = drawn(TW_U8, 256, 2, [](int x, int) { return x; });
    EXPECT_TRUE(
        same(run(text, all, how), drawn(type, 256, 2, [&](int x, int) { return formula(x); }), tolerance))
        << text;
}

TEST(Arithmetic, NeverWraps) {
    expect("input + input", TW_U16, [](double v) { return 2 * v; });
    expect("input - 10", TW_I16, [](double v) { return v - 10; });
    expect("-input", TW_I16, [](double v) { return -v; });
    expect("input * input * input", TW_I32, [](double v) { return v * v * v; });
    expect("i32(input * 100000 * 100000 / 30000)", TW_I32,
           [](double v) { return std::floor(v * 1e10 / 3e4); });
    expect("abs(input - 200)", TW_U8, [](double v) { return std::abs(v - 200); });
}

TEST(Arithmetic, KeepsTheTypeOfItsOperandsWhereThatHolds) {
    expect("255 - input", TW_U8, [](double v) { return 255 - v; });
    expect("(input + input + 1) / 2", TW_U8, [](double v) { return v; });
    expect("i16(input) / 2", TW_I16, [](double v) { return std::floor(v / 2); });
    expect("clamp(input * 3 - 40, 5, 250)", TW_U8,
           [](double v) { return std::clamp((v * 3) - 40, 5., 250.); });
}

TEST(Arithmetic, DividesIntegersDownwards) {
    expect("(input - 100) / 7", TW_I16, [](double v) { return std::floor((v - 100) / 7); });
    expect("input / -7", TW_I16, [](double v) { return std::floor(v / -7); });
    expect("200 / input", TW_U8, [](double v) { return v == 0 ? 0 : std::floor(200 / v); });
    expect("(input - 100) % 7", TW_U8, [](double v) { return std::fmod(v + 5, 7); });
    expect("input / 2.0", TW_F32, [](double v) { return v / 2; });
    expect("input * (1 / 4)", TW_F32, [](double v) { return v / 4; });
}

TEST(Casts, RoundAndSaturate) {
    expect("u8(2 * i16(input) - 100)", TW_U8, [](double v) { return std::clamp((2 * v) - 100, 0., 255.); });
    expect("u8(input / 2.0)", TW_U8, [](double v) { return std::nearbyint(v / 2); });
    expect("i16((input - 128) * 1e30)", TW_I16,
           [](double v) { return reference::nearest(TW_I16, (v - 128) * 1e30); });
    expect("i32((input - 128) * 1e30)", TW_I32,
           [](double v) { return reference::nearest(TW_I32, (v - 128) * 1e30); });
    expect("u8(sqrt(input - 100.0))", TW_U8,
           [](double v) { return v < 100 ? 0 : std::nearbyint(std::sqrt(v - 100)); });
    expect("input | u16", TW_U16, [](double v) { return v; });
}

TEST(Conditions, AreOneInArithmeticAnd255AsImages) {
    expect("input > 100", TW_U8, [](double v) { return v > 100 ? 255 : 0; });
    expect("(input >= 100.5) * 7", TW_U8, [](double v) { return v > 100 ? 7 : 0; });
    expect("input < 300 && !(input == 3 || input != input)", TW_U8,
           [](double v) { return v == 3 ? 0 : 255; });
    expect("mask = input > -1; mask | threshold(254)", TW_U8, [](double) { return 255; });
    expect("select(input % 2, input, -1)", TW_I16, [](double v) { return std::fmod(v, 2) != 0 ? v : -1; });
}

TEST(Functions, OfFloats) {
    expect("pow(input / 255.0, 2.2)", TW_F32, [](double v) { return std::pow(v / 255, 2.2); }, 1e-5);
    expect("exp(log(input + 1))", TW_F32, [](double v) { return v + 1; }, 1e-3);
    expect("floor(input / 4.0) + ceil(input / 4.0) + round(input / 4.0)", TW_F32,
           [](double v) { return std::floor(v / 4) + std::ceil(v / 4) + std::nearbyint(v / 4); });
}

TEST(Parameters, StayOpenInArithmeticAndInFields) {
    expect("u8($gain * input) | threshold(2 * $gain + 10)", TW_U8,
           [](double v) { return std::nearbyint(v * 1.5) > 13 ? 255 : 0; }, 0,
           {.settings = {{"gain", "1.5"}}});
}

TEST(Channels, ComeApartAndTogether) {
    const Pixels input = Random(12).image(TW_U8, 90, 7, 3);
    Pixels expected = input;
    for (const bool open : {false, true}) {
        input.each([&](int x, int y, int c) { expected(x, y, c) = input(x, y, 2 - c); });
        EXPECT_TRUE(same(run("merge(channel(input, 2), channel(input, 1), channel(input, 0))", input,
                             {.open_channels = open}),
                         expected));
        input.each(
            [&](int x, int y, int c) { expected(x, y, c) = input(x, y, 1) > 99 ? input(x, y, c) : 0; });
        EXPECT_TRUE(
            same(run("select(channel(input, 1) > 99, input, 0)", input, {.open_channels = open}), expected));
    }
}

TEST(FurtherInputs, MustAgreeInSizeAndChannels) {
    Random random(13);
    const Pixels colour = random.image(TW_U8, 70, 9, 3);
    const Pixels mask = random.image(TW_U16, 70, 9, 1);
    Pipeline pipeline({.text = "input + other"});
    const Executable &executable =
        pipeline.executable({{{main_input, {TW_U8, 0}}, {"other", {TW_U16, 0}}}, {}}, TW_CPU);
    Pixels sum(TW_I32, 70, 9, 3);
    sum.each([&](int x, int y, int c) { sum(x, y, c) = colour(x, y, c) + mask(x, y); });
    EXPECT_TRUE(same(run_all(executable, {colour, mask}, 1)[0], sum));
    EXPECT_THAT([&] { run_all(executable, {colour, Pixels(TW_U16, 70, 10, 1)}, 1); },
                fails_with<Error>("70x9", "70x10"));
    EXPECT_THAT([&] { run_all(executable, {colour, Pixels(TW_U16, 70, 9, 2)}, 1); },
                fails_with<Error>("3 channels", "of 2"));
}

} // namespace
} // namespace tilewright::test
