// What a call accepts and refuses, and how it uses memory and processors.
#include "runtime/cpu.h"
#include "tests/support/pipelines.h"
#include "tests/support/shell.h"

#include <thread>

namespace tilewright::test {
namespace {

class Calls : public testing::Test {
protected:
    const Executable &blur() { return pipeline_.executable(ports_for(pixels_), TW_CPU); }

    /// Expects a refusal with `words`, and the output as it was.
    template <typename... Words>
    void expect_refusal(const std::function<void(tw_view &, tw_view &, tw_context &)> &spoil,
                        Words... words) {
        const Buffer output(pixels_);
        std::vector views{input_.view, output.view};
        tw_context context{};
        spoil(views[0], views[1], context);
        EXPECT_THAT([&] { blur().run(views, {}, context); }, fails_with<Error>(words...));
        EXPECT_TRUE(same(output.image(), pixels_));
    }

    Pipeline pipeline_{{.text = "gaussian(size=5)"}};
    Pixels pixels_ = Random(10).image(TW_U8, 100, 60, 3);
    Pixels blurred_ = reference::run(Gaussian{.size = 5}, pixels_);
    Buffer input_{pixels_};
};

TEST_F(Calls, RefuseWrongViewsBeforeWriting) {
    expect_refusal([](auto &in, auto &, auto &) { in.type = TW_U16; }, "input is u16", "convert it to u8");
    expect_refusal([](auto &in, auto &, auto &) { in.channels = 1; }, "input has 1 channels", "takes 3");
    expect_refusal([](auto &in, auto &, auto &) { in.data = nullptr; }, "data of input is null");
    expect_refusal([](auto &in, auto &, auto &) { in.width = 0; }, "input is 0x60", "from 1 to");
    expect_refusal([](auto &in, auto &, auto &) { in.image_height = 1 << 30; }, "1073741824", "268435456");
    expect_refusal([](auto &in, auto &, auto &) { in.image_width = 50; }, "leaves its image of 50x60");
    expect_refusal([](auto &in, auto &, auto &) { in.image_width = 200; }, "columns 0 to 99",
                   "needs 0 to 101");
    expect_refusal([](auto &in, auto &, auto &) { in.memory = TW_DEVICE; }, "device memory");
    expect_refusal([](auto &in, auto &, auto &) { in.batch = 2; }, "batch of 2");
    expect_refusal([](auto &, auto &out, auto &) { out.x = 1; }, "result is only 100x60");
    expect_refusal([](auto &, auto &out, auto &) { out.type = TW_I16; }, "output is i16", "result is u8");
    expect_refusal([](auto &, auto &out, auto &) { out.row_stride = 100; }, "overlap", "in bytes");
    expect_refusal([](auto &, auto &, auto &context) { context.target = TW_CUDA; }, "no code for cuda");
    expect_refusal([](auto &, auto &, auto &context) { context.threads = -1; }, "threads is -1");
}

TEST_F(Calls, TakeABatch) {
    Pixels stacked(TW_U8, 100, 180, 3);
    stacked.each([&](int x, int y, int c) { stacked(x, y, c) = y / 60 == 1 ? 40 : pixels_(x, y % 60, c); });
    const Buffer input(stacked);
    const Buffer output(Pixels(TW_U8, 100, 180, 3));
    std::vector views{input.view, output.view};
    for (tw_view &view : views) {
        view.height = 60;
        view.batch = 3;
    }
    blur().run(views);
    stacked.each([&](int x, int y, int c) { stacked(x, y, c) = y / 60 == 1 ? 40 : blurred_(x, y % 60, c); });
    EXPECT_TRUE(same(output.image(), stacked));
}

TEST_F(Calls, TakeChannelsInReverse) {
    const Buffer output(pixels_);
    tw_view reversed = input_.view;
    reversed.data = static_cast<char *>(reversed.data) + 2;
    reversed.channel_stride = -1;
    blur().run({reversed, output.view});
    EXPECT_TRUE(same(output.image(), reference::run(Gaussian{.size = 5}, Pixels(reversed))));
}

TEST_F(Calls, StayWithinTheCallersScratchMemory) {
    for (const int size : {10, 3000, 1 << 20}) {
        for (const bool guard_at_start : {false, true}) {
            const Buffer scratch(tw_image(nullptr, TW_U8, size, 1, 1), {.guard_at_start = guard_at_start});
            const Buffer output(pixels_);
            blur().run({input_.view, output.view}, {},
                       {.scratch = scratch.view.data, .scratch_size = static_cast<std::size_t>(size)});
            EXPECT_TRUE(same(output.image(), blurred_));
            EXPECT_EQ(same(scratch.image(), Buffer(scratch.view).image()), size < 1 << 20)
                << "only large enough memory is used";
        }
    }
}

TEST_F(Calls, MayComeFromSeveralThreadsAtOnce) {
    const Pixels large = Random(11).image(TW_U8, 640, 480, 1);
    Pipeline open({.text = "gaussian(sigma=$sigma)"});
    const Executable &executable = open.executable(ports_for(large), TW_CPU);
    std::vector<std::jthread> callers;
    for (const double sigma : {1.0, 2.0, 5.0}) {
        callers.emplace_back([&, sigma] {
            const Pixels expected = reference::run(Gaussian{.sigma = sigma}, large);
            for (int i = 0; i < 10; ++i) {
                EXPECT_TRUE(same(run_all(executable, {large}, 1, {sigma}, {.threads = 3})[0], expected));
            }
        });
    }
}

TEST(Processors, FollowAffinity) {
    std::jthread([] {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(sched_getcpu(), &one);
        ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
        EXPECT_EQ(runtime::available_cpus(), 1);
    });
}

using Quotas = InFolder;

TEST_F(Quotas, ComeFromTheTightestCgroup) {
    const auto cpus = [&] { return runtime::cgroup_cpus((folder / "membership").c_str(), folder.c_str()); };
    EXPECT_EQ(cpus(), runtime::max_threads);
    succeed("mkdir -p pod/box cpu,cpuacct/job");
    write("membership", "0::/pod/box\n");
    write("pod/box/cpu.max", "max 100000\n");
    EXPECT_EQ(cpus(), runtime::max_threads);
    write("pod/cpu.max", "250000 100000\n");
    EXPECT_EQ(cpus(), 3);

    write("membership", "5:memory:/job\n4:cpu,cpuacct:/job\n");
    write("cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    write("cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
    EXPECT_EQ(cpus(), runtime::max_threads);
    write("cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
    EXPECT_EQ(cpus(), 2);
}

} // namespace
} // namespace tilewright::test
