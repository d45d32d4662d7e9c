// The cycles that instructions and transfers take.
#include "tests/spu_machine/support.h"

#include <gmock/gmock.h>

namespace tilewright::spu::test {
namespace {

tw_spe_stats stats_of(const std::string &source) {
    Job job{source + finish};
    EXPECT_EQ(job.run(), "") << source;
    const tw_spe_stats &stats = job.stats.spe[0];
    EXPECT_EQ(stats.cycles, stats.instructions - stats.dual_issues + stats.dependency_stalls +
                                stats.branch_miss_cycles + stats.dma_stall_cycles +
                                stats.signal_stall_cycles);
    return stats;
}

std::string repeat(const std::string &source, int times) {
    return fmt::format("{}", fmt::join(std::vector(times, source), ""));
}

TEST(Timing, ResultsComeAfterThePublishedLatencies) {
    const std::vector<std::pair<std::string, std::uint64_t>> cases{
        {"a $9,$8,$8", 2},    {"selb $9,$8,$8,$8", 2}, {"fcgt $9,$8,$8", 2},     {"shli $9,$8,1", 4},
        {"avgb $9,$8,$8", 4}, {"fma $9,$8,$8,$8", 6},  {"mpy $9,$8,$8", 7},      {"csflt $9,$8,0", 7},
        {"fi $9,$8,$8", 7},   {"dfa $9,$8,$8", 13},    {"shufb $9,$8,$8,$8", 4}, {"rotqby $9,$8,$8", 4},
        {"frest $9,$8", 4},   {"lqa $9,0x100", 6},     {"rchcnt $9,21", 6}};
    for (const auto &[instruction, latency] : cases) {
        EXPECT_EQ(stats_of(instruction + "; stqa $9,0x100;").cycles, latency + 2) << instruction;
    }
}

TEST(Timing, OnlyAlignedReadyPairsIssueTogether) {
    EXPECT_EQ(stats_of(repeat("a $9,$8,$8; lqa $7,0;", 10)).cycles, 11U);
    EXPECT_EQ(stats_of(repeat("lqa $7,0; a $9,$8,$8;", 10)).dual_issues, 0U);
    EXPECT_EQ(stats_of(repeat("a $9,$8,$8;", 10)).dual_issues, 0U);
    EXPECT_EQ(stats_of("a $9,$8,$8; rotqbyi $7,$9,1;").dual_issues, 0U);
    EXPECT_EQ(stats_of("br odd; lnop; nop; odd: lnop;").dual_issues, 0U);
    // A pair waits for its first instruction.
    EXPECT_EQ(stats_of("lqa $8,0; lnop; a $9,$8,$8; lnop;").cycles, 8U);
    EXPECT_EQ(stats_of("dfa $9,$8,$8; lnop;").cycles, 9U);
}

TEST(Timing, BranchesMissUnlessHinted) {
    const auto lost = [](const std::string &source) { return stats_of(source).branch_miss_cycles; };
    const std::string gap = repeat("lnop;", 14);
    EXPECT_EQ(lost("br next; next:"), 18U);
    EXPECT_EQ(lost("brz $9,next; next:"), 0U);
    for (const char *hint : {"hbrr jump,next;", "hbra jump,next;", "ila $8,next; hbr jump,$8;"}) {
        EXPECT_EQ(lost(hint + gap + "jump: br next; next:"), 0U) << hint;
    }
    EXPECT_EQ(lost("hbrr jump,next;" + repeat("lnop;", 8) + "jump: br next; next:"), 6U);
    EXPECT_EQ(lost("hbrr jump,next;" + repeat("lnop;", 7) + "jump: br next; next:"), 18U);
    EXPECT_EQ(lost("hbrr jump,jump;" + gap + "jump: br next; next:"), 18U);
    EXPECT_EQ(lost("hbrr jump,next; hbrr next,next;" + gap + "jump: br next; next:"), 18U);
    // One hint serves every turn of a loop, and only the exit misses.
    EXPECT_EQ(lost("il $9,100; hbrr jump,top;" + gap + "top: ai $9,$9,-1; jump: brnz $9,top;"), 18U);
}

/// The cycles from issue to completion of each transfer.
std::vector<std::uint64_t> durations(Job &&job) {
    std::vector<tw_spu_event> events(1000);
    tw_spu_trace trace{events.data(), events.size()};
    job.job.trace = &trace;
    EXPECT_EQ(job.run(), "");
    std::vector<std::uint64_t> found;
    for (const tw_spu_event &event : events) {
        if (event.activity >= TW_SPU_GET) {
            found.push_back(event.end - event.start);
        }
    }
    return found;
}

TEST(Timing, ATransferTakesALatencyAndSixteenCyclesALine) {
    const auto get = [](int offset, int size) {
        return durations(Job{dma(mfc::get, buffer, offset, size) + wait() + finish});
    };
    EXPECT_THAT(get(0, 16), testing::ElementsAre(320));
    EXPECT_THAT(get(0, 128), testing::ElementsAre(320));
    EXPECT_THAT(get(16, 128), testing::ElementsAre(336));
    EXPECT_THAT(get(0, 16384), testing::ElementsAre(320 + (127 * 16)));
}

TEST(Timing, MemoryIsSharedAndPortsAreNot) {
    const auto cycles = [](int spes, int base) {
        Job job(std::vector(
            spes, parse(repeat(dma(mfc::put, buffer, 2 * buffer, 16384, 0, base), 32) + wait() + finish)));
        EXPECT_EQ(job.run(), "");
        EXPECT_EQ(job.stats.spe[spes - 1].dma_bytes, 32 * 16384U);
        return static_cast<double>(job.stats.cycles) / (32 * 16384 / 8.0);
    };
    EXPECT_NEAR(cycles(1, 4), 1, 0.01);
    EXPECT_NEAR(cycles(8, 4), 8, 0.01);
    EXPECT_NEAR(cycles(8, 5), 1, 0.01);
    EXPECT_NEAR(cycles(16, 5), 2, 0.01); // The bus carries as much as eight ports.
}

TEST(Timing, TransfersOverlapCompute) {
    const std::string get = dma(mfc::get, buffer, 0, 16384);
    EXPECT_GT(stats_of(get + wait()).dma_stall_cycles, 2300U);
    EXPECT_EQ(stats_of(get + delay(120) + wait()).dma_stall_cycles, 0U);
}

TEST(Timing, TheSeventeenthCommandWaitsForRoom) {
    const std::string put = dma(mfc::put, buffer, 0, 16384);
    const std::string rest = delay(2000) + wait();
    EXPECT_EQ(stats_of("rchcnt $9,21; hlgti $9,16;" + repeat(put, 16) + "rchcnt $9,21; hlgti $9,0;" + rest)
                  .dma_stall_cycles,
              0U);
    EXPECT_GT(stats_of(repeat(put, 17) + rest).dma_stall_cycles, 2000U);
}

} // namespace
} // namespace tilewright::spu::test
