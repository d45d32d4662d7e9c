// The forms of pipeline text, its errors and its limits.
#include "compiler/text/elaborate.h"
#include "tests/support/pipelines.h"

namespace tilewright::test {
namespace {

Algorithm elaborate(const std::string &text) {
    Forks none;
    return text::elaborate(text::parse({.text = text}), {{{main_input, {TW_U8, 3}}}, {}}, none);
}

template <typename... Words>
void expect_error(const std::string &text, Words... words) {
    EXPECT_THAT([&] { elaborate(text); }, fails_with<UsageError>(words...)) << text.substr(0, 80);
}

std::string repeated(const std::string &part, std::size_t count) {
    std::string text;
    while (count-- > 0) {
        text += part;
    }
    return text;
}

TEST(Text, MayBeWrittenInManyWays) {
    const Pixels input = Random(14).image(TW_U8, 40, 30, 3);
    const Pixels expected =
        reference::run(Gaussian{.size = 5, .border = TW_WRAP}, reference::run(Gray{}, input));
    for (const char *text :
         {"gray | gaussian(size=5, border=wrap)", "input|gray()|gaussian(5,0,wrap,)",
          "gaussian(gray(input), 5, border='wrap')", "GRAY | Gaussian(Size = 5, Border = \"WRAP\")",
          "\xEF\xBB\xBF# Blur.\r\n\r\ng = gray  # luma\r\n\r\ng | gaussian(size=5, border=wrap)\r\n\r\n",
          "gray\n\n  | gaussian(\n\tsize=5,\n\tborder=wrap\n)", "gray |\n gaussian(size=5.0, border=wrap);",
          "n = 2 + 3; a = gray; a = a | gaussian(n, border=wrap)",
          "g = gray\rg\xC2\xA0| gaussian(5, border=wrap)"}) {
        EXPECT_TRUE(same(run(text, input), expected)) << text;
    }
}

TEST(Text, TakesKernelsInManyWays) {
    Random random(14);
    const Pixels input = random.image(TW_U8, 40, 30, 1);
    const tw_view kernel = random.keep(drawn(TW_F32, 3, 1, [](int x, int) { return x == 1 ? 0.5 : 0.25; }));
    for (const char *text : {"convolve([[0.25, 0.5, 0.25]])", "convolve(kernel=[1, 2, 1] / 4)",
                             "convolve(input, [1/2, 1, 1/2] * 0.5)"}) {
        EXPECT_TRUE(same(run(text, input), reference::run(Convolve{.kernel = kernel}, input))) << text;
    }
}

TEST(TextErrors, GiveLineColumnAndASuggestion) {
    expect_error("gray | gausian(size=5)", "line 1, column 8", "did you mean gaussian?",
                 "\n  gray | gausian(size=5)\n         ^");
    expect_error("a = gray\r\n\r\na | gaussian(sise=5)", "line 3, column 14", "did you mean size?");
    expect_error("blurred = gaussian(5)\ninput - blured", "line 2, column 9", "did you mean blurred?");
    expect_error("gaussian(5, border=mirror)", "column 20", "one of reflect101, replicate");
    expect_error("gaussian(5, border=1)", "border cannot be 1");
    expect_error("gaussian(size=4)", "column 15", "size is 4", "odd number");
    expect_error("gaussian", "size and sigma are both 0");
    expect_error("gaussian(size=5, size=3)", "given twice");
    expect_error("gaussian(size=input)", "is an image");
    expect_error("pyr_up(1)", "takes none");
    expect_error("canny(low=50)", "canny needs high");
    expect_error("canny(low=, high=3)", "single quotes");
    expect_error("sobel(dx=3)", "order 3 needs a size above it, not 3");
    expect_error("sobel(dx=1, size=7) | gaussian(5)", "column 23", "is i32", "cast it");
    expect_error("gaussian(size=5", "column 16", "missing )");
    expect_error("gray gaussian(5)", "column 6", "join stages with |");
    expect_error("gray\ngaussian(5)", "line 1", "nothing uses this line");
    expect_error("gray | gaussian(5) > 3", "parentheses");
    expect_error("1 < input < 3", "&&");
    expect_error("input ^ 2", "pow(a, b)");
    expect_error("min(input)", "takes 2 values, not 1");
    expect_error("channel(input, 3)", "no channel 3", "has 3");
    expect_error("convolve([[1, 2], [3]])", "column 19", "as long as the first");
    expect_error("convolve([1, $w])", "fixed numbers", "--in");
    expect_error("convolve(kernel=3)", "must be an image");
    expect_error("convolve([1e9])", "less than 4194304");
    expect_error("match_template([1, 2])", "template has 1 channels, but the image has 3");
    expect_error("erode(size=9999, iterations=9)", "89983 pixels wide");
    expect_error("3 + 4", "is a number");
    expect_error("input * 100000000", "may not fit 32 bits");
    expect_error("input * 10000000000 * 10000000000", "64 bits do not hold");
    expect_error(" # nothing\n", "empty");
}

TEST(TextLimits, AreRefusedWithTheLimit) {
    expect_error(repeated(" ", text::max_bytes) + "gray", "limit of 1048576 bytes");
    expect_error(repeated("(", 100000) + "input", "limit of 64");
    expect_error(repeated("-", 100000) + "input", "limit of 64");
    expect_error("input" + repeated(" + 1", 100000), "limit of 1000 operations");
    expect_error("input" + repeated(" | gray", 101), "limit of 100 operators");
    expect_error(repeated("a", 49), "shorten it to 48");
}

TEST(TextLimits, CanBeReached) {
    const Pixels input = Random(15).image(TW_U8, 20, 20, 1);
    EXPECT_TRUE(same(run(repeated("u8(", 64) + "input" + repeated(" * 1.0)", 64), input), input));
    EXPECT_TRUE(same(run("u8(input" + repeated(" + input - input", 498) + ")", input), input));
    EXPECT_TRUE(same(run("a = input\n" + repeated("a = (a + a) / 2\n", 300), input), input));
    Pixels expected = input;
    for (int i = 0; i < text::max_operator_calls; ++i) {
        expected = reference::run(Gaussian{.size = 3}, expected);
    }
    EXPECT_TRUE(same(run("input" + repeated(" | gaussian(3)", text::max_operator_calls), input), expected));
}

TEST(Text, OfRandomWordsIsAcceptedOrRefusedButNeverCrashes) {
    const std::vector<std::string> words{
        "input", "input",   "gray",   "gaussian(3)", "sobel(", "dx=1", "a",    "a =",  "$p",
        "(",     ")",       "|",      "|",           "+",      "-",    "*",    "/",    ">",
        "&&",    "!",       ",",      "\n",          "1",      "0",    "0.5",  "1e99", "u8(",
        "abs(",  "select(", "merge(", "channel(",    "[",      "]",    "\xFF", "'"};
    Random random(16);
    int accepted = 0;
    for (int i = 0; i < 20000; ++i) {
        std::string text;
        for (int length = random.between(1, 7); length > 0; --length) {
            text += random.pick(words) + " ";
        }
        try {
            elaborate(text);
            ++accepted;
        } catch (const UsageError &error) {
            ASSERT_THAT(error.what(), testing::HasSubstr(", column ")) << text;
        }
    }
    EXPECT_GT(accepted, 100);
}

} // namespace
} // namespace tilewright::test
