// What reading and writing share. ITK's headers are slow to compile, so few files include this.
#pragma once

#include "apps/segment/command/volume_file.h"

#include <itkImageIOBase.h>

namespace tilewright::segment {

/// In the order of tw_type, from TW_U8.
inline constexpr std::array itk_types{itk::IOComponentEnum::UCHAR,  itk::IOComponentEnum::CHAR,
                                      itk::IOComponentEnum::USHORT, itk::IOComponentEnum::SHORT,
                                      itk::IOComponentEnum::UINT,   itk::IOComponentEnum::INT,
                                      itk::IOComponentEnum::FLOAT,  itk::IOComponentEnum::DOUBLE};

/// A new folder, which goes again with all that it holds.
class Workshop {
public:
    explicit Workshop(const std::filesystem::path &parent);
    Workshop(const Workshop &) = delete;
    Workshop &operator=(const Workshop &) = delete;
    ~Workshop();

    std::filesystem::path path;
};

/// The file's suffix in lower case, with both parts of .nii.gz.
std::string suffix_of(const std::filesystem::path &path);

/// For NRRD, NIfTI or MetaImage, and otherwise null.
itk::ImageIOBase::Pointer io_for(const std::string &suffix);

/// Makes the whole image the region to read or write.
void choose_all(itk::ImageIOBase &io);

/// What went wrong, without ITK's class names and addresses.
std::string reason_of(const itk::ExceptionObject &error);

} // namespace tilewright::segment
