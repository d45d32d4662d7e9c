#include "apps/segment/command/job.h"

#include "apps/common/calls.h"
#include "apps/segment/command/preview.h"
#include "tools/front/progress_bar.h"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <fmt/format.h>
#include <optional>
#include <span>
#include <sstream>

namespace tilewright::segment {
namespace {

volatile std::sig_atomic_t is_interrupted = 0;

/// A run then ends as cancelled, and leaves no file behind. A second signal ends the program at once.
void cancel_on_signals() {
    for (const int number : {SIGINT, SIGTERM}) {
        (void)std::signal(number, [](int received) {
            is_interrupted = 1;
            (void)std::signal(received, SIG_DFL);
        });
    }
}

std::vector<std::int32_t> coordinates_of(const std::vector<std::string> &seeds, int depth) {
    std::vector<std::int32_t> all;
    for (const std::string &seed : seeds) {
        std::string words = seed;
        std::ranges::replace(words, ',', ' ');
        std::istringstream text(words);
        const auto count = std::ranges::count(seed, ',') + 1;
        Point voxel{};
        for (int axis = 0; axis < 3 && axis < count; ++axis) {
            text >> voxel[axis];
        }
        if (std::string rest; !text || text >> rest || count > 3 || count < (depth == 1 ? 2 : 3)) {
            throw UsageError(fmt::format("the seed is `{}`; write its whole voxel indices as X,Y,Z", seed));
        }
        all.insert(all.end(), voxel.begin(), voxel.end());
    }
    return all;
}

bool is_elsewhere(const Geometry &mask, const Geometry &volume) {
    const auto differ = [](const Vector &a, const Vector &b, double tolerance) {
        return !std::ranges::equal(a, b, [&](double u, double v) { return std::abs(u - v) <= tolerance; });
    };
    // One that has no place of its own is taken voxel for voxel.
    bool moved = differ(mask.origin, volume.origin, std::ranges::min(volume.spacing) / 2);
    for (int axis = 0; axis < 3; ++axis) {
        moved |= differ(mask.directions[axis], volume.directions[axis], 0.01);
    }
    return moved && (mask.origin != Geometry().origin || mask.directions != Geometry().directions);
}

VolumeFile read_start(const std::filesystem::path &path, const Geometry &volume) {
    const VolumeFile given = read_volume(path);
    if (given.geometry.size == volume.size && is_elsewhere(given.geometry, volume)) {
        throw UsageError(fmt::format("{} has another origin or direction than the volume; resample it to the "
                                     "volume's grid",
                                     path.string()));
    }
    VolumeFile mask(given.geometry, TW_U8);
    for (std::size_t i = 0; i < given.geometry.voxels(); ++i) {
        static_cast<std::uint8_t *>(mask.view.data)[i] = std::abs(given.at(i)) > 0 ? 1 : 0;
    }
    return mask;
}

/// The first seed, or else the middle one of the starting mask's voxels.
Point centre_of(const std::vector<std::int32_t> &seeds, const std::optional<VolumeFile> &start,
                const Point &size) {
    Point centre{};
    if (!seeds.empty()) {
        std::copy_n(seeds.begin(), 3, centre.begin());
    } else if (start) {
        const std::span mask(static_cast<const std::uint8_t *>(start->view.data), start->geometry.voxels());
        auto left = std::ranges::count(mask, 1) / 2;
        const auto index =
            std::ranges::find_if(mask, [&](int value) { return value != 0 && left-- == 0; }) - mask.begin();
        centre = {static_cast<int>(index % size[0]), static_cast<int>(index / size[0] % size[1]),
                  static_cast<int>(index / size[0] / size[1])};
    }
    // The run will say what is wrong with one outside.
    std::ranges::transform(centre, size, centre.begin(),
                           [](int at, int side) { return std::clamp(at, 0, side - 1); });
    return centre;
}

tw_segment_result run_with_bar(tw_context &context, tw_segmenter *segmenter, tw_segment_options options) {
    struct Watch {
        int limit;
        double done = 0; ///< Awake voxels, summed over the reports.
        cli::ProgressBar bar;
    } watch{.limit = options.iterations};
    options.user = &watch;
    options.progress = [](void *user, const tw_segment_progress *progress) {
        Watch &own = *static_cast<Watch *>(user);
        // Nobody knows when a front will stop. The guess rises as blocks go to sleep.
        const auto awake = static_cast<double>(progress->awake_voxels);
        own.done += awake;
        const double guess = own.done / (own.done + (awake * (progress->iterations + 200)) + 1);
        own.bar.show(
            awake == 0 ? 1 : std::max(guess, own.limit > 0 ? 1.0 * progress->iterations / own.limit : 0));
        return int{is_interrupted};
    };
    tw_segment_result result{};
    apps::check(tw_segmenter_run(&context, segmenter, &options, &result), context);
    return result;
}

void print(const tw_segment_result &result, const Geometry &geometry) {
    if (geometry.upright < 0.999) {
        fmt::print(stderr,
                   "tilewright: the slices are tilted by {:.1f} degrees, so the volume counts {:.4g} mm for "
                   "each, where the mask's spacing is {:.4g}\n",
                   std::acos(geometry.upright) * 180 / M_PI, geometry.steps()[2], geometry.spacing[2]);
    }
    fmt::print(fmt::runtime(geometry.dimensions == 2 ? "area: {:.9g} mm2 ({} pixels)\n"
                                                     : "volume: {:.9g} mm3 ({} voxels)\n"),
               result.volume, result.voxels);
    fmt::print("the front {} {} iterations, at t = {:.6g}\n",
               result.stopped != 0 ? "stopped after" : "was still moving at the limit of", result.iterations,
               result.time);
}

} // namespace

void run(const Job &job) {
    cli::check_distinct({job.volume, job.start, data_file_of(job.volume), data_file_of(job.start)},
                        {job.mask, data_file_of(job.mask), job.level_set, data_file_of(job.level_set),
                         job.preview, job.machine.stats, job.machine.trace});
    cancel_on_signals();
    cli::Machine machine(job.machine);
    tw_context context = machine.context();
    StagedFiles files;
    VolumeOutput mask_file(files, job.mask);
    auto level_set_file =
        job.level_set.empty() ? std::nullopt : std::optional(VolumeOutput(files, job.level_set));
    auto preview_file =
        job.preview.empty() ? std::nullopt : std::optional(VolumeOutput(files, job.preview, true));

    VolumeFile volume = read_volume(job.volume, job.series);
    const Geometry geometry = volume.geometry;
    const std::vector<std::int32_t> seeds = coordinates_of(job.seeds, geometry.size[2]);
    auto start = job.start.empty() ? std::nullopt : std::optional(read_start(job.start, geometry));
    tw_segment_options options = job.options;
    options.seeds = seeds.data();
    options.seed_count = static_cast<int>(job.seeds.size());
    options.start = start ? &start->view : nullptr;

    tw_segmenter *loaded = nullptr;
    apps::check(tw_segmenter_create(&context, &volume.view, geometry.steps().data(), &loaded), context);
    std::unique_ptr<tw_segmenter, decltype(&tw_segmenter_destroy)> segmenter(loaded, tw_segmenter_destroy);
    std::optional<Preview> preview;
    if (preview_file) {
        preview.emplace(volume, centre_of(seeds, start, geometry.size), options.lower, options.upper);
    }
    volume.memory.reset();
    const tw_segment_result result = run_with_bar(context, loaded, options);
    start.reset();

    const VolumeFile mask(geometry, TW_U8);
    apps::check(tw_segmenter_mask(&context, loaded, &mask.view), context);
    if (level_set_file) {
        const VolumeFile level_set(geometry, TW_F32);
        apps::check(tw_segmenter_level_set(&context, loaded, &level_set.view), context);
        segmenter.reset();
        level_set_file->write(geometry, TW_F32, level_set.view.data);
    }
    segmenter.reset();
    mask_file.write(geometry, TW_U8, mask.view.data);
    if (preview && preview_file) {
        preview->write(mask, *preview_file);
    }
    machine.write_reports();
    files.commit();
    print(result, geometry);
}

} // namespace tilewright::segment
