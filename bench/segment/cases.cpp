#include "bench/segment/cases.h"

#include "apps/segment/command/volume_file.h"

#include <cmath>
#include <fmt/format.h>

namespace tilewright::bench {
namespace {

reference::Volume read(const std::filesystem::path &path) {
    const segment::VolumeFile file = segment::read_volume(path);
    reference::Volume volume{file.geometry.size, file.geometry.steps(), {}};
    for (std::size_t i = 0; i < file.geometry.voxels(); ++i) {
        volume.voxels.push_back(static_cast<float>(file.at(i)));
    }
    return volume;
}

/// It stays a volume of whole numbers, as it does in ITK's resampling.
Case resampled(const Case &given, const std::array<int, 3> &size) {
    Case finer{fmt::format("{}, {}", given.name, fmt::join(size, "x")),
               reference::resampled(given.volume, size), given.growth};
    for (float &value : finer.volume.voxels) {
        value = std::round(value);
    }
    for (int axis = 0; axis < 3; ++axis) {
        int &index = finer.growth.seeds[0][axis];
        index =
            static_cast<int>(std::lround(index * given.volume.spacing[axis] / finer.volume.spacing[axis]));
    }
    return finer;
}

} // namespace

std::vector<Case> sample_cases(const std::filesystem::path &folder) {
    const Case white{
        "white matter", read(folder / "KmeansTest_T1UCharRaw.nii.gz"), {{{74, 71, 24}}, 6, 92, 115}, 0.97};
    const Case soft{"soft tissue", read(folder / "headsq.nrrd"), {{{31, 43, 9}}, 6.4, 500, 1150}, 0.97};
    const Case skull{"skull", read(folder / "CT_pitch.nii.gz"), {{{59, 199, 10}}, 3, 200, 255}, 0.97};
    const auto stiffer = [](Case given, double curvature) {
        given.growth.curvature = curvature;
        return given;
    };
    return {white,
            stiffer(white, 10),
            soft,
            stiffer(soft, 100),
            skull,
            stiffer(skull, 10),
            resampled(soft, {256, 256, 80}),
            {"head", read(folder / "HeadMRVolume.mhd"), {{{27, 40, 14}}, 8, 50, 255}},
            {"ventricles", read(folder / "BrainProtonDensity3Slices.mha"), {{{115, 82, 1}}, 2, 210, 255}},
            {"bone", read(folder / "headsq.nrrd"), {{{46, 31, 23}}, 4, 1150, 4095}},
            {"bone, DICOM", read(folder / "dicom_ct_head"), {{{240, 73, 1}}, 2, 300, 3000}}};
}

} // namespace tilewright::bench
