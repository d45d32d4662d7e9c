// Every operator against reference/, over random parameters, types, sizes, layouts and instruction sets.
#include "tests/support/pipelines.h"
#include "tests/support/tolerance.h"
#include "tests/support/typed.h"

namespace tilewright::test {
namespace {

template <typename Op>
class Operators : public testing::Test {
protected:
    void check(const Op &op, Format format, bool open, const std::vector<tw_target> &targets) {
        How how{.target = random_.pick(targets), .open_channels = random_.chance(0.3), .arrange = &random_};
        const std::string text = text_of(op, open ? &how : nullptr);
        for (int i = 0; i < 5; ++i) {
            const Pixels input = drawn_input(random_, op, format, i == 0);
            const Pixels expected = reference::run(op, input);
            how.threads = random_.between(1, 4);
            tw_spu_machine machine{.spes = std::array{8, 1, 6, 7, 8}[i]};
            how.machine = how.target == TW_SPU ? &machine : nullptr;
            ASSERT_TRUE(same(run(text, input, how), expected, tolerance_of(op, input.type, expected.type)))
                << text_of(op).substr(0, 200) << (open ? " left open" : "") << " on "
                << target_names[how.target];
        }
    }

    void check_random(int rounds, bool open, const std::vector<tw_target> &targets = instruction_sets()) {
        for (int i = 0; i < rounds && !HasFailure(); ++i) {
            Format format{random_.pick({TW_U8, TW_U8, TW_U16, TW_I16, TW_F32}),
                          random_.pick({1, 1, 2, 3, 4, 5})};
            // A template in the text has one channel.
            format.channels = std::is_same_v<Op, MatchTemplate> && !open ? 1 : format.channels;
            check(drawn_op<Op>(random_, format), format, open, targets);
        }
    }

private:
    Random random_{1};
};

TYPED_TEST_SUITE(Operators, EachOperator);

TYPED_TEST(Operators, EqualTheReference) {
    this->check_random(20, false);
}

TYPED_TEST(Operators, EqualTheReferenceWithEveryParameterOpen) {
    this->check_random(3, true);
}

TYPED_TEST(Operators, EqualTheReferenceOnCuda) {
    TW_SKIP_UNLESS_RUNNABLE(TW_CUDA);
    this->check_random(2, false, {TW_CUDA});
}

TYPED_TEST(Operators, EqualTheReferenceOnSpes) {
    this->check_random(is_sanitized ? 1 : 8, false, {TW_SPU});
    this->check_random(is_sanitized ? 0 : 1, true, {TW_SPU});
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

TEST(Forks, ThatRunOutLeaveCodeThatIsStillRight) {
    const Pixels input = Random(2).image(TW_U8, 70, 40, 1);
    for (const int size : {3, 4}) {
        const Pixels boxed = reference::run(Box{.size = size}, reference::run(Gaussian{.size = 3}, input));
        EXPECT_TRUE(same(run("gaussian($a) | box($b) | median($a)", input,
                             {.settings = {{"a", "3"}, {"b", std::to_string(size)}}}),
                         reference::run(Median{.size = 3}, boxed)));
    }
}

TEST(Median, OfBytesCountsPastSixteenBits) {
    const Pixels input = Random(2).image(TW_U8, 12, 9, 1);
    EXPECT_TRUE(same(run("median(257)", input), reference::run(Median{.size = 257}, input)));
}

} // namespace
} // namespace tilewright::test
