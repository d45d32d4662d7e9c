// `tilewright segment`, as a user types it.
#include "apps/segment/command/volume_file.h"
#include "pictures/picture.h"
#include "tests/segment/segmenter.h"
#include "tests/support/pixels.h"
#include "tests/support/shell.h"

namespace tilewright::test {
namespace {

using segment::read_volume;
using segment::VolumeFile;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

template <typename T>
std::string bytes_of(T value) {
    return {reinterpret_cast<const char *>(&value), sizeof value};
}

/// A slice of 20x16 that holds a box of 12x10 if it is one of the middle 6 of 8.
std::string slice(int z, int inside = 1000, int outside = -1000) {
    std::string samples;
    for (int i = 0; i < 20 * 16; ++i) {
        const bool is_in_box = i % 20 >= 3 && i % 20 < 15 && i / 20 >= 2 && i / 20 < 12 && z >= 1 && z < 7;
        samples += bytes_of(static_cast<std::int16_t>(is_in_box ? inside : outside));
    }
    return samples;
}

/// In explicit little-endian form. Its values are `slope` times what is stored, less 1024.
std::string dicom(int z, int slope, const std::string &series = "1.2.3", double y = 0) {
    const auto element = [](int group, int number, const std::string &type, std::string value) {
        value.resize(value.size() + (value.size() % 2), type == "UI" ? '\0' : ' ');
        const std::string length = type == "OW"
                                       ? bytes_of<std::uint16_t>(0) + bytes_of<std::uint32_t>(value.size())
                                       : bytes_of<std::uint16_t>(value.size());
        return bytes_of<std::uint16_t>(group) + bytes_of<std::uint16_t>(number) + type + length + value;
    };
    const auto word = [&](int number, int value) {
        return element(0x28, number, "US", bytes_of<std::uint16_t>(value));
    };
    const std::string ct = "1.2.840.10008.5.1.4.1.1.2";
    const std::string meta = element(2, 2, "UI", ct) + element(2, 0x10, "UI", "1.2.840.10008.1.2.1");
    return std::string(128, '\0') + "DICM" + element(2, 0, "UL", bytes_of<std::uint32_t>(meta.size())) +
           meta + element(8, 0x16, "UI", ct) + element(8, 0x60, "CS", "CT") +
           element(0x20, 0xE, "UI", series) + element(0x20, 0x32, "DS", fmt::format("5\\{}\\{}", y, 2 * z)) +
           element(0x20, 0x37, "DS", R"(1\0\0\0\1\0)") + word(2, 1) + element(0x28, 4, "CS", "MONOCHROME2") +
           word(0x10, 16) + word(0x11, 20) + element(0x28, 0x30, "DS", "1.5\\0.5") + word(0x100, 16) +
           word(0x101, 16) + word(0x102, 15) + word(0x103, 1) + element(0x28, 0x1052, "DS", "-1024") +
           element(0x28, 0x1053, "DS", std::to_string(slope)) +
           element(0x7FE0, 0x10, "OW", slice(z, 2024 / slope, 24 / slope));
}

class SegmentCommand : public InFolder {
protected:
    SegmentCommand() {
        for (int z = 0; z < 8; ++z) {
            voxels_ += slice(z);
        }
        write("box.nrrd",
              "NRRD0004\ntype: short\ndimension: 3\nspace: left-posterior-superior\nsizes: 20 16 8\n"
              "space directions: (0,0.5,0) (-1.5,0,0) (0,0,2)\nspace origin: (7,-8,9.5)\n"
              "endian: little\nencoding: raw\n\n" +
                  voxels_);
    }

    static std::string command(const std::string &volume, const std::string &more = "-o mask.nrrd") {
        return fmt::format("tilewright segment {} --seed 8,6,3 --radius 3 --lower 0 --upper 2000 {}", volume,
                           more);
    }

    void write_series(const std::string &name, double shear = 0) const {
        create_directory(folder / name);
        for (int z = 0; z < 8; ++z) {
            write(fmt::format("{}/IM{}", name, z * 3 % 8), dicom(z, 1 + (z % 2), "1.2.3", z * shear));
        }
    }

