#include "apps/stereo/command/source.h"

#include <algorithm>
#include <cmath>

namespace tilewright::stereo {
namespace {

constexpr std::array luma{0.299F, 0.587F, 0.114F};

template <typename Change>
void combine(const tw_view &to, const tw_view &with, const Change &change) {
    for (int y = 0; y < to.height; ++y) {
        auto *row = apps::row_of<float>(to, y);
        std::transform(row, row + to.width, apps::row_of<float>(with, y), row, change);
    }
}

} // namespace

Source::Source(const std::filesystem::path &path)
    : path_(path), file_(GDALDataset::Open(path.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR)) {
    check_gdal(file_ != nullptr, "read", path);
    if (const char *orientation = file_->GetMetadataItem("EXIF_Orientation")) {
        orientation_ = static_cast<int>(std::clamp(CPLScanLong(orientation, 2), 1L, 8L));
    }

    std::vector<Band> colours;
    for (GDALRasterBand *band : file_->GetBands()) {
        const GDALColorInterp meaning = band->GetColorInterpretation();
        if (meaning >= GCI_RedBand && meaning <= GCI_BlueBand) {
            colours.push_back({band, luma[meaning - GCI_RedBand]});
        }
        if (meaning != GCI_AlphaBand) {
            bands_.push_back({band, 1});
        }
    }
    if (colours.size() == luma.size()) {
        bands_ = colours;
    }
    if (bands_.empty() || GDALDataTypeIsComplex(bands_[0].samples->GetRasterDataType()) != 0) {
        throw Error(fmt::format("'{}' has no band of real numbers", path.string()));
    }
    GDALRasterBand &first = *bands_[0].samples;
    if (const GDALColorTable *table = first.GetColorTable(); table != nullptr && bands_.size() == 1) {
        for (int i = 0; i < table->GetColorEntryCount(); ++i) {
            const GDALColorEntry &entry = *table->GetColorEntry(i);
            palette_.push_back(
                entry.c4 == 0 ? NAN : (luma[0] * entry.c1) + (luma[1] * entry.c2) + (luma[2] * entry.c3));
        }
    }
    mask_ = first.GetMaskFlags() == GMF_ALL_VALID ? nullptr : first.GetMaskBand();
}

void Source::read(const Rectangle &part, const tw_view &to) const {
    // A few rows at a time, so that the blocks of all bands stay in GDAL's cache.
    constexpr int rows = 16;
    for (int y = 0; y < part.height; y += rows) {
        const int count = std::min(rows, part.height - y);
        read_rows({part.x, part.y + y, part.width, count}, apps::part_of(to, 0, y, part.width, count));
    }
}

void Source::read_rows(const Rectangle &part, const tw_view &to) const {
    read_band(*bands_[0].samples, part, to);
    if (!palette_.empty()) {
        combine(to, to, [&](float index, float) {
            return index >= 0 && index < static_cast<float>(palette_.size())
                       ? palette_[static_cast<std::size_t>(index)]
                       : NAN;
        });
    }
    const Array more(tw_context{}, TW_F32, part.width, part.height);
    for (std::size_t i = 1; i < bands_.size(); ++i) {
        read_band(*bands_[i].samples, part, more.view());
        combine(to, more.view(),
                [own = i == 1 ? bands_[0].weight : 1, added = bands_[i].weight](float sum, float sample) {
                    return (own * sum) + (added * sample);
                });
    }
    if (mask_ != nullptr) {
        read_band(*mask_, part, more.view());
        combine(to, more.view(), [](float sample, float is_there) { return is_there != 0 ? sample : NAN; });
    }
}

void Source::read_band(GDALRasterBand &band, Rectangle part, const tw_view &to) const {
    auto *corner = static_cast<char *>(to.data);
    GSpacing across = to.pixel_stride;
    GSpacing down = to.row_stride;
    if (is_transposed()) {
        part = {part.y, part.x, part.height, part.width};
        std::swap(across, down);
    }
    const auto mirror = [&](int &start, int length, int whole, GSpacing &stride) {
        start = whole - start - length;
        corner += (length - 1) * stride;
        stride = -stride;
    };
    if (orientation_ == 2 || orientation_ == 3 || orientation_ >= 7) {
        mirror(part.x, part.width, band.GetXSize(), across);
    }
    if (orientation_ == 3 || orientation_ == 4 || orientation_ == 6 || orientation_ == 7) {
        mirror(part.y, part.height, band.GetYSize(), down);
    }
    check_gdal(band.RasterIO(GF_Read, part.x, part.y, part.width, part.height, corner, part.width,
                             part.height, GDT_Float32, across, down, nullptr) == CE_None,
               "read", path_);
}

} // namespace tilewright::stereo
