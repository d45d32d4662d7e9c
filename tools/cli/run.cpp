#include "compiler/files.h"
#include "generators/error.h"
#include "pictures/picture.h"
#include "runtime/cpu.h"
#include "streaming/job.h"
#include "tools/cli/commands.h"
#include "tools/front/progress_bar.h"

#include <algorithm>
#include <fmt/format.h>
#include <future>
#include <iostream>
#include <set>

namespace tilewright::cli {
namespace {

namespace fs = std::filesystem;

/// The work on one input, with everything checked.
struct Task {
    FileJob job;
    Tiling tiling;
    std::vector<fs::path> destinations;

    void run(const Progress &progress) const { job.run(tiling, destinations, progress); }
};

class Runner {
public:
    Runner(const RunOptions &options, Machine &machine)
        : options_(options), machine_(machine),
          pipeline_(text::Source::from_argument(options.pipeline), options.schedule),
          destinations_{options.output},
          batch_(options.inputs.size() > 1 || fs::is_directory(options.output) ||
                 !options.output.has_filename()) {
        ports_.inputs.push_back({main_input, {}});
        for (const auto &[name, file] : named_values("--out", options.further_outputs, true)) {
            ports_.outputs.push_back(name);
            destinations_.emplace_back(file);
        }
        for (const auto &setting : named_values("--set", options.settings, true)) {
            settings_.insert(setting);
        }
        check_destinations();
        runnable_target(options.target);
        for (const auto &[name, file] : named_values("--in", options.further_inputs, true)) {
            const auto reader = open_picture(file, allowance(thread_count()));
            Picture &kept = further_.emplace_back(file, Picture{}).second;
            if (packed_bytes(reader->shape) <= options.memory / 4 || !fs::is_regular_file(file)) {
                kept = Picture::allocate(reader->shape);
                reader->read(0, kept.view.height, static_cast<char *>(kept.view.data));
            }
            ports_.inputs.push_back({name, {}});
            kept_.insert(fs::weakly_canonical(file));
        }
    }

    [[nodiscard]] int thread_count() const {
        return options_.threads > 0 ? options_.threads : runtime::available_cpus();
    }

    /// Decodes no pixels. Tasks may run side by side.
    Task prepare(const fs::path &source, int threads) {
        FileJob job{picture_files, {}, ports_, machine_.context(), allowance(threads)};
        job.context.threads = threads;
        job.inputs.push_back(open_picture(source, job.allowance));
        for (const auto &[file, decoded] : further_) {
            job.inputs.push_back(decoded.memory ? std::make_unique<MemoryReader>(decoded.view)
                                                : open_picture(file, job.allowance));
        }
        job.read_formats();
        if (!scalars_.contains(job.ports)) {
            scalars_.emplace(job.ports, pipeline_.scalars(job.ports, settings_));
        }
        Task task{job, job.prepare(pipeline_, scalars_[job.ports]), {}};
        for (const tw_view &shape : task.tiling.outputs(task.tiling.passes() - 1)) {
            task.destinations.push_back(destination(source, destinations_[task.destinations.size()], shape));
            check_writable(task.destinations.back(), shape);
        }
        return task;
    }

private:
    /// The folder for temporary files may itself be in memory, so working data goes beside the result.
    [[nodiscard]] Allowance allowance(int threads) const {
        return {.bytes = options_.memory,
                .threads = threads,
                .folder = batch_ ? options_.output
                                 : fs::weakly_canonical(fs::absolute(options_.output)).parent_path()};
    }

    void check_destinations() {
        std::set<fs::path> distinct;
        for (const fs::path &destination : destinations_) {
            if (!distinct.insert(fs::weakly_canonical(fs::absolute(destination) / (batch_ ? "file" : "")))
                     .second) {
                throw UsageError(
                    fmt::format("two outputs go to {}; give each its own", destination.string()));
            }
            if (!batch_) {
                check_writable(destination);
            } else if (!fs::is_directory(destination) &&
                       (fs::exists(destination) || is_picture_name(destination))) {
                throw UsageError(
                    fmt::format("there are several inputs, so {} must be a folder", destination.string()));
            }
        }
        for (const fs::path &report : {options_.stats, options_.trace}) {
            const auto is_it = [&](const fs::path &other) {
                return !other.empty() && fs::weakly_canonical(fs::absolute(other)) ==
                                             fs::weakly_canonical(fs::absolute(report));
            };
            if (!report.empty() &&
                (!distinct.insert(fs::weakly_canonical(fs::absolute(report) / "")).second ||
                 std::ranges::any_of(options_.inputs, is_it) || is_it(options_.schedule))) {
                throw UsageError(fmt::format(
                    "{} is an input or another output; give each report a file of its own", report.string()));
            }
        }
        if (!options_.suffix.empty()) {
            if (!batch_) {
                throw UsageError("--format is for a batch; the name of a single output gives its format");
            }
            check_writable("output." + options_.suffix);
        }
        std::set<fs::path> names;
        for (const fs::path &input : options_.inputs) {
            if (batch_ && !names.insert(input.filename()).second) {
                throw UsageError(
                    fmt::format("two inputs are named {}, and one result would replace the other; run them "
                                "into different folders",
                                input.filename().string()));
            }
            ++stems_[input.stem()];
            kept_.insert(fs::weakly_canonical(input));
        }
    }

