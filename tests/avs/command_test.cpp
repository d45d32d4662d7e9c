// tilewright avs, on random streams and on the public samples.
#include "compiler/files.h"
#include "tests/avs/decoding.h"
#include "tests/support/shell.h"

#include <csignal>
#include <glib.h>
#include <sstream>

namespace tilewright::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;

class AvsCommand : public InFolder {
protected:
    /// Gives its pictures as raw YUV.
    std::string write_avs(const std::string &name, const Recipe &recipe) {
        const Bytes stream = write_stream(recipe, random_);
        write(name, {stream.begin(), stream.end()});
        return decode(stream).raw();
    }

    [[nodiscard]] bool has_ffmpeg() const { return shell("command -v ffmpeg").status == 0; }

private:
    Random random_{1};
};

TEST_F(AvsCommand, WritesRawPlanesToAFileOrAPipe) {
    const std::string raw = write_avs("a.avs", {.width = 1001, .height = 611, .pictures = "IPB"});
    for (const char *command :
         {"tilewright avs a.avs -o a.YUV && cat a.YUV", "tilewright avs a.avs -o - --threads 1",
          "cat a.avs | tilewright avs - -o - | cat", "tilewright avs <(cat a.avs) -o >(cat); wait $!"}) {
        EXPECT_TRUE(succeed(command) == raw) << command;
    }
}

TEST_F(AvsCommand, WritesY4mThatFfmpegReads) {
    const std::string raw = write_avs("a.avs", {.width = 45, .height = 27});
    succeed("tilewright avs a.avs -o a.y4m && tilewright avs a.avs -o - --format y4m | cmp - a.y4m");
    EXPECT_THAT(read("a.y4m"), StartsWith("YUV4MPEG2 W45 H27 F30000:1001 Ip A16:15 C420mpeg2\nFRAME\n"));
    if (!has_ffmpeg()) {
        GTEST_SKIP() << "there is no ffmpeg";
    }
    EXPECT_TRUE(succeed("ffmpeg -i a.y4m -f rawvideo -") == raw);
}

TEST_F(AvsCommand, SaysWhatY4mCannotHold) {
    write_avs("a.avs", {.pictures = "IP"});
    write_avs("b.avs", {.width = 32, .pictures = "IP"});
    expect_failure("cat a.avs b.avs a.avs | tilewright avs - -o a.y4m", 1,
                   {"from 2 on are 32x48", "wrote 4 pictures"});
}

TEST_F(AvsCommand, ReadsContainers) {
    if (!has_ffmpeg()) {
        GTEST_SKIP() << "there is no ffmpeg";
    }
    const std::string raw =
        write_avs("a.avs", {.width = 320, .height = 240, .pictures = "IPPPIPPP", .has_low_delay = true});
    for (const char *kind : {"ts", "mpg", "mkv", "avi"}) {
        succeed(fmt::format("ffmpeg -fflags +genpts -f cavsvideo -i a.avs -c copy a.{}", kind));
        EXPECT_TRUE(succeed(fmt::format("tilewright avs a.{} -o -", kind)) == raw) << kind;
    }
    EXPECT_TRUE(succeed("cat a.ts | tilewright avs - -o -") == raw);
    expect_failure("head -c 12345 a.ts | tilewright avs - -o cut.yuv", 1, {"with the losses above"});
    EXPECT_EQ(read("cut.yuv").substr(0, raw.size() / 8), raw.substr(0, raw.size() / 8));

    succeed("ffmpeg -i coffee.png -c:v mpeg4 other.mkv");
    expect_failure("tilewright avs other.mkv -o b.yuv", 1, {"has no AVS1 video", "mpeg4"});
}

TEST_F(AvsCommand, KeepsWhatADamagedStreamHas) {
    const std::string raw = write_avs("a.avs", {.pictures = "IPPP"});
    expect_failure("head -c -9 a.avs > cut.avs; tilewright avs cut.avs -o a.yuv", 1,
                   {"picture 3 (P", "has lost", "wrote 4 pictures"});
    EXPECT_EQ(read("a.yuv").size(), raw.size());
    EXPECT_TRUE(read("a.yuv").starts_with(raw.substr(0, raw.size() / 4 * 3)));

    expect_failure("(tail -c 300 a.avs; cat a.avs) | tilewright avs - -o late.yuv", 1,
                   {"from byte 0 is lost"});
    EXPECT_TRUE(read("late.yuv") == raw);
}