    void expect_box(const std::string &volume) const {
        EXPECT_THAT(succeed(command(volume)),
                    HasSubstr("volume: 1080 mm3 (720 voxels)\nthe front stopped after"))
            << volume;
    }

    void expect_no_output() const { EXPECT_EQ(succeed("ls -A | grep -i -e mask -e tilewright || true"), ""); }

    std::string voxels_;
    std::string meta_ =
        "NDims = 3\r\nDimSize = 20 16 8\r\nElementSpacing = 0.5 1.5 2\r\nElementType = MET_SHORT\r\n";
};

TEST_F(SegmentCommand, KeepsTheGeometryInEveryFormat) {
    const VolumeFile box = read_volume(folder / "box.nrrd");
    for (const std::string name : {"a.nrrd", "b.nhdr", "c.nii", "D.NII.GZ", "e.mha", "f.mhd"}) {
        succeed(command("box.nrrd", "-o " + name));
        const VolumeFile mask = read_volume(folder / name);
        ASSERT_EQ(mask.geometry.size, (Voxel{20, 16, 8}));
        EXPECT_EQ(mask.view.type, TW_U8);
        EXPECT_THAT(mask.geometry.spacing, Pointwise(DoubleNear(1e-6), {0.5, 1.5, 2.0})) << name;
        EXPECT_THAT(mask.geometry.origin, Pointwise(DoubleNear(1e-6), {7.0, -8.0, 9.5})) << name;
        EXPECT_THAT(mask.geometry.directions[1], Pointwise(DoubleNear(1e-6), {-1, 0, 0})) << name;
        for (std::size_t i = 0; i < mask.geometry.voxels(); ++i) {
            ASSERT_EQ(mask.at(i), box.at(i) > 0) << name;
        }
        EXPECT_THAT(
            succeed("tilewright segment box.nrrd --lower 0 --upper 2000 --iterations 3 -o m.nii --start " +
                    name),
            HasSubstr("(720 voxels)\nthe front was still moving at the limit of 3 iterations"));
    }
}

TEST_F(SegmentCommand, WritesTheLevelSetAndAPreview) {
    succeed(command("box.nrrd", "-o mask.nrrd --level-set level.nii --preview slices.png"));
    const VolumeFile level = read_volume(folder / "level.nii");
    EXPECT_NEAR(level.at({14, 6, 3}), -0.25, 0.02);
    EXPECT_NEAR(level.at({15, 6, 3}), 0.25, 0.02);
    // The first slice is 10 mm by 24, and the box begins 1.5 mm from its left.
    const Pixels picture(read_picture(folder / "slices.png").view);
    ASSERT_EQ(picture.height, 512);
    const auto colour = [&](int x) { return std::array{picture(x, 200, 0), picture(x, 200, 1)}; };
    EXPECT_THAT(colour(31), testing::ElementsAre(0, 0));
    EXPECT_THAT(colour(32), testing::ElementsAre(255, 48));
    EXPECT_THAT(colour(33), testing::ElementsAre(255, 255));
}

TEST_F(SegmentCommand, ReadsHeadersAsEditorsSaveThem) {
    succeed("mkdir 'a b'");
    write("a b/box.raw", voxels_);
    std::string list;
    for (int z = 0; z < 8; ++z) {
        write(fmt::format("a b/slice.{}", z), slice(z));
        list += fmt::format("slice.{}\n", z);
    }
    const std::string nrrd =
        "NRRD0004\ndimension: 3\nsizes: 20 16 8\nspacings: 0.5 1.5 2\nendian: little\ntype: short\n"
        "encoding: raw\nspace: 3D-left-handed\ndata file: ";
    write("a b/BOX.MHD", "\xEF\xBB\xBF" + meta_ + "ElementDataFile = box.raw\r\n");
    write("a b/numbered.nhdr", nrrd + "slice.%d 0 7 1\n");
    write("a b/listed.nhdr", "\xEF\xBB\xBF" + nrrd + "LIST\n" + list);
    for (const std::string name : {"BOX.MHD", "numbered.nhdr", "listed.nhdr"}) {
        expect_box("'a b'/" + name);
    }
}

TEST_F(SegmentCommand, RescalesNifti) {
    succeed(command("box.nrrd", "-o ones.nii"));
    // Its scl_slope and scl_inter.
    write("scaled.nii", read("ones.nii").replace(112, 8, bytes_of(2000.F) + bytes_of(-1000.F)));
    expect_box("scaled.nii");
}

TEST_F(SegmentCommand, SegmentsAnImageIn2D) {
    write("flat.mha",
          "NDims = 2\nDimSize = 20 16\nElementType = MET_SHORT\nElementDataFile = LOCAL\n" + slice(3));
    EXPECT_THAT(succeed("tilewright segment flat.mha --seed 8,6 --lower 0 --upper inf -o mask.mha"),
                HasSubstr("area: 120 mm2"));
}

TEST_F(SegmentCommand, ReadsADicomFolder) {
    write_series("ct");
    write("ct/notes.txt", "not an image");
    expect_box("ct");
    EXPECT_THAT(read_volume(folder / "mask.nrrd").geometry.origin, Pointwise(DoubleNear(1e-6), {5, 0, 0}));
    // A gantry's tilt shears the box, and keeps its volume.
    write_series("tilted", 0.7);
    expect_box("tilted");

    write("ct/other", dicom(0, 1, "1.2.4"));
    expect_failure(command("ct"), 2, {"--series", "1.2.3 (8 files)", "1.2.4"});
    expect_box("ct --series 1.2.3");
    succeed("rm ct/other ct/IM1");
    expect_failure(command("ct"), 1, {"not evenly spaced"});
}

TEST_F(SegmentCommand, RefusesFilesThatAreCutShort) {
    succeed(command("box.nrrd", "-o a.nii.gz --level-set b.nii"));
    write("c.mha", meta_ + "ElementDataFile = LOCAL\n" + voxels_);
    write("d.mhd", meta_ + "ElementDataFile = d.raw\n");
    write("d.raw", voxels_);
    write("e.mhd", meta_ + "CompressedData = True\nElementDataFile = e.zraw\n");
    write_series("ct");
    succeed("gzip <d.raw >e.zraw");
    expect_box("e.mhd");
    succeed("rm mask.nrrd; truncate -s -20 a.nii.gz b.nii c.mha d.raw e.zraw ct/IM4 box.nrrd");
    for (const std::string name :
         {"a.nii.gz", "b.nii", "c.mha", "d.mhd", "e.mhd", "ct", "ct/IM4", "box.nrrd"}) {
        expect_failure(command(name), 1, {"cannot read " + name, "cut short"});
    }
    expect_no_output();
}

TEST_F(SegmentCommand, SaysWhatIsWrongAndLeavesNothing) {
    const std::string start = "tilewright segment box.nrrd -o mask.nrrd ";
    expect_failure(start + "--seed 8,16,3 --lower 0 --upper 9", 2, {"8,16,3", "20x16x8"});
    expect_failure(start + "--seed 8,6 --lower 0 --upper 9", 2, {"`8,6`", "X,Y,Z"});
    expect_failure(start + "--seed 8,6,3 --lower 9 --upper -4", 2, {"lower is 9 and upper is -4"});
    expect_failure(start + "--seed 18,14,0 --radius 1 --lower 0 --upper 2000", 1,
                   {"vanished", "value -1000"});
    expect_failure(command("absent.nii"), 1, {"absent.nii", "No such file"});
    expect_failure(command("coffee.png"), 1, {"not DICOM"});
    expect_failure(command("box.nrrd", "-o mask.tif"), 2, {".nii.gz"});
    expect_failure(command("box.nrrd", "-o ./box.nrrd"), 2, {"box.nrrd"});
    expect_failure("trap '' XFSZ; ulimit -f 1; " + command("box.nrrd", "-o mask.mha"), 1,
                   {"cannot write mask.mha"});
    expect_no_output();
}

TEST_F(SegmentCommand, RunsOnSpes) {
    succeed(command("box.nrrd", "-o cpu.nrrd --iterations 6"));
    succeed(command("box.nrrd", "-o spu.nrrd --iterations 6 --target spu --spes 6 --stats stats.json"));
    EXPECT_EQ(read("spu.nrrd"), read("cpu.nrrd"));
    EXPECT_THAT(read("stats.json"), HasSubstr("\"cycles\""));
}

} // namespace
} // namespace tilewright::test
