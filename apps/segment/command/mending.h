// Where ITK's readers refuse a sound file, or take a damaged one.
#pragma once

#include "apps/segment/command/itk_io.h"

#include <optional>
#include <sstream>

namespace tilewright::segment {

/// A detached header as ITK can read it: with no byte-order mark, and with no NRRD `spacings` beside a
/// `space`.
class MendedHeader {
public:
    explicit MendedHeader(std::filesystem::path given);

    /// That of a copy, or the given one if there was nothing to mend.
    std::filesystem::path path;

private:
    std::optional<Workshop> workshop_;
};

/// Takes what is written to std::cerr while it lives. MetaIO and GDCM write there.
class Remarks {
public:
    Remarks();
    Remarks(const Remarks &) = delete;
    Remarks &operator=(const Remarks &) = delete;
    ~Remarks();

    [[nodiscard]] bool has(const char *words) const { return text_.view().find(words) != std::string::npos; }

private:
    std::ostringstream text_;
    std::streambuf *usual_;
};

/// Reads all voxels. Throws Error if some are missing, which most of ITK's readers at best remark on.
void read_whole(itk::ImageIOBase &io, void *voxels);

} // namespace tilewright::segment
