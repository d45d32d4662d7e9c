// `tilewright stereo`, on files that GDAL writes and reads.
#include "tests/stereo/pairs.h"
#include "tests/support/shell.h"

#include <cmath>
#include <csignal>
#include <gdal_priv.h>
#include <opencv2/imgcodecs.hpp>

namespace tilewright::test {
namespace {

class StereoCommand : public InFolder {
protected:
    StereoCommand() {
        GDALAllRegister();
        save("left.tif", pair.left);
        save("right.tif", pair.right);
    }

    GDALDatasetUniquePtr save(const std::string &name, Pixels pixels, int bands = 1) {
        GDALDatasetUniquePtr file(GetGDALDriverManager()->GetDriverByName("GTiff")->Create(
            (folder / name).c_str(), pixels.width, pixels.height, bands,
            pixels.type == TW_U8 ? GDT_Byte : GDT_UInt16, nullptr));
        for (GDALRasterBand *band : file->GetBands()) {
            EXPECT_EQ(band->RasterIO(GF_Write, 0, 0, pixels.width, pixels.height, pixels.samples.data(),
                                     pixels.width, pixels.height, GDT_Float64, 0, 0, nullptr),
                      CE_None);
        }
        return file;
    }

    [[nodiscard]] GDALDatasetUniquePtr open(const std::string &name) const {
        return GDALDatasetUniquePtr(GDALDataset::Open((folder / name).c_str()));
    }

    [[nodiscard]] Pixels load(const std::string &name) const {
        const GDALDatasetUniquePtr file = open(name);
        Pixels pixels(file->GetRasterBand(1)->GetRasterDataType() == GDT_Byte ? TW_U8 : TW_F32,
                      file->GetRasterXSize(), file->GetRasterYSize(), 1);
        EXPECT_EQ(file->GetRasterBand(1)->RasterIO(GF_Read, 0, 0, pixels.width, pixels.height,
                                                   pixels.samples.data(), pixels.width, pixels.height,
                                                   GDT_Float64, 0, 0, nullptr),
                  CE_None);
        return pixels;
    }

    [[nodiscard]] std::string listing() const {
        return succeed("ls -A | grep -v -x -E '.(command|out|err)'");
    }

