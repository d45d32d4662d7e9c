// Volumes in files, through ITK's readers and writers.
#pragma once

#include "apps/segment/field.h"
#include "compiler/files.h"
#include "tilewright/segment.h"

#include <memory>

namespace tilewright::segment {

using Vector = std::array<double, 3>;

/// Where the voxels lie in the patient, as ITK has it.
struct Geometry {
    int dimensions = 3;
    Point size{1, 1, 1};
    Vector spacing{1, 1, 1}, origin{};
    std::array<Vector, 3> directions{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}; ///< Of each axis.
    /// The cosine of a gantry's tilt, by which slices are nearer to each other than their origins are.
    double upright = 1;

    /// The spacing, with that between the planes of the slices.
    [[nodiscard]] Vector steps() const { return {spacing[0], spacing[1], spacing[2] * upright}; }
    [[nodiscard]] std::size_t voxels() const { return std::size_t{1} * size[0] * size[1] * size[2]; }
};

/// Packed, with x fastest.
struct VolumeFile {
    /// Uninitialised.
    VolumeFile(const Geometry &place, tw_type type);

    Geometry geometry;
    std::shared_ptr<void> memory;
    tw_view view;

    [[nodiscard]] double at(std::size_t index) const;
    [[nodiscard]] double at(const Point &voxel) const {
        return at(voxel[0] + (view.width * (voxel[1] + (std::size_t{1} * view.height * voxel[2]))));
    }
};

/// NRRD, NIfTI, MetaImage, or DICOM as a file or a folder, with rescaling applied. `series` is the UID of one
/// in that folder, and may be empty if there is no other. Throws Error if it is missing, damaged or not one
/// volume.
VolumeFile read_volume(const std::filesystem::path &path, const std::string &series = "");

/// Where the voxels of a detached header are written. It is empty for other formats.
std::filesystem::path data_file_of(std::filesystem::path header);

/// A file that `files` will put in place.
class VolumeOutput {
public:
    /// Throws UsageError unless the suffix is that of NRRD, NIfTI or MetaImage, or of PNG for a picture, and
    /// Error if the file cannot be written.
    VolumeOutput(StagedFiles &files, std::filesystem::path path, bool is_picture = false);

    /// A picture is RGB, and its size counts pixels.
    void write(const Geometry &geometry, tw_type type, const void *data);

private:
    StagedFiles &files_;
    std::filesystem::path path_, staged_;
    bool is_picture_;
};

} // namespace tilewright::segment
