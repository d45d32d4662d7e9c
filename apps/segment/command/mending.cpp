#include "apps/segment/command/mending.h"

#include "generators/error.h"

#include <fmt/format.h>
#include <gdcmTrace.h>
#include <glib.h>
#include <itkMetaDataObject.h>
#include <itk_zlib.h>

namespace tilewright::segment {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_header = 16 << 20;

/// `^` and `$` are the ends of each line. The text is bytes, in any encoding.
std::string replaced(const std::string &text, const char *pattern, const char *replacement) {
    const auto flags =
        static_cast<GRegexCompileFlags>(G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW); // NOLINT
    const std::unique_ptr<GRegex, decltype(&g_regex_unref)> regex(g_regex_new(pattern, flags, {}, nullptr),
                                                                  g_regex_unref);
    const std::unique_ptr<char, decltype(&g_free)> result(
        g_regex_replace(regex.get(), text.c_str(), -1, 0, replacement, {}, nullptr), g_free);
    return result != nullptr ? result.get() : text;
}

/// NIfTI's reader gives zeros for what is missing.
bool is_whole_nifti(const itk::ImageIOBase &io) {
    const auto field = [&](const char *name) {
        std::string value = "0";
        itk::ExposeMetaData(io.GetMetaDataDictionary(), name, value);
        return std::stod(value);
    };
    const double bytes =
        field("vox_offset") + (field("bitpix") / 8 * static_cast<double>(io.GetImageSizeInPixels()));
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(io.GetFileName(), "rb"), gzclose);
    // Reading on to the end checks the sum of a compressed file.
    std::array<char, 2> last{};
    return gzseek(file.get(), static_cast<z_off_t>(bytes) - 1, SEEK_SET) >= 0 &&
           gzread(file.get(), last.data(), last.size()) > 0;
}

} // namespace

MendedHeader::MendedHeader(fs::path given) : path(std::move(given)) {
    if (data_file_of(path).empty()) {
        return;
    }
    std::string text = read_text_file(path, longest_header);
    if (replaced(text, "^space:", "") != text) {
        text = replaced(text, R"(^spacings:\s*(\S+) +(\S+) +(\S+)\s*\n((?s).*)^(?=data ?file:))",
                        "\\4space directions: (\\1,0,0) (0,\\2,0) (0,0,\\3)\n");
    }
    if (text == read_file(path, longest_header) || text.find('\0') != std::string::npos) {
        return;
    }
    // The copy reaches the voxels through a link to the header's folder.
    const std::string field = R"(^(?:ElementDataFile *=|data ?file:) *+)";
    text = replaced(text, (field + "(?!LIST\\b|LOCAL\\s|/)").c_str(), "\\0beside/");
    const std::string head = replaced(text, (field + R"(LIST\b.*\n\K(?s).*)").c_str(), "");
    text = head + replaced(text.substr(head.size()), "^[^/\\s]", "beside/\\0");
    workshop_.emplace(fs::temp_directory_path());
    create_directory_symlink(absolute(path).parent_path(), workshop_->path / "beside");
    path = workshop_->path / path.filename();
    StagedFiles files;
    files.add(path, text);
    files.commit();
}

Remarks::Remarks() : usual_(std::cerr.rdbuf(text_.rdbuf())) {
    gdcm::Trace::WarningOn();
}

Remarks::~Remarks() {
    std::cerr.rdbuf(usual_);
}

void read_whole(itk::ImageIOBase &io, void *voxels) {
    // MetaIO says nothing of a compressed stream that ends early, and leaves this in place, in either byte
    // order.
    const std::string_view mark = "!!!!!!!!zzzzzzzz########QQQQQQQQ";
    char *tail = io.GetImageSizeInBytes() < std::ssize(mark)
                     ? nullptr
                     : static_cast<char *>(voxels) + io.GetImageSizeInBytes() - mark.size();
    if (tail != nullptr) {
        std::ranges::copy(mark, tail);
    }
    const Remarks remarks;
    choose_all(io);
    io.Read(voxels);
    const std::array signs{"not read completely", "Uncompress failed", "cannot open slice",
                           "Incomplete Pixel Data"};
    if (std::ranges::any_of(signs, [&](const char *sign) { return remarks.has(sign); }) ||
        (tail != nullptr && std::string_view(tail, mark.size()) == mark) ||
        (std::string_view(io.GetNameOfClass()) == "NiftiImageIO" && !is_whole_nifti(io))) {
        throw Error(fmt::format("the voxels of {} are damaged or cut short",
                                fs::path(io.GetFileName()).filename().string()));
    }
}

} // namespace tilewright::segment
