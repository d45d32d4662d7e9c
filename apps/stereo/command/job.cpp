#include "apps/stereo/command/job.h"

#include "apps/stereo/command/sink.h"
#include "apps/stereo/scene.h"
#include "tools/front/progress_bar.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

namespace tilewright::stereo {
namespace {

void check_extension(const std::filesystem::path &path, const std::vector<std::string> &allowed,
                     const char *format) {
    const std::string extension = boost::to_lower_copy(path.extension().string());
    if (!path.empty() && std::ranges::find(allowed, extension) == allowed.end()) {
        throw UsageError(
            fmt::format("'{}' would be a {}, so its name must end in {}", path.string(), format, allowed[0]));
    }
}

void start_gdal(std::int64_t cache_bytes) {
    CPLSetErrorHandler(CPLQuietErrorHandler);
    CPLSetConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", "YES");
    GDALSetCacheMax64(cache_bytes);
    GDALAllRegister();
}

/// One of a tile's results, and its file.
class Output {
public:
    Output(StagedFiles &files, const std::filesystem::path &path, const Source &left, tw_type type)
        : type_(type) {
        if (!path.empty()) {
            file.emplace(files, path, left, type);
        }
    }

    tw_view room_for(const Rectangle &part) {
        samples_ = file ? Array(tw_context{}, type_, part.width, part.height) : Array();
        return samples_.view();
    }

    void write(const Rectangle &part) {
        if (file) {
            file->write(part, std::exchange(samples_, {}).view());
        }
    }

    std::optional<Sink> file;

private:
    tw_type type_;
    Array samples_;
};

} // namespace

void run(const Job &job) {
    tw_stereo_options options = job.options;
    check_options(options);
    for (const auto &path : {job.heights, job.confidence, job.filled}) {
        check_extension(path, {".tif", ".tiff"}, "GeoTIFF");
    }
    check_extension(job.relief, {".png"}, "PNG");
    cli::check_distinct({job.left, job.right}, {job.heights, job.confidence, job.filled, job.relief,
                                                job.machine.stats, job.machine.trace});
    cli::Machine machine(job.machine);

    const std::int64_t memory = options.memory > 0 ? options.memory : default_memory;
    start_gdal(memory / 8);
    options.memory = memory - (memory / 8);
    const std::array<Source, 2> pair{Source(job.left), Source(job.right)};
    if (pair[0].width() != pair[1].width() || pair[0].height() != pair[1].height()) {
        throw UsageError(fmt::format("'{}' is {}x{} and '{}' is {}x{}, but a pair must be of one size",
                                     job.left.string(), pair[0].width(), pair[0].height(), job.right.string(),
                                     pair[1].width(), pair[1].height()));
    }

    StagedFiles files;
    const std::filesystem::path relief = job.relief.empty() ? job.relief : files.add(job.relief);
    std::array outputs{Output(files, job.heights, pair[0], TW_F32),
                       Output(files, job.confidence, pair[0], TW_F32),
                       Output(files, job.filled, pair[0], TW_U8)};
    Sink &heights = *outputs[0].file; // NOLINT(bugprone-unchecked-optional-access): -o is required.
    heights.mark_nan_as_no_data();

    Array input;
    Scene scene;
    scene.width = pair[0].width();
    scene.height = pair[0].height();
    scene.no_data.fill(options.has_no_data != 0 ? static_cast<float>(options.no_data) : NAN);
    scene.bytes_a_pixel = Source::bytes_a_pixel;
    scene.read = [&](int side, const Rectangle &part) {
        input = side == 0 ? Array(tw_context{}, TW_F32, part.width, part.height) : input;
        pair[side].read(part, input.view());
        return input.view();
    };
    scene.results = [&](const Rectangle &part) {
        input = {};
        return Results{outputs[0].room_for(part), outputs[1].room_for(part), outputs[2].room_for(part)};
    };
    scene.written = [&](const Rectangle &part) {
        for (Output &output : outputs) {
            output.write(part);
        }
    };

    std::optional<cli::ProgressBar> bar(std::in_place);
    options.user = &*bar;
    options.progress = [](void *user, double share) {
        static_cast<cli::ProgressBar *>(user)->show(share);
        return 0;
    };
    tw_context context = machine.context();
    const Outcome outcome = match(context, scene, options);
    bar.reset();

    if (!relief.empty()) {
        heights.draw_relief(relief, job.relief, options.height_scale == 0 ? 1 : options.height_scale);
    }
    for (Output &output : outputs) {
        if (output.file) {
            output.file->close();
        }
    }
    machine.write_reports();
    files.commit();
    fmt::print(stderr, "Matched {:.1f}% of the pixels, with disparities from {} to {}.\n",
               100 * outcome.matched, outcome.disparities.least, outcome.disparities.most);
}

} // namespace tilewright::stereo
