#include "apps/segment/command/mending.h"
#include "generators/error.h"

#include <fmt/format.h>
#include <itkGDCMImageIO.h>
#include <itkGDCMSeriesFileNames.h>
#include <numeric>

namespace tilewright::segment {
namespace {

namespace fs = std::filesystem;

/// How far a slice may be from its place in an even stack, in slices.
constexpr double most_unevenness = 0.1;

template <typename T>
double sample(const void *data, std::size_t index) {
    return static_cast<double>(static_cast<const T *>(data)[index]);
}

double dot(const Vector &a, const Vector &b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Vector difference(const Vector &a, const Vector &b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

Geometry geometry_of(const itk::ImageIOBase &io) {
    if (io.GetNumberOfComponents() != 1) {
        throw Error(fmt::format("each voxel has {} values; give a volume of one, such as one channel",
                                io.GetNumberOfComponents()));
    }
    Geometry geometry{.dimensions = std::clamp(static_cast<int>(io.GetNumberOfDimensions()), 2, 3)};
    for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis) {
        const auto side = io.GetDimensions(axis);
        const std::array<unsigned, 4> most{TW_SEGMENT_MAX_SIDE, TW_SEGMENT_MAX_SIDE, TW_SEGMENT_MAX_DEPTH, 1};
        if (const unsigned limit = most.at(std::min(axis, 3U)); side < 1 || side > limit) {
            throw Error(
                fmt::format("it has {} voxels along its axis {}, where the limit is {}; give a part of it",
                            side, axis + 1, limit));
        }
        if (axis < 3) {
            geometry.size[axis] = static_cast<int>(side);
            geometry.spacing[axis] = std::abs(io.GetSpacing(axis));
            geometry.origin[axis] = io.GetOrigin(axis);
            const std::vector<double> direction = io.GetDirection(axis);
            for (std::size_t i = 0; i < std::min<std::size_t>(direction.size(), 3); ++i) {
                geometry.directions[axis][i] = io.GetSpacing(axis) < 0 ? -direction[i] : direction[i];
            }
        }
    }
    const auto &[u, v, w] = geometry.directions;
    const Vector normal{(u[1] * v[2]) - (u[2] * v[1]), (u[2] * v[0]) - (u[0] * v[2]),
                        (u[0] * v[1]) - (u[1] * v[0])};
    // A cosine that is 1 but for a header's few digits stays 1.
    const double cosine = std::abs(dot(normal, w));
    geometry.upright = cosine > 0 && cosine < 0.999 ? cosine : 1;
    return geometry;
}

VolumeFile read_with(itk::ImageIOBase &io, const fs::path &path) {
    io.SetFileName(path);
    io.ReadImageInformation();
    const auto *const known = std::ranges::find(itk_types, io.GetComponentType());
    const bool is_long = known == itk_types.end();
    if (is_long && io.GetComponentSize() != sizeof(double)) {
        throw Error("its voxels are of an unknown type");
    }
    VolumeFile file(geometry_of(io),
                    is_long ? TW_F64 : static_cast<tw_type>(TW_U8 + (known - itk_types.begin())));
    read_whole(io, file.view.data);
    const bool is_signed = io.GetComponentType() == itk::IOComponentEnum::LONG ||
                           io.GetComponentType() == itk::IOComponentEnum::LONGLONG;
    for (std::size_t i = 0; is_long && i < file.geometry.voxels(); ++i) {
        const double value = (is_signed ? sample<std::int64_t> : sample<std::uint64_t>)(file.view.data, i);
        std::memcpy(static_cast<double *>(file.view.data) + i, &value, sizeof value);
    }
    return file;
}

/// In the order of their positions.
std::vector<std::string> files_of_series(const fs::path &folder, const std::string &series) {
    const auto names = itk::GDCMSeriesFileNames::New();
    names->SetUseSeriesDetails(false);
    names->SetDirectory(folder);
    const std::vector<std::string> all = names->GetSeriesUIDs();
    if (all.empty()) {
        throw Error("it is a folder with no DICOM images directly in it");
    }
    if (series.empty() ? all.size() > 1 : std::ranges::count(all, series) == 0) {
        std::string choices;
        for (const std::string &uid : all) {
            choices += fmt::format("\n  {} ({} files)", uid, names->GetFileNames(uid).size());
        }
        throw UsageError(
            fmt::format("give --series with one of the series in {}:{}", folder.string(), choices));
    }
    return names->GetFileNames(series.empty() ? all[0] : series);
}

/// Copies `count` samples, which become floats if the types differ.
void copy_samples(const VolumeFile &from, const VolumeFile &to, std::size_t first, std::size_t count) {
    const std::size_t bytes = tw_type_size(to.view.type);
    if (from.view.type == to.view.type) {
        std::memcpy(static_cast<char *>(to.view.data) + (first * bytes), from.view.data, count * bytes);
        return;
    }
    for (std::size_t i = 0; i < count; ++i) {
        static_cast<float *>(to.view.data)[first + i] = static_cast<float>(from.at(i));
    }
}

void set_slice_spacing(Geometry &geometry, const std::vector<Vector> &origins,
                       const std::vector<std::string> &names) {
    const Vector span = difference(origins.back(), origins[0]);
    const double gaps = static_cast<double>(origins.size()) - 1;
    const double step = dot(span, geometry.directions[2]) / gaps;
    for (std::size_t z = 1; z < origins.size(); ++z) {
        const double gap = dot(difference(origins[z], origins[z - 1]), geometry.directions[2]);
        if (std::abs(gap - step) >= most_unevenness * std::abs(step)) {
            throw Error(
                fmt::format("its slices are not evenly spaced: {} is {:g} mm from the one before, and the "
                            "mean is {:g} mm; look for missing or repeated slices",
                            names[z], gap, step));
        }
    }
    geometry.spacing[2] = std::sqrt(dot(span, span)) / gaps;
    geometry.upright = std::abs(step) / geometry.spacing[2];
    for (double &part : geometry.directions[2]) {
        part = step < 0 ? -part : part;
    }
}

VolumeFile read_series(const std::vector<std::string> &names) {
    const auto io = itk::GDCMImageIO::New();
    VolumeFile first = read_with(*io, names[0]);
    if (names.size() == 1) {
        return first;
    }
    Geometry geometry = first.geometry;
    geometry.size[2] = static_cast<int>(names.size());
    VolumeFile volume(geometry, first.view.type);
    const std::size_t area = first.geometry.voxels();
    std::vector<Vector> origins;
    for (const std::string &name : names) {
        const VolumeFile slice = origins.empty() ? first : read_with(*io, name);
        if (slice.geometry.size != Point{geometry.size[0], geometry.size[1], 1} ||
            std::abs(dot(slice.geometry.directions[2], geometry.directions[2])) < 0.999) {
            throw Error(
                fmt::format("{} is not a single slice of the size and direction of {}", name, names[0]));
        }
        // Each slice has its own rescaling, and so its own type.
        if (slice.view.type != volume.view.type && volume.view.type != TW_F32) {
            const VolumeFile floats(geometry, TW_F32);
            copy_samples(volume, floats, 0, origins.size() * area);
            volume = floats;
        }
        copy_samples(slice, volume, origins.size() * area, area);
        origins.push_back(slice.geometry.origin);
    }
    set_slice_spacing(volume.geometry, origins, names);
    return volume;
}

VolumeFile read_any(const fs::path &path, const std::string &series) {
    if (const auto io = io_for(suffix_of(path)); io != nullptr && !is_directory(path)) {
        return read_with(*io, MendedHeader(path).path);
    }
    if (is_directory(path)) {
        return read_series(files_of_series(path, series));
    }
    if (!itk::GDCMImageIO::New()->CanReadFile(path.c_str())) {
        throw Error(
            "it is not DICOM, and is not named as NRRD (.nrrd, .nhdr), NIfTI (.nii, .nii.gz) or MetaImage "
            "(.mha, .mhd)");
    }
    return read_series({path});
}

} // namespace

VolumeFile::VolumeFile(const Geometry &place, tw_type type)
    : geometry(place),
      memory(operator new(place.voxels() * tw_type_size(type)), [](void *done) { operator delete(done); }),
      view(tw_volume(memory.get(), type, place.size[0], place.size[1], place.size[2])) {}

double VolumeFile::at(std::size_t index) const {
    // In the order of tw_type.
    static constexpr std::array readers{sample<std::uint8_t>, sample<std::int8_t>,   sample<std::uint16_t>,
                                        sample<std::int16_t>, sample<std::uint32_t>, sample<std::int32_t>,
                                        sample<float>,        sample<double>};
    return readers[view.type - TW_U8](view.data, index);
}

VolumeFile read_volume(const fs::path &path, const std::string &series) {
    if (!is_directory(path)) {
        read_file(path, 1);
    }
    itk::Object::GlobalWarningDisplayOff();
    const Remarks unheard;
    try {
        return read_any(path, series);
    } catch (const UsageError &) {
        throw;
    } catch (const Error &error) {
        throw Error(fmt::format("cannot read {}: {}", path.string(), error.what()));
    } catch (const itk::ExceptionObject &error) {
        throw Error(
            fmt::format("cannot read {}: it is damaged or cut short ({})", path.string(), reason_of(error)));
    }
}

} // namespace tilewright::segment