TEST_F(AvsCommand, LeavesFilesAloneWhenItFails) {
    write_avs("a.avs", {});
    write_avs("plus.avs", {.profile = 0x48});
    write("old.yuv", "old");
    write("empty.avs", "");
    expect_failure("tilewright avs plus.avs -o old.yuv", 1, {"profile is 0x48", "no picture of plus.avs"});
    expect_failure("tilewright avs empty.avs -o old.yuv", 1, {"no AVS picture"});
    expect_failure("tilewright avs coffee.png -o old.yuv", 1, {"coffee.png"});
    expect_failure("tilewright avs absent.avs -o old.yuv", 1, {"absent.avs", "No such file"});
    expect_failure("tilewright avs . -o old.yuv", 1, {"directory"});
    expect_failure("tilewright avs old.yuv -o ./old.yuv", 2, {"old.yuv"});
    EXPECT_EQ(read("old.yuv"), "old");
    expect_failure("tilewright avs a.avs -o a.mp4", 2, {".yuv or .y4m"});
    expect_failure("tilewright avs a.avs -o /dev/full", 1, {"No space left"});
    expect_failure("tilewright avs a.avs -o nowhere/a.yuv", 1, {"nowhere"});
}

TEST_F(AvsCommand, LeavesNoFileWhenItIsStopped) {
    write_avs("a.avs", {});
    expect_failure("mkdir out; mkfifo live; tilewright avs live -o out/a.yuv & exec 3>live; cat a.avs >&3\n"
                   "until [ -n \"$(ls -A out)\" ]; do sleep 0.01; done; kill $!; wait $!",
                   128 + SIGTERM, {});
    EXPECT_TRUE(fs::is_empty(folder / "out"));
}

TEST_F(AvsCommand, CountsTheDmaOfSpes) {
    const std::string raw = write_avs("a.avs", {.pictures = "IPB"});
    EXPECT_TRUE(succeed("tilewright avs a.avs -o - --target spu --spes 3 --stats stats.json") == raw);
    EXPECT_THAT(read("stats.json"), testing::ContainsRegex("\"cycles\": *[1-9]"));
}

using Hashes = std::vector<std::string>;

/// The last word of each line that is no comment.
Hashes hashes_in(const fs::path &file) {
    Hashes hashes;
    std::istringstream lines(read_file(file));
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with('#')) {
            hashes.push_back(line.substr(line.size() - 32));
        }
    }
    return hashes;
}

Hashes hashes_of(const std::string &raw, std::size_t pictures) {
    Hashes hashes;
    for (std::size_t n = 0, size = raw.size() / pictures; n < pictures; ++n) {
        char *const hash =
            g_compute_checksum_for_string(G_CHECKSUM_MD5, &raw[n * size], static_cast<gssize>(size));
        hashes.emplace_back(hash);
        g_free(hash);
    }
    return hashes;
}

class AvsSamples : public InFolder, public testing::WithParamInterface<tw_target> {
protected:
    void SetUp() override {
        if (!exists(samples)) {
            GTEST_SKIP() << "there are no sample streams in " << samples;
        }
    }

    fs::path samples = shared_data() / "avs";
};

TEST_P(AvsSamples, HaveTheReferenceDecodersHashes) {
    int streams = 0;
    for (fs::path file : fs::recursive_directory_iterator(samples)) {
        // The simulator would take minutes.
        if (file.extension() != ".avs" ||
            (GetParam() == TW_SPU && file.stem() != "rm_cif_ibbp_qp30_slices")) {
            continue;
        }
        const std::string raw = succeed(
            fmt::format("tilewright avs '{}' -o - --target {}", file.string(), target_names[GetParam()]));
        const Hashes expected =
            hashes_in(file.replace_extension(file.stem() == "cavs_head" ? ".framemd5" : ".refmd5"));
        EXPECT_EQ(hashes_of(raw, expected.size()), expected) << file;
        ++streams;
    }
    EXPECT_GT(streams, 0);
}

INSTANTIATE_TEST_SUITE_P(On, AvsSamples, testing::Values(TW_CPU, TW_BASELINE, TW_SPU), name_of_target);

TEST_F(AvsCommand, GivesThePicturesBeforeTheCutInAProgramStream) {
    const fs::path samples = shared_data() / "avs";
    if (!exists(samples)) {
        GTEST_SKIP() << "there are no sample streams in " << samples;
    }
    const Outcome outcome = shell(fmt::format("tilewright avs '{}/cavs.mpg' -o -", samples.string()));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("picture 169 (B"));
    // FFmpeg drops the picture that is cut off.
    Hashes hashes = hashes_of(outcome.out, 171);
    hashes.erase(hashes.begin() + 169);
    EXPECT_EQ(hashes, hashes_in(samples / "cavs.framemd5"));
}

} // namespace
} // namespace tilewright::test
