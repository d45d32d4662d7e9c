// The command line, as a user types it.
#include "pictures/picture.h"
#include "tests/support/pipelines.h"
#include "tests/support/shell.h"

namespace tilewright::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

class Cli : public InFolder {
protected:
    [[nodiscard]] Pixels picture(const std::string &name) const {
        return Pixels(read_picture(folder / name).view);
    }

    Pixels coffee_ = picture("coffee.png");
    Pixels gray_ = reference::run(Gray{}, coffee_);
};

TEST_F(Cli, RunsTheFirstCommandOfTheReadme) {
    succeed("tilewright run 'gray | gaussian(size=5) | canny(low=50, high=150)' coffee.png -o edges.png");
    EXPECT_TRUE(same(picture("edges.png"), reference::run(Canny{.low = 50, .high = 150},
                                                          reference::run(Gaussian{.size = 5}, gray_))));
}

TEST_F(Cli, NeedsNoCompilerOrLinker) {
    succeed(
        "program=$(command -v tilewright); PATH= $program run gray coffee.png -o gray.png --target BASELINE");
    EXPECT_TRUE(same(picture("gray.png"), gray_));
}

TEST_F(Cli, ReadsPipelineFilesAsEditorsSaveThem) {
    write("windows.TW", "\xEF\xBB\xBF# Luma\r\n\r\ngray\r\n");
    write("wide.tw", std::string("\xFF\xFEg\0r\0a\0y\0\r\0\n\0", 14));
    for (const std::string file : {"windows.TW", "wide.tw"}) {
        succeed("tilewright run " + file + " coffee.png -o gray.png");
        EXPECT_TRUE(same(picture("gray.png"), gray_)) << file;
    }
    write("bad.tw", "a = gray\nb | gray\n");
    expect_failure("tilewright run bad.tw coffee.png -o x.png", 2, {"bad.tw, line 2, column 1"});
    expect_failure("tilewright run absent.tw coffee.png -o x.png", 1, {"absent.tw", "No such file"});
}

TEST_F(Cli, BindsInputsOutputsAndParameters) {
    succeed("tilewright run gray coffee.png -o gray.png");
    succeed("tilewright run 'slope = other | sobel(dx=1, border=$edge); threshold($level)' coffee.png -o "
            "mask.png "
            "--in Other=gray.png --out slope=slope.tif --set edge=wrap --set level=99.5");
    EXPECT_TRUE(same(picture("mask.png"), reference::run(Threshold{.value = 99.5}, coffee_)));
    EXPECT_TRUE(same(picture("slope.tif"), reference::run(Sobel{.dx = 1, .border = TW_WRAP}, gray_)));
}

TEST_F(Cli, CompilesOnceAndMendsADamagedCache) {
    const std::string command = "tilewright run 'gray | threshold($t)' coffee.png -o out.png --set t=";
    succeed(command + "10");
    const fs::path entry = *fs::directory_iterator(folder / ".cache");
    const auto written = fs::last_write_time(entry);
    succeed(command + "100");
    EXPECT_EQ(succeed("ls .cache | wc -l"), "1\n");
    EXPECT_EQ(fs::last_write_time(entry), written);
    fs::resize_file(entry, fs::file_size(entry) / 2);
    succeed(command + "50; TILEWRIGHT_CACHE=coffee.png/cache " + command + "50");
    EXPECT_TRUE(same(picture("out.png"), reference::run(Threshold{.value = 50}, gray_)));
}

TEST_F(Cli, RunsABatchPastABadFile) {
    succeed("tilewright run 'gray | u16' coffee.png -o deep.tif; tilewright run gray coffee.png -o "
            "coffee.jpg; echo no > text.png");
    const Outcome outcome = shell("tilewright run gray coffee.png text.png deep.tif coffee.jpg -o out");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("100%"), HasSubstr("1 of 4 inputs failed"), HasSubstr("text.png")));
    EXPECT_EQ(succeed("LC_ALL=C ls -A out"), "coffee.jpg.png\ncoffee.png.png\ndeep.tif\n");
    EXPECT_TRUE(same(picture("out/coffee.png.png"), gray_));
}

TEST_F(Cli, NeverLetsABatchReplaceItsInputs) {
    succeed("mkdir other; cp coffee.png second.png; cp coffee.png other");
    expect_failure("tilewright run gray coffee.png second.png -o .", 1, {"would replace an input"});
    expect_failure("tilewright run gray coffee.png other/coffee.png -o out", 2,
                   {"two inputs are named coffee.png"});
    expect_failure("tilewright run gray coffee.png second.png -o out.png", 2, {"must be a folder"});
    EXPECT_TRUE(same(picture("coffee.png"), coffee_));
}

