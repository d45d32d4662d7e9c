// Picture files, against OpenCV's decoders.
#include "pictures/picture.h"
#include "reference/opencv.h"
#include "tests/support/pipelines.h"
#include "tests/support/shell.h"

#include <numeric>
#include <opencv2/imgcodecs.hpp>

namespace tilewright::test {
namespace {

namespace fs = std::filesystem;

/// What OpenCV reads, in our order of channels and with as many as `ours` has.
Pixels decoded_by_opencv(const fs::path &file, int channels) {
    const bool jpeg = file.extension() == ".jpg";
    const cv::Mat mat = cv::imread(file, jpeg ? cv::IMREAD_ANYCOLOR : cv::IMREAD_UNCHANGED);
    const Pixels theirs(view_of(mat));
    Pixels pixels(theirs.type, theirs.width, theirs.height, channels);
    pixels.each([&](int x, int y, int c) {
        const bool alpha = channels % 2 == 0 && c == channels - 1;
        pixels(x, y, c) =
            theirs(x, y, alpha ? theirs.channels - 1 : std::max(std::min(theirs.channels, 3) - 1 - c, 0));
    });
    return pixels;
}

class Samples : public InFolder {
protected:
    void SetUp() override {
        if (!fs::exists(shared_data())) {
            GTEST_SKIP() << "The shared sample files are absent.";
        }
    }

    static std::vector<fs::path> files() {
        std::vector<fs::path> all;
        std::ranges::copy_if(fs::recursive_directory_iterator(shared_data() / "formats"),
                             std::back_inserter(all),
                             [](const auto &entry) { return entry.is_regular_file(); });
        return all;
    }

    static Pixels sample(const std::string &name) {
        return Pixels(read_picture(shared_data() / "formats" / name).view);
    }
};

TEST_F(Samples, ReadAsOpenCVReadsThem) {
    // OpenCV misreads or refuses these, which other tests cover.
    const std::set<std::string> apart{"pil_sample_cmyk.jpg", "hopper4I.tif", "multipage.tiff",
                                      "10ct_32bit_128.tiff", "tiff_tiled_planar_16bit_RGB.tiff"};
    int compared = 0;
    for (const fs::path &file : files()) {
        const Pixels ours(read_picture(file).view);
        if (!apart.contains(file.filename())) {
            EXPECT_TRUE(same(ours, decoded_by_opencv(file, ours.channels))) << file;
            ++compared;
        }
    }
    EXPECT_GT(compared, 50);
}

TEST_F(Samples, ReadAsPillowAndTifffileReadThem) {
    const auto sum = [](const Pixels &pixels) {
        return std::accumulate(pixels.samples.begin(), pixels.samples.end(), 0.0);
    };
    EXPECT_EQ(sum(sample("tiff/hopper4I.tif")), 1380587);
    EXPECT_NEAR(sum(sample("tiff/10ct_32bit_128.tiff")), 2570.8631706, 1e-6);
    EXPECT_EQ(sum(sample("tiff/multipage.tiff")), 10 * 10 * 128);
    const Pixels planar = sample("tiff/tiff_tiled_planar_16bit_RGB.tiff");
    EXPECT_EQ(sum(planar), 95945893);
    EXPECT_EQ(planar(30, 20, 0), 5450);
    EXPECT_EQ(planar(30, 20, 2), 2023);
    // Its corner is red. The exact shade depends on the profile that is assumed for the inks.
    const Pixels inked = sample("jpeg/pil_sample_cmyk.jpg");
    EXPECT_EQ(inked.channels, 3);
    EXPECT_GT(inked(0, 0, 0), 150 + std::max(inked(0, 0, 1), inked(0, 0, 2)));
}

TEST_F(Samples, CutShortAreErrors) {
    for (const fs::path &file : files()) {
        const fs::path cut = folder / file.filename();
        fs::copy(file, cut);
        fs::permissions(cut, fs::perms::owner_write, fs::perm_options::add);
        // The first of three pages, which is all that is read, lies in the first third.
        fs::resize_file(cut, fs::file_size(cut) / (file.filename() == "multipage.tiff" ? 8 : 2));
        EXPECT_THAT([&] { read_picture(cut); }, fails_with<Error>("cannot read", file.filename().string()))
            << file;
    }
}

using Files = InFolder;

TEST_F(Files, OfNetpbmMayHaveCommentsWindowsLinesAndPaddedBits) {
    const Pixels expected = drawn(TW_U8, 3, 2, [](int x, int y) { return x == y ? 0 : 255; });
    using namespace std::string_literals;
    for (const std::string &contents :
         {"P1 3 2 100010"s, "P4\n3 2\n\x80\x40"s, "P2\r\n# a\r\n3 2\r\n255\r\n0 255 255\r\n255 0 255\r\n"s,
          "P5\r\n3 2\r\n255\r\n\0\xFF\xFF\xFF\0\xFF"s}) {
        write("image", contents);
        EXPECT_TRUE(same(Pixels(read_picture(folder / "image").view), expected)) << contents;
    }
    write("image", "P5 200000000 200000000 255 ");
    EXPECT_THAT([&] { read_picture(folder / "image"); }, fails_with<Error>("too few samples"));
}

TEST_F(Files, HoldExactlyWhatWasWritten) {
    Random random(18);
    for (const std::string suffix : {".png", ".TIF", ".pgm", ".ppm", ".pfm"}) {
        int written = 0;
        for (const tw_type type : {TW_U8, TW_U16, TW_I16, TW_I32, TW_F32}) {
            for (const int channels : {1, 2, 3, 4, 5}) {
                const Pixels pixels = random.image(type, 33, 21, channels);
                const Buffer buffer(pixels);
                const fs::path file = folder / ("image[1]" + suffix);
                try {
                    write_picture(buffer.view, file, file);
                } catch (const UsageError &error) {
                    EXPECT_THAT(error.what(), testing::ContainsRegex("write (PNG|TIFF)"));
                    continue;
                }
                ++written;
                EXPECT_TRUE(same(Pixels(read_picture(file).view), pixels)) << suffix;
                if (channels == 1) {
                    EXPECT_TRUE(same(decoded_by_opencv(file, 1), pixels)) << suffix;
                }
            }
        }
        EXPECT_GE(written, 2) << suffix;
    }
}

} // namespace
} // namespace tilewright::test
