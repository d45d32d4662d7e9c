// `tilewright tune`, as a user types it. No test depends on which schedule is quicker on the clock.
#include "compiler/schedule_file.h"
#include "tests/support/pixels.h"
#include "tests/support/shell.h"

#include <nlohmann/json.hpp>

namespace tilewright::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Tune : public InFolder {
protected:
    [[nodiscard]] nlohmann::json measured(const std::string &file) const {
        return nlohmann::json::parse(read_schedule(folder / file).measured);
    }
    [[nodiscard]] bool has(const std::string &file) const { return std::filesystem::exists(folder / file); }
};

TEST_F(Tune, WritesAScheduleThatRunAndCompileTake) {
    write("soft.tw", "gaussian(size=$size) | erode");
    EXPECT_THAT(succeed("tilewright tune soft.tw --input coffee.png --set size=5 --size 300x200 --budget 12 "
                        "-o soft.json"),
                AllOf(HasSubstr("by default"), HasSubstr("soft.json.svg")));
    EXPECT_GT(measured("soft.json")["candidates"], 1);
    EXPECT_EQ(measured("soft.json")["call"]["inputs"][0]["width"], 300);
    EXPECT_THAT(read("soft.json.svg"), HasSubstr("<circle"));
    EXPECT_FALSE(has("soft.json.journal"));
    succeed("for schedule in '' '--schedule soft.json'; do\n"
            "  tilewright run soft.tw coffee.png --set size=5 -o \"a$schedule.png\" $schedule\n"
            "done; cmp a.png 'a--schedule soft.json.png'");
    expect_failure("tilewright run erode coffee.png -o a.png --schedule soft.json", 2, {"another pipeline"});
    expect_failure(
        "tilewright run soft.tw coffee.png --set size=5 -o a.png --schedule soft.json --target spu", 2,
        {"is for x86"});
}

TEST_F(Tune, SurvivesAnInterruptAndGoesOn) {
    const std::string command =
        "tilewright tune 'box(7) | open' --input coffee.png --size 200x100 -o open.json";
    succeed("set -m; " + command +
            " --budget 500 & until [ -e open.json.journal ]; do sleep 0.1; done; kill -INT $!; wait $!");
    const int before = measured("open.json")["candidates"];
    EXPECT_TRUE(has("open.json.journal"));
    expect_failure(command + " --threads 3", 2, {"open.json.journal", "another pipeline, input or target"});
    const Outcome resumed = shell(command + " --budget 1");
    EXPECT_EQ(resumed.status, 0);
    EXPECT_THAT(resumed.err, HasSubstr("Going on after"));
    EXPECT_GE(measured("open.json")["candidates"], before);
    EXPECT_FALSE(has("open.json.journal"));
}

TEST_F(Tune, TakesAGenerator) {
    const std::string command =
        "tilewright tune " TILEWRIGHT_BINARY_DIR "/examples/generators.so --input coffee.png -o g.json";
    expect_failure(command, 2, {"camera, interpolate", "--generator"});
    expect_failure(command + " --generator camera --set gama=2", 2, {"no input named gama"});
    succeed(command + " --generator unsharp --size 200x150 --budget 4");
    EXPECT_EQ(read_schedule(folder / "g.json").pipeline, "unsharp");
    EXPECT_EQ(measured("g.json")["call"]["outputs"][0]["height"], 150);
}

TEST_F(Tune, CountsSimulatedCyclesOnSpes) {
    EXPECT_THAT(succeed("tilewright tune open --input coffee.png --channels 1 --size 256x64 --target spu "
                        "--spes 2 --budget 8 -o s.json"),
                HasSubstr("simulated cycles"));
    succeed("tilewright run open coffee.png -o a.png; tilewright run open coffee.png -o b.png --target spu "
            "--spes 2 --schedule s.json; cmp a.png b.png");
    const auto cycles = [&](const char *which) {
        return std::stod(measured("s.json")[which].get<std::string>());
    };
    EXPECT_LE(cycles("tuned"), cycles("default"));
}

TEST_F(Tune, SearchesOnCuda) {
    if (shell("tilewright run input coffee.png -o a.png --target cuda").status != 0) {
        GTEST_SKIP() << "no GPU";
    }
    succeed("tilewright tune 'threshold(100)' --input coffee.png --size 160x120 --target cuda --budget 15 -o "
            "c.json");
    EXPECT_EQ(read_schedule(folder / "c.json").schedule.back_ends, std::set{TW_CUDA});
    EXPECT_EQ(measured("c.json")["call"]["target"], "cuda");
}

TEST_F(Tune, GoesThroughABundle) {
    succeed("tilewright tune 'erode(5)' --input coffee.png --size 200x100 --target baseline --budget 6 "
            "--bundle here; mv here there");
    EXPECT_THAT(succeed("ldd there/time"), testing::Not(testing::ContainsRegex("stdc|Halide|fmt|glib")));
    expect_failure("tilewright tune --results there -o e.json", 1, {"no results.json", "`time`"});
    EXPECT_THAT(succeed("head -c 100 coffee.png > there/candidate_1.o; env -i there/time"),
                HasSubstr("dropped 1"));
    succeed("tilewright tune --results there -o e.json; tilewright run 'erode(5)' coffee.png -o a.png "
            "--schedule e.json");
    EXPECT_EQ(measured("e.json")["call"]["target"], "baseline");
    expect_failure("sed -i 's/\"bundle\":[0-9]*/\"bundle\":1/' there/results.json; tilewright tune --results "
                   "there -o e.json",
                   1, {"another bundle"});
}

TEST_F(Tune, RefusesBeforeItSearchesAndReplacesNothingElse) {
    write("notes.json", "{\"keep\": 1}");
    expect_failure("tilewright tune erode --input coffee.png -o notes.json", 2, {"would replace notes.json"});
    expect_failure("tilewright tune erode --input coffee.png --bundle .", 2, {"holds other files"});
    expect_failure("tilewright tune erode --input coffee.png -o missing/e.json", 1, {"missing/e.json"});
    expect_failure("tilewright tune erode --input absent.png -o e.json", 1, {"absent.png"});
    expect_failure("tilewright tune 'erode($n)' --input coffee.png -o e.json", 2, {"--set n="});
    expect_failure("tilewright tune erode -o e.json", 2, {"--input"});
    write("e.json.journal", "{");
    expect_failure("tilewright tune erode --input coffee.png -o e.json", 2, {"damaged"});
    EXPECT_EQ(read("notes.json"), "{\"keep\": 1}");
    EXPECT_FALSE(has("e.json"));
}

} // namespace
} // namespace tilewright::test
