// Checks each result against OpenCV's, times both, and prints one table.
#include "bench/measure.h"
#include "bench/photographs.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <regex>
#include <unistd.h>

namespace tilewright::bench {
namespace {

struct Options {
    std::filesystem::path folder = TILEWRIGHT_SOURCE_DIR "/../shared/data/photos";
    std::vector<int> threads{1, 2};
    std::string suite = "all";
    std::string work, picture;
    std::filesystem::path chart;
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

/// Calls `time` for each chosen work and thread count.
void for_each_work(const Options &options, const std::vector<Work> &works,
                   const std::function<void(const Work &, const tw_context &)> &time) {
    for (const Work &work : works) {
        for (const int threads : options.threads) {
            if (std::regex_search(work.name, std::regex(options.work))) {
                fmt::print(stderr, "timing {} on {} thread{}\n", work.name, threads, threads == 1 ? "" : "s");
                time(work, {.threads = threads, .target = options.avx2 ? TW_AVX2 : TW_CPU});
            }
        }
    }
}

Measurements time_pipelines(const Options &options) {
    const bool present = std::filesystem::exists(options.folder);
    if (!present) {
        fmt::print(stderr, "{} is missing, so only the example photograph is used\n",
                   options.folder.string());
    }
    const std::vector<Photograph> all =
        photographs(present ? options.folder : example_photograph().parent_path());
    Measurements rows;
    for_each_work(options, pipeline_works(), [&](const Work &work, const tw_context &context) {
        for (const Photograph &photograph : all) {
            if (photograph.name.find(options.picture) != std::string::npos) {
                const cv::Mat input = photograph.pixels();
                rows.push_back(measure(work, input, size_class(input),
                                       fmt::format("{} at {}x{}", photograph.name, input.cols, input.rows),
                                       context));
            }
        }
    });
    return rows;
}

Measurements time_operators(const Options &options) {
    Measurements rows;
    for_each_work(options, operator_works(), [&](const Work &work, const tw_context &context) {
        for (const cv::Size size :
             {cv::Size(64, 64), cv::Size(640, 480), cv::Size(1920, 1080), cv::Size(3840, 2160)}) {
            const std::string name = fmt::format("{}x{}", size.width, size.height);
            rows.push_back(measure(work, example_at(size, work.type), name, name, context));
        }
    });
    return rows;
}

void run(const Options &options) {
    fmt::print("OpenCV {}, IPP: {}; {}\n", cv::getVersionString(),
               cv::ipp::useIPP() ? cv::ipp::getIppVersion() : "none",
               options.avx2 ? "both sides held to AVX2" : "each side at its best instruction set");
    Measurements rows = options.suite != "operators" ? time_pipelines(options) : Measurements{};
    const Measurements operators = options.suite != "pipelines" ? time_operators(options) : Measurements{};
    rows.insert(rows.end(), operators.begin(), operators.end());
    print_table(rows, options.every_row);
    for (const int threads : operators.empty() ? std::vector<int>{} : options.threads) {
        for (const auto &[name, ratio] : operator_means(operators, threads)) {
            fmt::print("{:<26} {:>7} {:<37} {:>6.1f}x\n", name, threads, "mean, from 640x480 up", ratio);
        }
    }
    if (!operators.empty() && !options.chart.empty()) {
        draw_chart(operators, cv::getVersionString(), options.chart);
    }
}

} // namespace
} // namespace tilewright::bench

int main(int argc, char **argv) try {
    tilewright::bench::Options options;
    CLI::App app("Times Tilewright beside OpenCV.");
    app.add_option("--photos", options.folder, "A folder of PNG and JPEG photographs")
        ->check(CLI::ExistingDirectory);
    app.add_option("--threads", options.threads, "Thread counts (default: 1,2)")->delimiter(',');
    app.add_option("--work", options.work, "Only the works whose names match this regular expression");
    app.add_option("--suite", options.suite, "Which works")
        ->check(CLI::IsMember({"all", "pipelines", "operators"}));
    app.add_option("--chart", options.chart, "An SVG file to draw the operators' means in")->take_last();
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
