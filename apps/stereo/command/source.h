#pragma once

#include "apps/stereo/command/gdal.h"
#include "apps/stereo/tiling.h"

namespace tilewright::stereo {

/// One image of the pair, upright and as brightness, whatever its file holds.
class Source {
public:
    /// For each pixel that is read at once.
    static constexpr int bytes_a_pixel = 4;

    explicit Source(const std::filesystem::path &path);

    [[nodiscard]] int width() const {
        return is_transposed() ? file_->GetRasterYSize() : file_->GetRasterXSize();
    }
    [[nodiscard]] int height() const {
        return is_transposed() ? file_->GetRasterXSize() : file_->GetRasterYSize();
    }
    /// Null if it is stored turned, since its georeferencing would not fit the result.
    [[nodiscard]] GDALDataset *georeference() const { return orientation_ == 1 ? file_.get() : nullptr; }

    /// Fills an f32 view on the host, with NaN where there is no data.
    void read(const Rectangle &part, const tw_view &to) const;

private:
    struct Band {
        GDALRasterBand *samples;
        float weight;
    };

    [[nodiscard]] bool is_transposed() const { return orientation_ > 4; }
    void read_band(GDALRasterBand &band, Rectangle part, const tw_view &to) const;
    void read_rows(const Rectangle &part, const tw_view &to) const;

    std::filesystem::path path_;
    GDALDatasetUniquePtr file_;
    int orientation_ = 1; ///< As in EXIF.
    std::vector<Band> bands_;
    std::vector<float> palette_;
    GDALRasterBand *mask_ = nullptr;
};

} // namespace tilewright::stereo
