// What transfers do, and how SPEs work together.
#include "tests/spu_machine/support.h"

#include <gmock/gmock.h>

namespace tilewright::spu::test {
namespace {

/// Puts the preferred word of a register at `offset` in main memory.
std::string report(int number, int offset) {
    return fmt::format("stqa ${},0x30000;", number) + dma(mfc::put, 0x30000, offset, 4, 31) + wait(1U << 31);
}

TEST(Dma, ListsGatherAndScatterExactlyTheirBytes) {
    std::mt19937 random = seeded(6);
    constexpr int half = 1 << 19;
    constexpr int lists = 0x8000;
    for (int turn = 0; turn < 20; ++turn) {
        const int count = 1 + static_cast<int>(random() % 100);
        Job job{dma(mfc::get, lists, 0, 2048) + wait() +
                dma(mfc::get + mfc::with_list, buffer, lists, 8 * count) +
                dma(mfc::put + mfc::with_list + mfc::with_fence, buffer, lists + 1024, 8 * count) + wait() +
                finish};
        std::generate(job.memory, job.memory + half, std::ref(random));
        std::vector<std::uint8_t> expected(half);
        for (int i = 0; i < count; ++i) {
            const int size = std::array{0, 1, 2, 4, 8, 16, 48, 1024}[random() % 8];
            const int at = (2048 * (i + 1)) + (std::clamp(size, 1, 16) * static_cast<int>(random() % 64));
            for (const int side : {0, 1}) {
                std::uint8_t *const element = job.memory + (1024 * side) + (8 * i);
                tw_spu_store(element, size, 4);
                tw_spu_store(element + 4, tw_spu_address(job.memory + (side * half) + at), 4);
            }
            std::copy_n(job.memory + at, size, &expected[at]);
        }
        ASSERT_EQ(job.run(), "");
        ASSERT_TRUE(std::equal(expected.begin(), expected.end(), job.memory + half));
    }
}

TEST(Dma, OnlyFencesAndBarriersOrderCommands) {
    // A long put of 1, then a short put of 2 over its start.
    const auto last_written = [](const std::string &between, int modifier, int tag) {
        Job job{"il $9,1; stqa $9,0x10000; il $9,2; stqa $9,0x20000;" + dma(mfc::put, buffer, 0, 16384) +
                between + dma(mfc::put + modifier, 2 * buffer, 0, 16, tag) + wait(3) + finish};
        EXPECT_EQ(job.run(), "");
        return job.word(0);
    };
    EXPECT_EQ(last_written("", 0, 0), 1U);
    EXPECT_EQ(last_written("", mfc::with_fence, 0), 2U);
    EXPECT_EQ(last_written("", mfc::with_barrier, 0), 2U);
    EXPECT_EQ(last_written("", mfc::with_fence, 1), 1U);
    EXPECT_EQ(last_written(dma(mfc::put + mfc::with_fence, buffer, buffer, 16), 0, 0), 1U);
    EXPECT_EQ(last_written(dma(mfc::put + mfc::with_barrier, buffer, buffer, 16), 0, 0), 2U);
    for (const int barrier : {mfc::barrier, mfc::eieio, mfc::sync}) {
        EXPECT_EQ(last_written(dma(barrier, 0, 0, 0), 0, 1), 2U);
    }
}

TEST(Dma, TagStatusNamesWhatIsComplete) {
    Job job{dma(mfc::get, buffer, 0, 16384, 1) + dma(mfc::get, 2 * buffer, 0, 16, 2) +
            wait(6, mfc::update_now) + "ori $10,$72,0;" + wait(6, mfc::update_any) + "ori $11,$72,0;" +
            wait(6) + "ori $12,$72,0; rdch $13,12;" + report(10, 0) + report(11, 16) + report(12, 32) +
            report(13, 48) + finish};
    ASSERT_EQ(job.run(), "");
    EXPECT_THAT((std::array{job.word(0), job.word(16), job.word(32), job.word(48)}),
                testing::ElementsAre(0, 4, 6, 6));
}

TEST(Dma, AFencedSignalOrFlagFollowsItsData) {
    const std::string send = "il $9,77; stqa $9,0x10000; stqa $9,0x20000;" + delay(50) +
                             dma(mfc::put, buffer, buffer, 16384, 0, 5);
    const std::string receive = "lqa $9,0x10000;" + report(9, 0) + finish;
    Job signalled{send + dma(mfc::send_signal + mfc::with_fence, 0x2000c, to_signal, 4, 0, 5) + wait() +
                      finish,
                  "rdch $8,3;" + receive};
    ASSERT_EQ(signalled.run(), "");
    EXPECT_EQ(signalled.word(0), 77U);
    EXPECT_GT(signalled.stats.spe[1].signal_stall_cycles, 2048U);

    Job polled{send + dma(mfc::put + mfc::with_fence, 0x20000, 0x20000, 16, 0, 5) + wait() + finish,
               "poll: lqa $8,0x20000; ceqi $8,$8,77; brz $8,poll;" + receive};
    ASSERT_EQ(polled.run(), "");
    EXPECT_EQ(polled.word(0), 77U);
}

TEST(Dma, SignalsAreOredAndClearedByReading) {
    const auto send = [](int bits) {
        return set(9, bits) + "stqa $9,0x10000;" +
               dma(mfc::send_signal, buffer + 12, to_signal + 0x8000, 4, 0, 5) + wait();
    };
    Job job{send(1) + send(4) + "rchcnt $8,3; hlgti $8,0; rdch $9,4; rchcnt $8,4; hlgti $8,0;" +
            report(9, 0) + finish};
    ASSERT_EQ(job.run(), "");
    EXPECT_EQ(job.word(0), 5U);
}

TEST(Dma, AtomicIncrementsAreNeverLostAndTakeTheSameCycles) {
    const Program worker =
        parse("il $10,50; again:" + dma(mfc::getllar, buffer, 0, 128) +
              "rdch $8,27; ceqi $8,$8,4; heqi $8,0; lqa $9,0x10000; ai $9,$9,1; stqa $9,0x10000;" +
              dma(mfc::putllc, buffer, 0, 128) + "rdch $8,27; brnz $8,again; ai $10,$10,-1; brnz $10,again;" +
              finish);
    for (const unsigned spes : {1, 7, 16}) {
        Job first(std::vector(spes, worker));
        Job second(std::vector(spes, worker));
        ASSERT_EQ(first.run() + second.run(), "");
        EXPECT_EQ(first.word(0), 50 * spes);
        EXPECT_EQ(first.stats.cycles, second.stats.cycles);
    }
}

TEST(Dma, AnyWriteToTheLineEndsAReservation) {
    for (const std::string &write : {dma(mfc::put, 2 * buffer, 112, 16) + wait(),
                                     dma(mfc::putlluc, 2 * buffer, 0, 128) + "rdch $8,27;"}) {
        Job job{fmt::format("{} rdch $8,27; {} {} rdch $8,27; {} {}", dma(mfc::getllar, buffer, 0, 128),
                            write, dma(mfc::putllc, buffer, 0, 128), report(8, 256), finish)};
        ASSERT_EQ(job.run(), "");
        EXPECT_EQ(job.word(256), 1U);
        EXPECT_NE(job.word(112), 0U);
    }
}

} // namespace
} // namespace tilewright::spu::test