    Pair pair = pair_of({.width = 420, .height = 330, .least = -8, .most = 25});
};

TEST_F(StereoCommand, WritesWhatTheLibraryGives) {
    succeed("tilewright stereo left.tif right.tif --range=-8:25 -o d.TIF --confidence c.tif --filled f.tiff "
            "--relief r.png");
    const Matched expected = match(pair);
    EXPECT_TRUE(same(load("d.TIF"), expected.heights));
    EXPECT_TRUE(same(load("c.tif"), expected.confidence));
    EXPECT_TRUE(same(load("f.tiff"), expected.filled));
    // Slopes that face the top left are the lighter ones.
    const Pixels relief = load("r.png");
    double agreement = 0;
    for (int i = 30; i < 300; ++i) {
        agreement += (relief(i + 30, i) - 180) * (pair.truth(i + 31, i + 1) - pair.truth(i + 30, i));
    }
    EXPECT_GT(agreement, 1000);
}

TEST_F(StereoCommand, KeepsGeoreferencingAndNoDataInTiles) {
    pair = pair_of({.width = 420, .height = 630, .least = -8, .most = 25}, TW_U16);
    pair.left.each([&](int x, int y, int) {
        pair.left(x, y) = x + y < 150 ? 0 : pair.left(x, y);
        pair.truth(x, y) = x + y < 150 ? NAN : 100 + (2.5 * pair.truth(x, y));
    });
    std::array transform{359000.0, 0.5, 0.0, 7652000.0, 0.0, -0.5};
    OGRSpatialReference system;
    system.importFromEPSG(32740);
    {
        const GDALDatasetUniquePtr left = save("left.tif", pair.left);
        left->SetGeoTransform(transform.data());
        left->SetSpatialRef(&system);
        left->GetRasterBand(1)->SetNoDataValue(0);
    }
    save("right.tif", pair.right);
    succeed("tilewright stereo left.tif right.tif -o dem.tif --height-scale 2.5 --height-offset 100 --memory "
            "9M --relief r.png");
    EXPECT_EQ(listing(), "coffee.png\ndem.tif\nleft.tif\nr.png\nright.tif\n");

    const GDALDatasetUniquePtr dem = open("dem.tif");
    std::array<double, 6> kept{};
    dem->GetGeoTransform(kept.data());
    EXPECT_EQ(kept, transform);
    EXPECT_STREQ(dem->GetSpatialRef()->GetAuthorityCode(nullptr), "32740");
    EXPECT_TRUE(std::isnan(dem->GetRasterBand(1)->GetNoDataValue()));
    std::array<int, 2> block{};
    dem->GetRasterBand(1)->GetBlockSize(block.data(), &block[1]);
    EXPECT_THAT(block, testing::Each(256));
    const Pixels heights = load("dem.tif");
    EXPECT_TRUE(std::isnan(heights(74, 75)));
    EXPECT_LT(rms_error(heights, pair.truth), 0.15 * 2.5);
}

TEST_F(StereoCommand, ReadsPalettesAndColours) {
    GDALColorTable table;
    Pixels indices = pair.left;
    for (short gray = 0; gray < 256; ++gray) {
        const GDALColorEntry entry{gray, gray, gray, 255};
        table.SetColorEntry(gray * 77 % 256, &entry);
    }
    for (double &sample : indices.samples) {
        sample = std::fmod(sample * 77, 256);
    }
    save("palette.tif", indices)->GetRasterBand(1)->SetColorTable(&table);
    save("colour.tif", pair.right, 3);
    succeed("tilewright stereo palette.tif colour.tif --range -8:25 -o d.tif");
    EXPECT_GT(share_within(load("d.tif"), match(pair).heights, 0.05), 0.99);
}

TEST_F(StereoCommand, TurnsPhotographsUpright) {
    std::vector<std::uint8_t> plain;
    cv::imencode(".jpg", cv::imread(folder / "left.tif", cv::IMREAD_GRAYSCALE), plain,
                 {cv::IMWRITE_JPEG_QUALITY, 100});
    for (char orientation = 1; orientation <= 8; ++orientation) {
        using namespace std::string_literals;
        const std::string exif = "\xff\xe1\0\x22"s +
                                 "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + orientation +
                                 "\0\0\0\0\0\0"s;
        write("turned.jpg", std::string(plain.begin(), plain.end()).insert(2, exif));
        // OpenCV turns it too, so the two files show the same.
        cv::imwrite(folder / "upright.png", cv::imread(folder / "turned.jpg", cv::IMREAD_GRAYSCALE));
        succeed("tilewright stereo turned.jpg upright.png --range=-4:4 -o d.tif --memory 5M");
        const Pixels found = load("d.tif");
        EXPECT_GT(share_within(found, Pixels(TW_F32, found.width, found.height, 1), 0.1), 0.99)
            << int{orientation};
    }
}

TEST_F(StereoCommand, FailsWithTheCauseAndLosesNothing) {
    save("narrow.tif", Pixels(TW_U8, 400, 330, 1));
    save("flat.tif", Pixels(TW_U8, 420, 330, 1));
    write("cut.tif", read("right.tif").substr(0, 70000));
    write("d.tif", "precious");
    const std::string before = listing();
    const std::vector<std::tuple<std::string, int, std::string>> calls{
        {"narrow.tif", 2, "420x330 and 'narrow.tif' is 400x330"},
        {"right.tif --range=5:-5", 2, "5:-5 is empty"},
        {"right.tif --range=5", 2, "--range"},
        {"right.tif --height-scale 0", 2, "--height-scale"},
        {"right.tif --memory 100", 2, "too little"},
        {"right.tif --confidence c.png", 2, "must end in .tif"},
        {"right.tif --filled left.tif", 2, "left.tif"},
        {"right.tif --relief nowhere/r.png", 1, "nowhere/r.png"},
        {"flat.tif --relief r.png", 1, "right image has no texture"},
        {"right.tif --range=200:210", 1, "nothing matches"},
        {"absent.tif", 1, "absent.tif"},
        {"cut.tif", 1, "cannot read 'cut.tif'"}};
    for (const auto &[words, status, message] : calls) {
        expect_failure("tilewright stereo -o d.tif left.tif " + words, status, {message});
    }
    EXPECT_EQ(read("d.tif"), "precious");
    EXPECT_EQ(listing(), before);
}

TEST_F(StereoCommand, LeavesNoFileWhenItIsStopped) {
    // The simulator is slow enough to be stopped on its way.
    expect_failure("mkdir out; tilewright stereo left.tif right.tif -o out/d.tif --target spu &\n"
                   "until [ -n \"$(ls -A out)\" ]; do sleep 0.01; done; kill $!; wait $!",
                   128 + SIGTERM, {});
    EXPECT_TRUE(std::filesystem::is_empty(folder / "out"));
}

} // namespace
} // namespace tilewright::test
