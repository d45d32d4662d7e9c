// The program that times a bundle's candidates where it lies. It needs no compiler, and no library but libc.
#include "generators/error.h"
#include "tools/autotune/bundle.h"
#include "tools/autotune/history.h"
#include "tools/autotune/trial.h"

#include <fmt/format.h>
#include <fstream>
#include <iostream>
#include <numeric>
#include <sstream>

namespace tilewright::tune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_finalists = 4;
constexpr double comparison_seconds = 2;

std::string contents_of(const fs::path &path) {
    std::ostringstream text;
    if (!(text << std::ifstream(path).rdbuf())) {
        throw Error(fmt::format("cannot read {}; copy the whole bundle", path.string()));
    }
    return std::move(text).str();
}

void time_bundle(const fs::path &folder) {
    const Clock::time_point start = Clock::now();
    Manifest manifest = nlohmann::json::parse(contents_of(folder / Manifest::file));
    for (const Shape &input : manifest.job.inputs) {
        const fs::path file = folder / Manifest::input(manifest.job.samples.size());
        if (manifest.job.samples.emplace_back(contents_of(file)).size() != input.bytes()) {
            throw Error(fmt::format("{} is cut short; copy the bundle again", file.string()));
        }
    }
    const auto code = [&](std::size_t number) {
        return Compiled{contents_of(folder / Manifest::object(number))};
    };
    Trials trials(manifest.job, code(0));

    History history{{seconds_since(start), manifest.origins[0], "", 1, 1}};
    for (std::size_t i = 1; i < manifest.origins.size(); ++i) {
        const Outcome outcome = trials.attempt(code(i));
        const double speed_up = outcome.failure.empty() ? outcome.reference_time / outcome.time : 0;
        history.push_back({seconds_since(start), manifest.origins[i], outcome.failure, speed_up,
                           std::max(speed_up, history.back().best_speed_up)});
        show_progress(history, history.back().seconds * static_cast<double>(manifest.origins.size()) /
                                   static_cast<double>(i + 1));
    }
    std::vector<std::size_t> finalists(history.size());
    std::iota(finalists.begin(), finalists.end(), 0);
    std::erase_if(finalists, [&](std::size_t i) { return history[i].speed_up < 1; });
    std::sort(finalists.begin() + 1, finalists.end(),
              [&](std::size_t a, std::size_t b) { return history[a].speed_up > history[b].speed_up; });
    finalists.resize(std::min(finalists.size(), 1 + most_finalists));
    std::vector<Compiled> codes;
    std::transform(finalists.begin() + 1, finalists.end(), std::back_inserter(codes), code);

    const nlohmann::json results{{"bundle", manifest.digest()},
                                 {"history", history},
                                 {"processor", processor_name()},
                                 {"finalists", finalists},
                                 {"times", trials.compare(codes, comparison_seconds)}};
    const fs::path partial = folder / "results.partial";
    if (!(std::ofstream(partial) << results << std::flush)) {
        throw Error(fmt::format("cannot write in {}", folder.string()));
    }
    fs::rename(partial, folder / Manifest::results);
    fmt::print("{:60}\nThe results are in {}\n", summary_of(history), (folder / Manifest::results).string());
}

} // namespace
} // namespace tilewright::tune

int main() try {
    tilewright::tune::time_bundle(std::filesystem::read_symlink("/proc/self/exe").parent_path());
    return 0;
} catch (const std::exception &error) {
    std::cerr << "time: " << error.what() << '\n';
    return 1;
}
