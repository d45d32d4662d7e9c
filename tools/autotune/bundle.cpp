#include "tools/autotune/bundle.h"

#include "compiler/executable.h"
#include "compiler/files.h"
#include "compiler/schedule_file.h"
#include "generators/error.h"
#include "runtime/cpu.h"
#include "tools/autotune/builder.h"
#include "tools/autotune/result.h"
#include "tools/autotune/tune.h"

#include <fmt/format.h>

namespace tilewright::tune {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::size_t most_candidates = 200;

} // namespace

void write_bundle(const Options &options, const fs::path &folder) {
    const Clock::time_point start = Clock::now();
    SubjectOptions wanted = options.subject;
    wanted.target = wanted.target == TW_CPU ? runnable_target(TW_CPU) : wanted.target;
    const Subject subject = read_subject(wanted);
    if (fs::exists(folder) && !fs::is_empty(folder) && !fs::exists(folder / Manifest::file)) {
        throw UsageError(
            fmt::format("{} holds other files; give a new folder for the bundle", folder.string()));
    }
    std::vector<Candidate> next{{.origin = "default"}};
    if (const auto earlier = options.file.empty()
                                 ? std::nullopt
                                 : earlier_schedule(options.file, subject.description, wanted.target)) {
        next.push_back({.origin = "the earlier file", .schedule = *earlier});
    }
    fs::create_directories(folder);
    StagedFiles files;
    Manifest manifest{.version = TILEWRIGHT_VERSION, .job = subject.job};
    const auto add = [&](double seconds) {
        std::vector<Built> all = build(subject, std::exchange(next, {}), seconds, false);
        for (const Built &built : all) {
            if (built.failure.empty()) {
                files.add(folder / Manifest::object(manifest.origins.size()), built.code.object);
                manifest.schedules.push_back(schedule_text(
                    subject,
                    manifest.origins.empty()
                        ? Schedule{}
                        : Layout(subject.algorithm(), wanted.target, built.candidate.schedule).filled));
                manifest.origins.push_back(built.candidate.origin);
            } else if (manifest.origins.empty()) {
                throw Error("the default schedule does not compile: " + built.failure);
            }
        }
        return all;
    };
    // With no times to learn from, all candidates lie around the last of these. Some make several moves.
    const Built centre = add(Limits{}.seconds).back();
    const double round = seconds_since(start);
    Search search(subject.algorithm(), wanted.target,
                  options.seed + std::hash<std::string>()(manifest.schedules.back()));
    search.learn(centre.candidate, centre.outline, {.failure = "", .time = 1, .reference_time = 1});
    next = halide_candidates(subject, options.budget / 10, [](const std::string &, const std::string &) {});
    while (seconds_since(start) + round < options.budget && manifest.origins.size() < most_candidates) {
        for (int cpu = 0; std::ssize(next) < runtime::available_cpus() && cpu < runtime::available_cpus();
             ++cpu) {
            if (const auto candidate =
                    search.propose(1 + static_cast<int>((manifest.origins.size() + cpu) % 3))) {
                next.push_back(*candidate);
            }
        }
        if (add(options.budget - seconds_since(start)).empty()) {
            break;
        }
    }
    for (std::size_t i = 0; i < subject.job.samples.size(); ++i) {
        files.add(folder / Manifest::input(i), subject.job.samples[i]);
    }
    files.add(folder / Manifest::file, Json(manifest).dump());
    const fs::path timer = files.add(folder / Manifest::timer);
    fs::copy_file(fs::read_symlink("/proc/self/exe").replace_filename("tilewright-time"), timer,
                  fs::copy_options::overwrite_existing);
    files.commit();
    fmt::print("{0} candidates are in {1}. Run {2} on the other machine, bring {3} back, and then run:\n"
               "tilewright tune --results {1} -o FILE\n",
               manifest.origins.size(), folder.string(), (folder / Manifest::timer).string(),
               Manifest::results);
}

void read_bundle(const fs::path &folder, const fs::path &file) try {
    const Manifest manifest = Json::parse(read_file(folder / Manifest::file));
    if (!fs::exists(folder / Manifest::results)) {
        throw Error(fmt::format("{} has no {}; run its program `{}` first", folder.string(),
                                Manifest::results, Manifest::timer));
    }
    const Json results = Json::parse(read_text_file(folder / Manifest::results, std::string::npos));
    if (manifest.version != TILEWRIGHT_VERSION || results.at("bundle") != manifest.digest()) {
        throw Error(fmt::format("the results in {} are of another bundle or version; time this one again",
                                folder.string()));
    }
    Result result{.job = manifest.job,
                  .history = results.at("history"),
                  .processor = results.at("processor"),
                  .times = results.at("times")};
    for (const std::size_t finalist : results.at("finalists")) {
        result.schedules.push_back(manifest.schedules.at(finalist));
    }
    if (result.times.empty() || result.times.size() != result.schedules.size()) {
        throw Error(fmt::format("the results in {} are damaged: they lack times", folder.string()));
    }
    earlier_schedule(file, parse_schedule(result.schedules[0], "the bundle").pipeline, manifest.job.target);
    conclude(result, file);
} catch (const Json::exception &error) {
    throw Error(fmt::format("the bundle in {} is damaged: {}", folder.string(), error.what()));
}

} // namespace tilewright::tune
