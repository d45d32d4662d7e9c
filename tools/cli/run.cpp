#include "compiler/files.h"
#include "compiler/pipeline.h"
#include "generators/error.h"
#include "pictures/picture.h"
#include "tools/cli/commands.h"

#include <algorithm>
#include <boost/timer/progress_display.hpp>
#include <fmt/format.h>
#include <iostream>
#include <set>

namespace tilewright::cli {
namespace {

namespace fs = std::filesystem;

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
            const tw_view &view = further_.emplace_back(read_picture(file)).view;
            ports_.inputs.push_back({name, {view.type, view.channels}});
            kept_.insert(fs::weakly_canonical(file));
        }
    }

    /// Writes all of the results for one file, or none.
    void process(const fs::path &source) {
        const Picture input = read_picture(source);
        ports_.inputs[0].format = {input.view.type, input.view.channels};
        const std::vector<double> scalars = pipeline_.scalars(ports_, settings_);
        const Executable &executable = pipeline_.executable(ports_, options_.target);

        std::vector<tw_view> views{input.view};
        std::ranges::transform(further_, std::back_inserter(views), &Picture::view);
        views.resize(views.size() + destinations_.size());
        executable.shape(views, scalars);

        StagedFiles files;
        std::vector<Result> results;
        for (tw_view &view : std::span(views).last(destinations_.size())) {
            const fs::path path = destination(source, destinations_[results.size()], view);
            check_writable(path, view);
            results.push_back({Picture::allocate(view), path, files.add(path)});
            view = results.back().picture.view;
        }
        executable.run(views, scalars, machine_.context());
        for (const auto &[picture, path, file] : results) {
            write_picture(picture.view, path, file);
        }
        files.commit();
    }

private:
    struct Result {
        Picture picture;
        fs::path path, file;
    };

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
    std::vector<Picture> further_;
    std::map<fs::path, int> stems_;
    std::set<fs::path> kept_; ///< What a batch must not replace.
};

} // namespace

int run(const RunOptions &options) {
    Machine machine(options);
    Runner runner(options, machine);
    if (options.inputs.size() == 1) {
        runner.process(options.inputs[0]);
        machine.write_reports();
        return 0;
    }
    // One bad file does not stop a batch. Its error waits until the bar is complete.
    std::vector<std::string> failures;
    boost::timer::progress_display progress(options.inputs.size(), std::cerr, "");
    for (const fs::path &input : options.inputs) {
        try {
            runner.process(input);
        } catch (const UsageError &error) {
            // The pipeline may only not suit this file's format, but if it suits none so far, the call is
            // wrong.
            if (progress.count() == 0) {
                std::cerr << '\n';
                throw;
            }
            failures.push_back(fmt::format("{}: {}", input.string(), error.what()));
        } catch (const std::exception &error) {
            const std::string message = error.what();
            failures.push_back(message.find(input.string()) == std::string::npos
                                   ? input.string() + ": " + message
                                   : message);
        }
        ++progress;
    }
    machine.write_reports();
    if (!failures.empty()) {
        throw Error(fmt::format("{} of {} inputs failed\n  {}", failures.size(), options.inputs.size(),
                                fmt::join(failures, "\n  ")));
    }
    return 0;
}

} // namespace tilewright::cli
