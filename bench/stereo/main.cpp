// Checks and times stereo beside OpenCV's SGBM.
#include "apps/common/array.h"
#include "apps/common/calls.h"
#include "bench/stereo/pairs.h"
#include "bench/timing.h"
#include "tilewright/stereo.h"
#include "tools/front/options.h"

#include <fmt/format.h>

namespace tilewright::bench {
namespace {

tw_view view_of(const cv::Mat &image) {
    const std::map<int, tw_type> types{{CV_8U, TW_U8}, {CV_16U, TW_U16}, {CV_32F, TW_F32}};
    return tw_image(image.data, types.at(image.depth()), image.cols, image.rows, 1);
}

/// A pair and its result, where the target wants them.
class Loaded {
public:
    Loaded(const tw_context &context, const Pair &pair) : context_(context), result_(pair.left.size()) {
        options_.has_range = 1;
        options_.min_disparity = pair.least;
        options_.max_disparity = pair.most;
        const std::array views{view_of(pair.left), view_of(pair.right), view_of(result_)};
        for (std::size_t i = 0; i < views.size(); ++i) {
            arrays_[i] = apps::Array(context, views[i].type, views[i].width, views[i].height);
            apps::copy(context, views[i], arrays_[i].view());
        }
    }

    void match(bool finds_range = false) {
        options_.has_range = finds_range ? 0 : 1;
        apps::check(tw_stereo(&context_, &arrays_[0].view(), &arrays_[1].view(), &options_,
                              &arrays_[2].view(), nullptr, nullptr),
                    context_);
        apps::wait(context_);
    }

    const cv::Mat1f &result() {
        apps::copy(context_, arrays_[2].view(), view_of(result_));
        return result_;
    }

private:
    tw_context context_;
    tw_stereo_options options_{};
    std::array<apps::Array, 3> arrays_;
    cv::Mat1f result_;
};

void print_row(const tw_context &context, const Pair &pair) {
    Loaded loaded(context, pair);
    loaded.match(true);
    const Errors unaided = errors_of(loaded.result(), pair.truth);
    const double ours = time_of([&] { loaded.match(); });
    const Errors errors = errors_of(loaded.result(), pair.truth);
    cv::Mat1s sixteenths;
    const double theirs = time_of([&] { sixteenths = sgbm(pair); });
    const Errors peer = errors_of(with_holes_filled(sixteenths, pair.least), pair.truth);
    fmt::print("{:24}{:>9}{:9.2f}{:10.2f}{:8.2f}{:8.3f}{:9.1f}{:9.1f}{:7.2f}x\n", pair.name,
               fmt::format("{}:{}", pair.least, pair.most), 100 * errors.wrong, 100 * unaided.wrong,
               100 * peer.wrong, errors.rms, 1e3 * ours, 1e3 * theirs, theirs / ours);
}

void print_simulated(tw_context context, const Pair &pair) {
    Loaded loaded(context, pair);
    loaded.match();
    const tw_spu_machine &machine = *static_cast<tw_spu_machine *>(context.stream);
    fmt::print("{}: {:.3f} s simulated on {} SPEs at 3.2 GHz, host aside; RMS error {:.3f}\n", pair.name,
               static_cast<double>(machine.stats.cycles) / TW_SPU_CYCLES_PER_SECOND, machine.spes_used,
               errors_of(loaded.result(), pair.truth).rms);
}

int run(const std::filesystem::path &data, const cli::MachineOptions &options) {
    const reference::Terrain headline{.width = 2000, .height = 2000, .least = 0, .most = 127};
    cli::Machine machine(options);
    const tw_context context = machine.context();
    if (context.target == TW_SPU) {
        print_simulated(context, terrain_pair(headline));
        machine.write_reports();
        return 0;
    }
    cv::setNumThreads(apps::thread_count(context));
    fmt::print("OpenCV {}, {} threads\n{:33}{:>27}{:>8}{:>18}\n{:24}{:>9}{:>9}{:>10}{:>8}{:>8}{:>9}{:>9}\n",
               cv::getVersionString(), cv::getNumThreads(), "", "% off by more than 1", "RMS", "ms", "pair",
               "range", "ours", "no range", "SGBM", "ours", "ours", "SGBM");
    if (std::filesystem::exists(data)) {
        print_row(context, middlebury_pair(data / "tsukuba", 16, 15));
        print_row(context, middlebury_pair(data / "venus", 8, 19));
        print_row(context, middlebury_pair(data / "cones", 4, 59));
        print_row(context, pleiades_pair(data / "satellite_reunion"));
    }
    print_row(context, terrain_pair({.width = 640, .height = 480, .least = -20, .most = 11, .seed = 2}));
    print_row(context, terrain_pair(headline));
    return 0;
}

} // namespace
} // namespace tilewright::bench

int main(int argc, char **argv) {
    using namespace tilewright;
    return exit_status_of([&] {
        std::filesystem::path data = TILEWRIGHT_SOURCE_DIR "/../shared/data/stereo";
        std::filesystem::path large;
        cli::MachineOptions options;
        CLI::App command("Check and time stereo beside OpenCV's SGBM");
        command.add_option("--data", data, "The folder of the Middlebury and Pleiades pairs");
        command
            .add_option("--write-large", large,
                        "Only write a pair of 20000x20000 with disparities 0:127 into this folder")
            ->check(CLI::ExistingDirectory);
        cli::add_machine_options(command, options);
        return cli::parse_and_run(command, argc, argv, [&] {
            if (large.empty()) {
                return bench::run(data, options);
            }
            bench::write_terrain({.width = 20000, .height = 20000, .least = 0, .most = 127}, large);
            return 0;
        });
    });
}
