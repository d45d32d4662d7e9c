// Every way in which the simulator stops a job, and what it says.
#include "tests/spu_machine/support.h"

#include <gmock/gmock.h>

namespace tilewright::spu::test {
namespace {

using testing::HasSubstr;

void expect_faults(const std::vector<std::pair<std::string, std::string>> &cases) {
    for (const auto &[source, message] : cases) {
        Job job{source + finish};
        EXPECT_THAT(job.run(), HasSubstr(message));
        EXPECT_EQ(job.result, TW_SPU_FAULT) << message;
    }
}

TEST(Faults, IllegalTransfers) {
    const auto list = [](std::uint32_t size, std::uint32_t address) {
        return set(8, size) + set(9, address) + "fsmbi $7,0x0f00; selb $8,$8,$9,$7; stqa $8,0x8000;" +
               dma(mfc::get + mfc::with_list, buffer, 0x8000, 8);
    };
    expect_faults(
        {{dma(mfc::get, buffer, 0, 24), "(wrch $ch21,$70): illegal get of 24 bytes between 0x10000 and 0x"},
         {dma(mfc::get, buffer, 0, 3), "the size must be 1, 2, 4, 8 or a multiple of 16 up to 16384"},
         {dma(mfc::put, buffer, 0, 16400), "the size must be"},
         {dma(mfc::put, buffer, 8, 16), "multiples of 16"},
         {dma(mfc::put, buffer + 4, 8, 4), "the same low 4 bits"},
         {dma(mfc::put, buffer + 2, 2, 4), "multiples of the size"},
         {dma(mfc::get, 0x3fff0, 0, 32), "past the end of the local store"},
         {dma(mfc::get, buffer, 0, 16, 32), "illegal tag 32"},
         {dma(0x43, buffer, 0, 16), "illegal DMA command 0x43"},
         {dma(mfc::getllar, buffer, 64, 128), "multiples of 128"},
         {dma(mfc::getllar, buffer, 0, 128, 0, 5), "only for main memory"},
         {dma(mfc::getllar, buffer, 0, 128) + dma(mfc::putllc, buffer, 0, 128), "status has not been read"},
         {dma(mfc::send_signal, buffer, 0, 16), "a signal has 4 bytes"},
         {dma(mfc::put, buffer, 0x3fff0, 32, 0, 5), "neither within the local store of SPE 0"},
         {dma(mfc::get + mfc::with_list, buffer, 0x8004, 8), "illegal list of 8 bytes at 0x08004"},
         {dma(mfc::get + mfc::with_list, buffer, 0x8000, 16392), "up to 2048 elements"},
         {list(17, 0), "(list element 0) of 17 bytes"},
         {list(32, 0xfffffff0), "cannot cross a multiple of 4 GiB"},
         {list(0x80000010, 0), "stall-and-notify"}});
}

TEST(Faults, TransfersOutsideTheDeclaredRanges) {
    const auto error = [](int opcode, int offset, int size) {
        Job job{dma(opcode, buffer + (offset % 16), offset, size) + wait() + finish};
        const std::uint64_t start = tw_spu_address(job.memory);
        job.ranges = {{start, 32, 0}, {start + 32, 32, 1}, {start + 1024, 17, 1, 3, -256}};
        return job.run();
    };
    EXPECT_EQ(error(mfc::get, 0, 64) + error(mfc::put, 32, 32) + error(mfc::put, 512 + 16, 1), "");
    EXPECT_THAT(error(mfc::get, 0, 80), HasSubstr("00040 is outside the ranges that the job may read"));
    EXPECT_THAT(error(mfc::put, 16, 32), HasSubstr("00010 is outside the ranges that the job may write"));
    EXPECT_THAT(error(mfc::put, 768 + 16, 2), HasSubstr("00311 is outside"));
    EXPECT_THAT(error(mfc::put, 256, 16), HasSubstr("00100 is outside"));
    EXPECT_THAT(error(mfc::put, 1280, 16), HasSubstr("00500 is outside"));
}

TEST(Faults, BuffersTouchedBeforeTheirWaitHoweverLate) {
    const std::string get = dma(mfc::get, buffer, 0, 64, 3) + delay(100);
    const std::string put = dma(mfc::put, buffer, 0, 64, 3) + delay(100);
    expect_faults(
        {{get + "lqa $9,0x10030;",
          "(lqa $9,0x10030): loads from 0x10030, before the wait for tag 3, whose transfer writes it"},
         {get + wait(4) + "stqa $9,0x10000;", "stores to 0x10000, before the wait for tag 3"},
         {put + "stqa $9,0x10000;", "tag 3, whose transfer reads it"},
         {get + put, "transfers from 0x10000, before the wait for tag 3"},
         {put + dma(mfc::get + mfc::with_fence, buffer, 0, 16, 4), "transfers to 0x10000, before"},
         {get + dma(mfc::get + mfc::with_list, 2 * buffer, buffer, 8), "reads its list at 0x10000"},
         {dma(mfc::getllar, buffer, 0, 128) + "lqa $9,0x10070;", "before the status of its atomic command"},
         {put, "ended before the wait for tag 3"},
         {dma(mfc::getllar, buffer, 0, 128), "ended before the status"},
         {"stqa $9,0;", "stores to 0x00000, which holds code"},
         {dma(mfc::get, 0, 0, 16), "transfers to 0x00000, which holds code"}});
    EXPECT_EQ(Job{put + "lqa $9,0x10000; stqa $9,0x10040;" + wait(8) + "stqa $9,0x10000;" + finish}.run(),
              "");
    EXPECT_EQ(Job{dma(mfc::get, buffer, 0, 4) + dma(mfc::get, buffer + 4, 4, 4) + wait() + finish}.run(), "");
}

TEST(Faults, BuffersThatAnotherSpeIsUsing) {
    const std::string put = delay(10) + dma(mfc::put, buffer, buffer, 16384, 0, 5) + wait() + finish;
    EXPECT_THAT(
        (Job{put, delay(50) + "lqa $9,0x10000;" + finish}.run()),
        HasSubstr(
            "SPE 1 at 0x00010 (lqa $9,0x10000): loads from 0x10000, while a transfer by SPE 0 writes it"));
    EXPECT_THAT((Job{put, dma(mfc::put, buffer, 0, 16384, 2) + wait(4) + finish}.run()),
                HasSubstr("transfers to 0x10000 of SPE 1, before the wait for tag 2"));
}

TEST(Faults, StackOverruns) {
    for (const char *code : {"ai $1,$1,-256; ai $1,$1,-16;", "stqd $1,-256($1); stqd $1,-272($1);"}) {
        Program program = parse("ila $1,0x3fff0;" + std::string(code) + finish);
        program.reservations = {{"tiles", 0x3fef0 - 16}};
        EXPECT_THAT(
            Job({program}).run(),
            testing::MatchesRegex(
                "SPE 0 at 0x00008 .*stack overrun: it reaches 0x3fee0, and has only 0x3fef0 to 0x40000"));
    }
}

TEST(Faults, BadInstructionsAndEnds) {
    expect_faults({{"stop 0x2003;", "SPE 0 at 0x00000 (stop 0x2003): ended with status 3"},
                   {"stop 7;", "stopped with signal 0x7"},
                   {"bra 0x1000;", "goes on to 0x01000, and the code is only 0x00000 to 0x00010"},
                   {"rdch $9,29;", "channel 29 is not simulated"},
                   {"rdch $9,16;", "channel 16 cannot be read"},
                   {"wrch 24,$9;", "channel 24 cannot be written"},
                   {wait(1, 3), "the tag update mode 3"}});
    Job job{"nop; stop 0x2000;"};
    tw_spu_store(&job.elves[0][128], 0x00800000, 4);
    EXPECT_EQ(job.run(), "SPE 0 at 0x00000 (.long 0x00800000): illegal instruction");
}

TEST(Faults, DeadlocksAndEndlessPolling) {
    EXPECT_EQ((Job{"rdch $9,3;", finish, "nop; rdch $9,4;"}.run()),
              "deadlock: SPE 0 at 0x00000 (rdch $9,$ch3) waits for signal 1; "
              "SPE 2 at 0x00004 (rdch $9,$ch4) waits for signal 2");
    EXPECT_THAT(Job(std::vector(16, parse("rdch $9,3;"))).run(), testing::EndsWith("; and more"));
    expect_faults({{"rdch $9,24;", "waits for a tag status that it has not asked for"},
                   {wait(0, mfc::update_any), "waits for the tags 0"},
                   {"rdch $9,27;", "waits for an atomic status"},
                   {"poll: lqa $9,0x10000; stqa $9,0x10010; brnz $9,poll;", "loops and changes nothing"},
                   {"poll: rchcnt $9,3;" + delay(10000) + "brz $9,poll;", "deadlock: SPE 0"},
                   {"poll:" + dma(mfc::get, buffer, 0, 16) + wait() + "lqa $9,0x10000; brz $9,poll;",
                    "deadlock: SPE 0"}});
}

TEST(Faults, PollingForSlowWorkIsNoDeadlock) {
    EXPECT_EQ((Job{delay(200000) + dma(mfc::send_signal, buffer + 12, to_signal, 4, 0, 5) + wait() + finish,
                   "poll: rchcnt $9,3; brz $9,poll; stop 0x2000;"}
                   .run()),
              "");
}

TEST(Faults, TheCycleLimitEndsALoopThatCounts) {
    Job job{"top: ai $9,$9,1; br top;"};
    job.job.cycle_limit = 10000;
    EXPECT_THAT(job.run(), HasSubstr("still running after the limit of 10000 cycles"));
}

TEST(Faults, BadJobs) {
    const auto error = [](auto spoil) {
        Job job{finish};
        spoil(job);
        const std::string message = job.run();
        return job.result == TW_SPU_BAD_JOB ? message : "";
    };
    EXPECT_EQ(error([](Job &job) { job.job.spes = 17; }), "a job has from 1 to 16 SPEs, not 17");
    EXPECT_EQ(error([](Job &job) { job.job.spes = 2; }), "the program for SPE 1 is not an ELF file");
    EXPECT_THAT(error([](Job &job) { job.elves[0][19] = 62; }), HasSubstr("for machine 23"));
    EXPECT_THAT(error([](Job &job) { job.job.spe[0].elf_size = 130; }), HasSubstr("cut short"));
    EXPECT_THAT(error([](Job &job) { job.elves[0][26] = 1; }), HasSubstr("entry outside its code"));
    EXPECT_THAT(error([](Job &job) { job.ranges[0].address = 0; }), HasSubstr("range 0"));
}

TEST(Faults, DamagedExecutablesNeverWriteOutsideTheirRanges) {
    std::mt19937 random = seeded(7);
    Job job{dma(mfc::get, buffer, 256, 256) + wait() + dma(mfc::put, buffer, buffer, 256, 0, 5) + wait() +
            dma(mfc::put, buffer, 512, 256) + wait() + finish};
    job.ranges[0] = {tw_spu_address(job.memory + 256), 512, 1};
    job.job.cycle_limit = 5000;
    const std::vector<std::uint8_t> sound = job.elves[0];
    for (int turn = 0; turn < 1000; ++turn) {
        std::ranges::copy(sound, job.elves[0].begin());
        for (int flips = 0; flips <= turn % 4; ++flips) {
            job.elves[0][random() % 384] ^= 1 << (random() % 8);
        }
        const std::string error = job.run();
        ASSERT_EQ(error.empty(), job.result == TW_SPU_DONE);
    }
    std::fill_n(job.memory + 256, 512, 0);
    EXPECT_EQ(std::ranges::count(job.storage, 0), std::ssize(job.storage));
}

} // namespace
} // namespace tilewright::spu::test