    /// A batch's results take the names of their sources: a.jpg gives a.png, or a.jpg.png beside another a.
    fs::path destination(const fs::path &source, const fs::path &given, const tw_view &shape) {
        if (!batch_) {
            return given;
        }
        fs::create_directories(given);
        fs::path path = given / (stems_[source.stem()] > 1 ? source.filename() : source.stem());
        path += options_.suffix.empty() ? lossless_suffix(source, shape) : "." + options_.suffix;
        if (!kept_.insert(fs::weakly_canonical(path)).second) {
            throw Error(fmt::format("{} would replace an input or another result; write to another folder",
                                    path.string()));
        }
        return path;
    }

    const RunOptions &options_;
    Machine &machine_;
    Pipeline pipeline_;
    std::vector<fs::path> destinations_; ///< Of the result, then of each named output.
    bool batch_;
    Ports ports_;
    std::map<std::string, std::string> settings_;
    std::map<Ports, std::vector<double>> scalars_;
    std::vector<std::pair<fs::path, Picture>> further_; ///< Decoded once for a batch, unless they are large.
    std::map<fs::path, int> stems_;
    std::set<fs::path> kept_; ///< What a batch must not replace.
};

/// Decoders and encoders use one thread each, so several files go at once. One bad file does not stop the
/// others. Gives the failures.
std::vector<std::string> run_batch(Runner &runner, const RunOptions &options) {
    const std::vector<fs::path> &inputs = options.inputs;
    const int at_once =
        options.target <= TW_AVX512 ? std::min(runner.thread_count(), static_cast<int>(inputs.size())) : 1;
    std::vector<std::string> failures(inputs.size());
    boost::timer::progress_display progress(inputs.size(), std::cerr, "");
    std::mutex mutex;
    std::size_t next = 0;
    const auto work = [&] {
        for (std::unique_lock lock(mutex); next < inputs.size(); ++progress) {
            const std::size_t number = next++;
            const std::string name = inputs[number];
            try {
                const Task task = runner.prepare(name, runner.thread_count() / at_once);
                lock.unlock();
                task.run([](double) {});
            } catch (const UsageError &error) {
                // The pipeline may only not suit this file's format, but if that is the first, the call is
                // wrong.
                if (number == 0 && lock.owns_lock()) {
                    next = inputs.size();
                    std::cerr << '\n';
                    throw;
                }
                failures[number] = fmt::format("{}: {}", name, error.what());
            } catch (const std::exception &error) {
                const std::string message = error.what();
                failures[number] =
                    message.find(name) == std::string::npos ? fmt::format("{}: {}", name, message) : message;
            }
            if (!lock.owns_lock()) {
                lock.lock();
            }
        }
    };
    std::vector<std::future<void>> workers(at_once);
    std::ranges::generate(workers, [&] { return std::async(std::launch::async, work); });
    std::ranges::for_each(workers, &std::future<void>::get);
    std::erase(failures, "");
    return failures;
}

} // namespace

int run(const RunOptions &options) {
    remove_staged_files_on_signals();
    Machine machine(options);
    Runner runner(options, machine);
    std::vector<std::string> failures;
    if (options.inputs.size() == 1) {
        const Task task = runner.prepare(options.inputs[0], runner.thread_count());
        ProgressBar bar;
        task.run([&](double share) { bar.show(share); });
    } else {
        failures = run_batch(runner, options);
    }
    machine.write_reports();
    if (!failures.empty()) {
        throw Error(fmt::format("{} of {} inputs failed\n  {}", failures.size(), options.inputs.size(),
                                fmt::join(failures, "\n  ")));
    }
    return 0;
}

} // namespace tilewright::cli
