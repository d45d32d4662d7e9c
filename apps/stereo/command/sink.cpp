#include "apps/stereo/command/sink.h"

#include <cmath>
#include <gdal_utils.h>

namespace tilewright::stereo {
namespace {

GDALDataType gdal_type(tw_type type) {
    return type == TW_U8 ? GDT_Byte : GDT_Float32;
}

void copy_georeference(GDALDataset &from, GDALDataset &to) {
    if (std::array<double, 6> transform{}; from.GetGeoTransform(transform.data()) == CE_None) {
        to.SetGeoTransform(transform.data());
    } else if (from.GetGCPCount() > 0) {
        to.SetGCPs(from.GetGCPCount(), from.GetGCPs(), from.GetGCPSpatialRef());
    }
    if (const OGRSpatialReference *system = from.GetSpatialRef()) {
        to.SetSpatialRef(system);
    }
    if (const char *anchor = from.GetMetadataItem(GDALMD_AREA_OR_POINT)) {
        to.SetMetadataItem(GDALMD_AREA_OR_POINT, anchor);
    }
    if (auto *camera = from.GetMetadata("RPC")) {
        to.SetMetadata(camera, "RPC");
    }
}

} // namespace

Sink::Sink(StagedFiles &files, const std::filesystem::path &path, const Source &left, tw_type type)
    : path_(path) {
    const std::array options{"TILED=YES", "BIGTIFF=IF_SAFER", static_cast<const char *>(nullptr)};
    file_.reset(GDALDataset::FromHandle(GDALCreate(GDALGetDriverByName("GTiff"), files.add(path).c_str(),
                                                   left.width(), left.height(), 1, gdal_type(type),
                                                   const_cast<char **>(options.data()))));
    check_gdal(file_ != nullptr, "write", path);
    if (left.georeference() != nullptr) {
        copy_georeference(*left.georeference(), *file_);
    }
}

void Sink::mark_nan_as_no_data() {
    file_->GetRasterBand(1)->SetNoDataValue(NAN);
}

void Sink::write(const Rectangle &part, const tw_view &samples) {
    GDALRasterBand &band = *file_->GetRasterBand(1);
    check_gdal(band.RasterIO(GF_Write, part.x, part.y, part.width, part.height, samples.data, part.width,
                             part.height, gdal_type(samples.type), samples.pixel_stride, samples.row_stride,
                             nullptr) == CE_None &&
                   band.FlushCache() == CE_None,
               "write", path_);
}

void Sink::draw_relief(const std::filesystem::path &staged, const std::filesystem::path &path,
                       double height_scale) {
    // Whatever the units, a slope of a quarter pixel of disparity for each pixel is drawn at 45 degrees.
    constexpr double steepness = 4;
    std::array<double, 6> transform{0, 1, 0, 0, 0, 1};
    file_->GetGeoTransform(transform.data());
    // GDAL would leave the georeferencing in a side file, under the staged name.
    const CPLConfigOptionSetter no_side_file("GDAL_PAM_ENABLED", "NO", false);
    CPLStringList words(CSLTokenizeString(fmt::format("-of PNG -compute_edges -z {} -az {}",
                                                      steepness * std::abs(transform[1] / height_scale),
                                                      transform[5] > 0 ? 225 : 315)
                                              .c_str()));
    const std::unique_ptr<GDALDEMProcessingOptions, void (*)(GDALDEMProcessingOptions *)> options(
        GDALDEMProcessingOptionsNew(words.List(), nullptr), GDALDEMProcessingOptionsFree);
    const GDALDatasetUniquePtr picture(GDALDataset::FromHandle(
        GDALDEMProcessing(staged.c_str(), file_.get(), "hillshade", nullptr, options.get(), nullptr)));
    check_gdal(picture != nullptr, "write", path);
}

void Sink::close() {
    CPLErrorReset();
    file_.reset();
    check_gdal(CPLGetLastErrorType() < CE_Failure, "write", path_);
}

} // namespace tilewright::stereo
