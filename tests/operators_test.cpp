// Every operator against reference/, over random parameters, types, sizes, layouts and instruction sets.
#include "tests/support/draws.h"
#include "tests/support/pipelines.h"
#include "tests/support/typed.h"

namespace tilewright::test {
namespace {

template <typename Op>
class Operators : public testing::Test {
protected:
    void check(const Op &op, tw_type type, int channels, bool open) {
        How how{.target = random_.pick(instruction_sets()),
                .open_channels = open && random_.chance(0.5),
                .arrange = &random_};
        const std::string text = text_of(op, open ? &how.settings : nullptr);
        for (int i = 0; i < 6; ++i) {
            Pixels input = random_.image(type, random_.side(300), random_.side(70), channels);
            // On whole numbers, float arithmetic is exact wherever the result is an integer.
            if (std::is_same_v<Op, Canny>) {
                std::ranges::for_each(input.samples, [](double &sample) { sample = std::round(sample); });
            }
            how.threads = random_.between(1, 4);
            Pixels expected = reference::run(op, input);
            const Pixels actual = run(text, input, how);
            if (open && expected.type == TW_I16 && actual.type == TW_I32) {
                expected.type = TW_I32;
            }
            ASSERT_TRUE(
                same(actual, expected, expected.is_float() ? Op::info.float_tolerance * full_scale(op) : 0))
                << text_of(op) << (open ? " left open" : "") << " on " << target_names[how.target];
        }
    }

    void check_random(int rounds, bool open) {
        for (int i = 0; i < rounds && !HasFailure(); ++i) {
            const tw_type type = random_.pick({TW_U8, TW_U8, TW_U16, TW_I16, TW_F32});
            Op op = drawn_op<Op>(random_, type);
            if constexpr (std::is_same_v<Op, Canny>) {
                // Squares of these gradients no longer fit an f32 exactly.
                op.l2 = op.l2 && (type != TW_F32 || op.aperture == 3);
            }
            check(op, type, random_.pick({1, 1, 2, 3, 4, 5}), open);
        }
    }

private:
    static double full_scale(const Op &op) {
        if constexpr (std::is_same_v<Op, Sobel>) {
            return 255 * std::pow(4, std::max(op.size - 1, 2));
        }
        return 255;
    }

    Random random_{1};
};

TYPED_TEST_SUITE(Operators, EachOperator);

TYPED_TEST(Operators, EqualTheReference) {
    this->check_random(40, false);
}

TYPED_TEST(Operators, EqualTheReferenceWithEveryParameterOpen) {
    this->check_random(16, true);
}

TEST(Canny, TakesThresholdsBeyondAnyInteger) {
    EXPECT_THAT(run("canny(low=0, high=1e12)", Random(2).image(TW_U8, 50, 40, 1)).samples, testing::Each(0));
}

TEST(Sobel, WidensPastI32ToF32) {
    const Pixels input = Random(2).image(TW_U8, 50, 40, 1);
    const Sobel op{.dx = 1, .size = 31};
    EXPECT_TRUE(
        same(run(text_of(op), input), reference::run(op, input), Sobel::info.float_tolerance * 255 * 0x1p58));
}

TEST(Sobel, RefusesAnOpenSizeThatCouldOverflow) {
    const Pixels input(TW_U8, 8, 8, 1);
    EXPECT_THAT([&] { run("sobel(dx=1, size=$n)", input, {.settings = {{"n", "15"}}}); },
                fails_with<Error>("size is 15", "up to 11"));
}

} // namespace
} // namespace tilewright::test
