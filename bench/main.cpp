// Checks each result against OpenCV's, times both, and prints one table.
#include "bench/photographs.h"
#include "bench/table.h"
#include "bench/timing.h"
#include "bench/works.h"
#include "reference/opencv.h"

#include <CLI/CLI.hpp>
#include <cstring>
#include <fmt/format.h>
#include <unistd.h>

namespace tilewright::bench {
namespace {

struct Options {
    std::filesystem::path folder = TILEWRIGHT_SOURCE_DIR "/../shared/data/photos";
    std::vector<int> threads{1, 2};
    std::string work, picture;
    bool avx2 = false;
    bool every_row = false;
};

/// OpenCV reads these while it loads, so the program must start again with them set.
void hold_opencv_to_avx2(char **argv) {
    if (std::getenv("OPENCV_IPP") == nullptr) { // NOLINT(concurrency-mt-unsafe)
        setenv("OPENCV_IPP", "avx2", 1);        // NOLINT(concurrency-mt-unsafe)
        setenv("OPENCV_CPU_DISABLE", "AVX512F,AVX512-COMMON,AVX512-SKX,AVX512-CNL,AVX512-CLX,AVX512-ICL",
               1); // NOLINT(concurrency-mt-unsafe)
        execv("/proc/self/exe", argv);
    }
    if (cv::checkHardwareSupport(CV_CPU_AVX512_SKX)) {
        throw std::runtime_error("OpenCV still uses AVX-512; unset OPENCV_IPP");
    }
}

std::string size_class(const cv::Mat &image) {
    const double megapixels = static_cast<double>(image.total()) / 1e6;
    constexpr std::array limits{0.3, 1.2, 5.0};
    constexpr std::array names{"0.15 to 0.3 Mpx", "0.3 to 1.2 Mpx", "1.2 to 5 Mpx", "5 to 10 Mpx"};
    return names[std::ranges::upper_bound(limits, megapixels) - limits.begin()];
}

Measurement measure(const Work &work, const Photograph &photograph, tw_context context) {
    const cv::Mat input = photograph.pixels();
    const std::string picture = fmt::format("{} at {}x{}", photograph.name, input.cols, input.rows);
    cv::setNumThreads(context.threads);
    cv::Mat expected;
    work.theirs(input, expected);
    cv::Mat output(expected.size(), expected.type(), cv::Scalar::all(1));
    const tw_view from = opencv::view_of(input);
    const tw_view to = opencv::view_of(output);
    if (work.ours(&context, &from, &to) != TW_OK) {
        throw std::runtime_error(context.error);
    }
    if (cv::norm(output, expected, cv::NORM_INF) != 0) {
        throw std::runtime_error(fmt::format("{} differs from OpenCV on {}", work.name, picture));
    }
    return {.work = work.name,
            .threads = context.threads,
            .size = size_class(input),
            .picture = picture,
            .ours = time_of([&] { work.ours(&context, &from, &to); }),
            .theirs = time_of([&] { work.theirs(input, output); }),
            .copy = time_of([&] { std::memcpy(output.data, input.data, input.total()); })};
}

void run(Options options) {
    if (!std::filesystem::exists(options.folder)) {
        fmt::print(stderr, "{} is missing, so only the example photograph is used\n",
                   options.folder.string());
        options.folder = TILEWRIGHT_SOURCE_DIR "/examples";
    }
    fmt::print("OpenCV {}, IPP: {}; {}\n", cv::getVersionString(),
               cv::ipp::useIPP() ? cv::ipp::getIppVersion() : "none",
               options.avx2 ? "both sides held to AVX2" : "each side at its best instruction set");
    std::vector<Measurement> measurements;
    const std::vector<Photograph> all = photographs(options.folder);
    for (const Work &work : works()) {
        for (const int threads : options.threads) {
            if (!options.work.empty() && work.name != options.work) {
                continue;
            }
            fmt::print(stderr, "timing {} on {} thread{}\n", work.name, threads, threads == 1 ? "" : "s");
            tw_context context{};
            context.threads = threads;
            context.target = options.avx2 ? TW_AVX2 : TW_CPU;
            for (const Photograph &photograph : all) {
                if (photograph.name.find(options.picture) != std::string::npos) {
                    measurements.push_back(measure(work, photograph, context));
                }
            }
        }
    }
    print_table(measurements, options.every_row);
}

} // namespace
} // namespace tilewright::bench

int main(int argc, char **argv) try {
    tilewright::bench::Options options;
    CLI::App app("Times Tilewright beside OpenCV.");
    app.add_option("--photos", options.folder, "A folder of PNG and JPEG photographs")
        ->check(CLI::ExistingDirectory);
    app.add_option("--threads", options.threads, "Thread counts (default: 1,2)")->delimiter(',');
    app.add_option("--work", options.work, "Only the work of this name");
    app.add_option("--picture", options.picture, "Only pictures with this in their names");
    app.add_flag("--avx2", options.avx2, "Hold both sides to AVX2");
    app.add_flag("--every-row", options.every_row, "Print each picture's times too");
    CLI11_PARSE(app, argc, argv);
    if (options.avx2) {
        tilewright::bench::hold_opencv_to_avx2(argv);
    }
    tilewright::bench::run(options);
    return 0;
} catch (const std::exception &error) {
    (void)std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
}