TEST_F(Cli, KeepsAnExistingOutputWhenItFails) {
    write("out.png", "precious");
    succeed("head -c 100000 coffee.png > cut.png; echo no > text.png; : > empty.png; mkdir folder.png");
    expect_failure("tilewright run gray absent.png -o out.png", 1, {"absent.png", "No such file"});
    expect_failure("tilewright run gray cut.png -o out.png", 1, {"cut.png", "damaged or cut short"});
    expect_failure("tilewright run gray text.png -o out.png", 1, {"text.png", "not a picture"});
    expect_failure("tilewright run gray empty.png -o out.png", 1, {"empty.png", "not a picture"});
    expect_failure("tilewright run gray folder.png -o out.png", 1, {"folder.png", "Is a directory"});
    expect_failure("tilewright run 'sobel(dx=1)' coffee.png -o out.png", 2, {"i16", "TIFF (.tif)"});
    expect_failure("tilewright run 'a = gray; a' coffee.png -o out.png --out a=absent/a.png", 1,
                   {"absent/a.png"});
    expect_failure("trap '' XFSZ; ulimit -f 20; tilewright run gray coffee.png -o out.png", 1,
                   {"cannot write out.png"});
    EXPECT_EQ(read("out.png"), "precious");
    EXPECT_EQ(succeed("ls -A | grep -c tilewright- || true"), "0\n");
}

TEST_F(Cli, ExitsWithTwoForAWrongCall) {
    expect_failure("tilewright", 2, {"subcommand"});
    expect_failure("tilewright run gray coffee.png", 2, {"--output"});
    expect_failure("tilewright run grey coffee.png -o x.png", 2, {"did you mean gray?"});
    expect_failure("tilewright run gray coffee.png -o x.gif", 2, {".png .tif"});
    expect_failure("tilewright run gray coffee.png -o x.png --target sse", 2, {"avx2"});
    expect_failure("tilewright run 'gaussian($n)' coffee.png -o x.png", 2, {"--set n=VALUE"});
    expect_failure("tilewright run 'gaussian($n)' coffee.png -o x.png --set n=five", 2, {"five", "a number"});
    expect_failure("tilewright run 'gaussian($n)' coffee.png -o x.png --set n=4", 2, {"size is 4", "odd"});
    expect_failure("tilewright run 'gaussian($size)' coffee.png -o x.png --set sise=3", 2,
                   {"did you mean size?"});
    expect_failure("tilewright run 'a = gray' coffee.png -o x.png --out a=./x.png", 2, {"two outputs"});
    expect_failure("tilewright compile gray --name 9a --type u8 -o lib", 2, {"9a", "C function"});
    expect_failure("tilewright compile gray --name exp --type u8 -o lib", 2, {"exp is taken"});
    EXPECT_FALSE(fs::exists(folder / "x.png") || fs::exists(folder / "lib"));
}

TEST_F(Cli, Explains) {
    EXPECT_THAT(
        succeed("tilewright explain 'gaussian(size=5) | canny(50, 150) | sobel(dx=1)' --size 640x480"),
        AllOf(HasSubstr("output: i16 with 1 channel; exact"), HasSubstr("1. fused group"),
              HasSubstr("2. irregular stage canny_hysteresis"), HasSubstr("3. fused group"),
              HasSubstr("in parallel, for each tile"), HasSubstr("canny_planes: 75.0 KiB")));
    EXPECT_THAT(succeed("tilewright explain 'u8(input * 0.3)' --target x86"),
                HasSubstr("rounded from floats"));
    EXPECT_THAT(succeed("tilewright explain 'gaussian(sigma=$s)' --target avx512"), HasSubstr("; exact"));
}

TEST_F(Cli, ListsTheOperators) {
    const std::string list = succeed("tilewright ops");
    EXPECT_THAT(list, HasSubstr("canny(low, high, aperture=3, l2=false)"));
    EXPECT_EQ(list, read(TILEWRIGHT_SOURCE_DIR "/docs/operators.md"))
        << "Run: ./dev run ops > docs/operators.md";
}

TEST_F(Cli, FindsATemplateAndCorners) {
    const Buffer patch(drawn(TW_U8, 30, 20, [&](int x, int y) { return gray_(x + 400, y + 60); }));
    write_picture(patch.view, "patch.png", folder / "patch.png");
    EXPECT_THAT(succeed("tilewright run 'gray | match_template(template=patch)' coffee.png --in "
                        "patch=patch.png -o scores.tif\n"
                        "tilewright matches scores.tif"),
                testing::MatchesRegex("x,y,score\n(399.9|400)[.0-9]*,(59.9|60)[.0-9]*,(1|0.99999[0-9]*)\n"));
    EXPECT_EQ(succeed("tilewright run 'gray | harris' coffee.png -o response.tif; tilewright corners "
                      "response.tif --count 7 | wc -l"),
              "8\n");
    expect_failure("tilewright corners coffee.png", 2, {"u8 with 3 channels", "f32"});
}

} // namespace
} // namespace tilewright::test
