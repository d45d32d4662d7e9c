#include "compiler/schedule_file.h"
#include "schedules/gpu/planning.h"
#include "tests/spu/support.h"

namespace tilewright::test {
namespace {

using testing::HasSubstr;

/// A file of format 1. Every release must read it, so it never changes.
constexpr const char *first_format = R"json({
  "format": 1,
  "pipeline": "open(size=3)",
  "placements": {"erode_rows": "inlined", "erode": "fused", "dilate_rows": "whole"},
  "x86": {"stages": {"erode": {"lanes": 32, "rows": 2}}, "groups": {"output": {"tile_width": 256, "step_rows": 4}}},
  "cuda": {"stages": {"erode": {"columns": 4, "rows": 2, "unroll": 1}},
           "groups": {"output": {"columns": 64, "rows": 8, "threads": 128}}},
  "spu": {"skeleton": "farm(4, pipe(seq(erode), seq(dilate)))",
          "stages": {"erode": {"rows": 2}}, "groups": {"output": {"columns": 128, "rows": 16}}},
  "measured": {"on": ["anything", 1.5]}
})json";

TEST(ScheduleFiles, OfTheFirstFormatKeepTheirMeaning) {
    const ScheduleFile file = parse_schedule(to_json(parse_schedule(first_format, "a.json")), "b.json");
    const Schedule &schedule = file.for_pipeline("# Specks go.\r\nOpen( size = 3 )\n");
    EXPECT_EQ(schedule.placements, (Placements{{"erode_rows", Placement::inlined},
                                               {"erode", Placement::fused},
                                               {"dilate_rows", Placement::whole}}));
    EXPECT_EQ(schedule.x86.stages.at("erode").lanes, 32);
    EXPECT_EQ(schedule.x86.groups.at("output").step_rows, 4);
    EXPECT_EQ(schedule.gpu.groups.at("output").threads, 128);
    EXPECT_EQ(schedule.spu.groups.at("output").columns, 128);
    EXPECT_EQ(to_text(schedule.spu.skeleton), "farm(4, pipe(seq(erode), seq(dilate)))");
    EXPECT_EQ(file.measured, R"({"on":["anything",1.5]})");

    const Pixels input = Random(1).image(TW_U8, 301, 77, 1);
    Pipeline pipeline({.text = file.pipeline}, schedule);
    for (const tw_target target : {TW_CPU, TW_SPU}) {
        EXPECT_TRUE(
            same(run_all(pipeline.executable(ports_for(input), target), {input}, 1)[0], run("open", input)));
    }
    EXPECT_THAT(pipeline.explain(ports_for(input), TW_AVX2, 640, 480),
                HasSubstr("up to 256 columns of output, 4 rows a step"));
    EXPECT_THAT(pipeline.explain(ports_for(input), TW_CUDA, 640, 480), HasSubstr("64x8 points of output"));
    EXPECT_THAT(pipeline.explain(ports_for(input), TW_SPU, 640, 480),
                HasSubstr("erode (u8): local store of seq 1, register tile 16x2"));
}

TEST(ScheduleFiles, HoldEachSchedulersOwnChoices) {
    for (const char *text : {"gaussian(sigma=3) | canny(10, 20)", "median(7) | pyr_up", "box(31) | harris"}) {
        const auto variants = variants_of(text, {TW_U8, 3});
        const ScheduleFile file{{.x86 = x86::complete({}, make_plan(read_graph(variants[0])), TW_AVX512),
                                 .gpu = gpu::complete({}, gpu::make_plan(variants[0], {}))}};
        const ScheduleFile read = parse_schedule(to_json(file), text);
        EXPECT_EQ(to_json(read), to_json(file));
        EXPECT_NO_THROW(check_schedule(read.schedule, variants, {TW_AVX512, TW_CUDA}));
    }
}

TEST(ScheduleFiles, ThatAreWrongSayWhere) {
    for (const auto &[json, words] : std::vector<std::pair<std::string, std::string>>{
             {"", "not JSON"},
             {std::string(first_format, 90), "damaged"},
             {"\xff\xfe\x01", "not JSON"},
             {std::string(100000, '['), "nests"},
             {"[]", "the file is an array"},
             {"{}", "no format"},
             {R"({"format": "1"})", "format is \"1\""},
             {R"({"format": 2, "new": 0})", "format 2, and this Tilewright reads up to 1"},
             {R"({"format": 1, "sup": {}})", "no field sup"},
             {R"({"format": 1, "x86": {"skeleton": ""}})", "no field x86.skeleton"},
             {R"({"format": 1, "spu": {"skeleton": 3}})", "spu.skeleton is 3; it must be a string"},
             {R"({"format": 1, "spu": {"skeleton": "farm(2"}})", "the skeleton needs"},
             {R"({"format": 1, "placements": {"a": "root"}})", "one of inlined, fused, whole"},
             {R"({"format": 1, "x86": {"stages": {"a": {"lanes": 24, "rows": 1}}}})",
              "x86.stages.a.lanes is 24"},
             {R"({"format": 1, "x86": {"stages": {"a": {"lanes": 4294967304, "rows": 1}}}})", "one of 4, 8"},
             {R"({"format": 1, "cuda": {"stages": {"a": {"columns": 1, "rows": 1}}}})", "has no unroll"},
             {R"({"format": 1, "spu": {"groups": {"a": {"columns": -1, "rows": 1}}}})", "from 1 to 4096"},
             {R"({"format": 1, "measured": 4})", "measured is 4"}}) {
        EXPECT_THAT([&json = json] { parse_schedule(json, "mine.json"); },
                    fails_with<UsageError>("mine.json: ", words));
    }
}

TEST(ScheduleFiles, AreForOnePipelineAndItsTargets) {
    EXPECT_THAT([] { std::ignore = parse_schedule(first_format, "a").for_pipeline("open(size=5)"); },
                fails_with<UsageError>("another pipeline", "open(size=3)"));
    const Schedule schedule =
        parse_schedule(R"({"format": 1, "placements": {"erode": "whole"}, "spu": {}})", "a").schedule;
    const auto opening = variants_of("open", {TW_U8, 1});
    EXPECT_THAT([&] { compile_executable(opening, TW_CPU, schedule); },
                fails_with<UsageError>("is for spu", "nothing for x86"));
    EXPECT_THAT([&] { for_spes(variants_of("median", {TW_U8, 1}), schedule); },
                fails_with<UsageError>("stage erode", "does not have"));
    // In a library for both, x86 keeps its own plan.
    const std::vector<Planned> planned = plan_variants(opening, {TW_AVX2, TW_SPU}, schedule);
    EXPECT_EQ(planned[0].plan.groups.size(), 1);
    EXPECT_EQ(planned[1].plan.groups.size(), 2);
}

} // namespace
} // namespace tilewright::test
