// Against ITK's threshold level set. Its front never enters the volume's outermost voxels, so these keep
// clear.
#include "apps/segment/command/volume_file.h"
#include "tests/segment/segmenter.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

namespace tilewright::test {
namespace {

using reference::Growth;
using reference::Volume;

/// A noisy, lumpy hill that falls from 200 to 0.
Volume hill(const std::array<double, 3> &spacing) {
    Random random(6);
    return volume_of({34, 30, 26}, spacing, [&](int x, int y, int z) {
        const double lumps = 25 * std::sin(x * 0.7) * std::cos(y * 0.6) * std::cos(z * 0.8);
        const double radius = std::hypot((x - 17) / 17.0, (y - 15) / 15.0, (z - 13) / 13.0);
        return (200 * std::exp(-std::pow(radius / 0.62, 4))) + lumps + random.real(-8, 8);
    });
}

double dice_with_itk(const Volume &volume, const Growth &growth, int iterations = 0) {
    Segmenter segmenter(volume);
    segmenter.run(growth, iterations);
    return reference::dice(segmenter.mask(), reference::itk_segment(volume, growth, iterations).mask);
}

TEST(SegmentBesideItk, EachParameterMeansTheSame) {
    const Volume volume = hill({0.8, 1, 2});
    const Growth plain{{{17, 15, 13}}, 7, 90, 400};
    const auto with = [&](double Growth::*parameter, double value) {
        Growth growth = plain;
        growth.*parameter = value;
        return growth;
    };
    Segmenter segmenter(volume);
    segmenter.run(plain);
    const reference::Mask usual = segmenter.mask();
    EXPECT_GT(dice_with_itk(volume, plain), 0.99);
    for (const Growth &growth :
         {with(&Growth::curvature, 150), with(&Growth::propagation, 0.007), with(&Growth::edge_weight, -3),
          with(&Growth::edge_weight, 1), with(&Growth::upper, 185)}) {
        EXPECT_GT(dice_with_itk(volume, growth), 0.985);
        // The parameter makes more of a difference than that.
        segmenter.run(growth);
        EXPECT_LT(reference::dice(segmenter.mask(), usual), 0.97);
    }
}

TEST(SegmentBesideItk, AnIterationGoesAsFar) {
    for (const int iterations : {10, 25}) {
        EXPECT_GT(dice_with_itk(hill({1, 1, 1}), {{{15, 15, 13}, {20, 14, 12}}, 2.5, 90, 400}, iterations),
                  0.9);
    }
}

TEST(SegmentBesideItk, FindsWhiteMatter) {
    const auto path = shared_data() / "volumes/KmeansTest_T1UCharRaw.nii.gz";
    if (!exists(path)) {
        GTEST_SKIP() << "there is no " << path;
    }
    const segment::VolumeFile file = segment::read_volume(path);
    const Volume volume = volume_of(file.geometry.size, file.geometry.spacing,
                                    [&](int x, int y, int z) { return file.at({x, y, z}); });
    EXPECT_GT(dice_with_itk(volume, {{{74, 71, 24}}, 6, 92, 115, 10}), 0.99);
}

} // namespace
} // namespace tilewright::test
