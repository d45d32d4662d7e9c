// The trace, and the libspe2 launcher on its mock.
#include "tests/spu_machine/mock/libspe2.h"
#include "tests/spu_machine/support.h"

#include <gmock/gmock.h>

namespace tilewright::spu::test {
namespace {

using testing::HasSubstr;

TEST(Trace, CoversEachJobInTurnUntilItIsFull) {
    std::vector<tw_spu_event> events(10);
    tw_spu_trace trace{events.data(), events.size()};
    Job job{dma(mfc::get, buffer, 0, 64, 5) + wait(32) + finish};
    job.job.trace = &trace;
    for (int i = 0; i < 3; ++i) {
        ASSERT_EQ(job.run(), "");
    }
    EXPECT_EQ(trace.count, 10U);
    EXPECT_EQ(trace.dropped, 2U);
    EXPECT_EQ(trace.cycles, job.stats.cycles);
    std::uint64_t covered = 0;
    for (const tw_spu_event &event : events) {
        if (event.activity < TW_SPU_GET) {
            EXPECT_EQ(event.start, covered);
            covered = event.end;
        }
    }
    EXPECT_GT(covered, job.stats.cycles * 2 / 3);
}

TEST(Trace, IsWrittenInChromesFormat) {
    std::array events{tw_spu_event{3200, 4800, TW_SPU_COMPUTE, 0},
                      tw_spu_event{0, 320, TW_SPU_GET, 0, 5, 64}};
    const tw_spu_trace trace{events.data(), 2, 2, 7};
    std::array<char, 1000> text{};
    FILE *file = fmemopen(text.data(), text.size(), "w");
    EXPECT_EQ(tw_spu_write_trace(&trace, file), 0);
    std::fclose(file);
    EXPECT_STREQ(text.data(), R"({"traceEvents":[
{"name":"process_name","ph":"M","pid":0,"args":{"name":"Simulated Cell"}},
{"name":"process_name","ph":"M","pid":1,"args":{"name":"SPE 0"}},
{"name":"thread_name","ph":"M","pid":1,"tid":1,"args":{"name":"SPU"}},
{"name":"compute","ph":"X","pid":1,"tid":1,"ts":1.000,"dur":0.500,"args":{"cycles":1600}},
{"name":"get","ph":"b","pid":1,"tid":1,"ts":0.000,"cat":"dma","id":2,"args":{"tag":5,"bytes":64}},
{"name":"get","ph":"e","pid":1,"tid":1,"ts":0.100,"cat":"dma","id":2}
],"displayTimeUnit":"ns","otherData":{"dropped_events":7}}
)");
    file = fmemopen(text.data(), 50, "w");
    EXPECT_EQ(tw_spu_write_trace(&trace, file), -1);
    std::fclose(file);
}

TEST(Libspe2, RunsAPipeAsTheSimulatorDoes) {
    for (const tw_spu_launcher launcher : {tw_spu_simulate, tw_spu_run_libspe2}) {
        Job job{dma(mfc::get, buffer, 0, 64) + dma(mfc::put + mfc::with_fence, buffer, buffer, 64, 0, 5) +
                    dma(mfc::send_signal + mfc::with_fence, buffer + 12, to_signal, 4, 0, 5) + wait() +
                    finish,
                "rdch $9,3;" + dma(mfc::put, buffer, 64, 64) + wait() + finish};
        tw_spu_store(job.memory, 0x01020304, 4);
        ASSERT_EQ(job.run(launcher), "");
        EXPECT_EQ(job.word(64), 0x01020304U);
        EXPECT_EQ(job.job.spe[1].signal[0], job.job.spe[1].local_store + to_signal);
        EXPECT_EQ(job.job.spe[1].signal[1], job.job.spe[1].local_store + to_signal + 0x8000);
    }
    EXPECT_EQ(mock_live_contexts(), 0);
}

TEST(Libspe2, AFaultEndsTheSpesThatWait) {
    Job job{"rdch $9,3;", "heq $9,$9;", "rdch $9,3;"};
    EXPECT_THAT(job.run(tw_spu_run_libspe2), HasSubstr("SPE 1 near 0x00000: halted"));
    EXPECT_EQ(job.result, TW_SPU_FAULT);
    EXPECT_EQ(mock_live_contexts(), 0);
}

TEST(Libspe2, RefusesWhatItCannotStart) {
    EXPECT_EQ(Job(std::vector(7, parse(finish))).run(tw_spu_run_libspe2),
              "the job needs 7 SPEs, and this machine has 6");
    Job job{finish, finish};
    job.elves[1][0] = 0;
    EXPECT_THAT(job.run(tw_spu_run_libspe2), HasSubstr("SPE 1: spe_program_load failed"));
    EXPECT_EQ(job.result, TW_SPU_BAD_JOB);
    EXPECT_EQ(mock_live_contexts(), 0);
}

} // namespace
} // namespace tilewright::spu::test
