#include "apps/segment/command/itk_io.h"
#include "generators/error.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <itkMetaImageIO.h>
#include <itkNiftiImageIO.h>
#include <itkNrrdImageIO.h>
#include <itkPNGImageIO.h>

namespace tilewright::segment {
namespace {

namespace fs = std::filesystem;

void describe(itk::ImageIOBase &io, const Geometry &geometry, tw_type type) {
    io.SetNumberOfDimensions(geometry.dimensions);
    for (int axis = 0; axis < geometry.dimensions; ++axis) {
        io.SetDimensions(axis, geometry.size[axis]);
        io.SetSpacing(axis, geometry.spacing[axis]);
        io.SetOrigin(axis, geometry.origin[axis]);
        io.SetDirection(axis, std::vector(geometry.directions[axis].begin(),
                                          geometry.directions[axis].begin() + geometry.dimensions));
    }
    io.SetComponentType(itk_types.at(type - TW_U8));
    choose_all(io);
}

} // namespace

Workshop::Workshop(const fs::path &parent) {
    std::string name = parent / ".tilewright-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw std::system_error(errno, std::generic_category(), "cannot make a folder in " + parent.string());
    }
    path = name;
}

Workshop::~Workshop() {
    std::error_code ignored;
    remove_all(path, ignored);
}

std::string suffix_of(const fs::path &path) {
    const std::string name = boost::to_lower_copy(path.filename().string());
    return name.ends_with(".nii.gz") ? ".nii.gz" : fs::path(name).extension();
}

itk::ImageIOBase::Pointer io_for(const std::string &suffix) {
    if (suffix == ".nrrd" || suffix == ".nhdr") {
        return itk::NrrdImageIO::New().GetPointer();
    }
    if (suffix == ".nii" || suffix == ".nii.gz") {
        return itk::NiftiImageIO::New().GetPointer();
    }
    return suffix == ".mha" || suffix == ".mhd" ? itk::MetaImageIO::New().GetPointer() : nullptr;
}

void choose_all(itk::ImageIOBase &io) {
    itk::ImageIORegion region(io.GetNumberOfDimensions());
    for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis) {
        region.SetSize(axis, io.GetDimensions(axis));
    }
    io.SetIORegion(region);
}

std::string reason_of(const itk::ExceptionObject &error) {
    std::string text = error.GetDescription();
    const std::size_t address = text.find("): ");
    text.erase(0, address == std::string::npos ? 0 : address + 3);
    text.erase(text.find_last_not_of(" \n") + 1);
    std::ranges::replace(text, '\n', ' ');
    return text;
}

fs::path data_file_of(fs::path header) {
    return suffix_of(header) == ".mhd" || suffix_of(header) == ".nhdr" ? header.replace_extension(".raw")
                                                                       : "";
}

VolumeOutput::VolumeOutput(StagedFiles &files, fs::path path, bool is_picture)
    : files_(files), path_(std::move(path)), is_picture_(is_picture) {
    if (is_picture ? suffix_of(path_) != ".png" : io_for(suffix_of(path_)) == nullptr) {
        throw UsageError(fmt::format("cannot write {}: end its name with {}", path_.string(),
                                     is_picture ? ".png" : ".nrrd, .nhdr, .nii, .nii.gz, .mha or .mhd"));
    }
    if (const fs::path data = data_file_of(path_); exists(data) && !exists(path_)) {
        throw UsageError(
            fmt::format("{} would put its voxels in {}, which is another file's; choose another name",
                        path_.string(), data.string()));
    }
    staged_ = files.add(path_);
}

void VolumeOutput::write(const Geometry &geometry, tw_type type, const void *data) {
    const std::string suffix = suffix_of(path_);
    const auto io =
        is_picture_ ? itk::ImageIOBase::Pointer(itk::PNGImageIO::New().GetPointer()) : io_for(suffix);
    describe(*io, geometry, type);
    if (is_picture_) {
        io->SetPixelType(itk::IOPixelEnum::RGB);
        io->SetNumberOfComponents(3);
        io->SetUseCompression(true);
    }
    // ITK's writers go by a file's name, and may add a second file.
    const Workshop workshop(staged_.parent_path());
    const std::string name = path_.filename();
    const fs::path file = workshop.path / (name.substr(0, name.size() - suffix.size()) + suffix);
    try {
        io->SetFileName(file);
        io->Write(data);
    } catch (const itk::ExceptionObject &error) {
        throw Error(fmt::format("cannot write {}: {}", path_.string(), reason_of(error)));
    }
    // Some of ITK's writers say nothing of a full disk.
    try {
        if (!is_picture_) {
            read_volume(file);
        }
    } catch (const Error &) {
        throw Error(
            fmt::format("cannot write {}: it came out incomplete; is the disk full?", path_.string()));
    }
    const auto move = [](const fs::path &from, const fs::path &to) {
        permissions(from, status(to).permissions());
        rename(from, to);
    };
    move(file, staged_);
    if (!data_file_of(file).empty()) {
        move(data_file_of(file), files_.add(data_file_of(path_)));
    }
}

} // namespace tilewright::segment
