#pragma once

#include "compiler/pipeline.h"
#include "python/bindings/arrays.h"

#include <mutex>

namespace tilewright::python {

/// From a number, or one of the `choices` if there are any.
double scalar_of(nb::handle value, const char *name, std::span<const char *const> choices);

/// The index of one of target_names.
tw_target target_of(nb::handle word);

/// A call's keyword arguments, by their names in lower case.
struct Keywords {
    explicit Keywords(const nb::dict &given);

    std::vector<std::pair<std::string, nb::handle>> arrays, settings;
};

/// The class `Pipeline`.
class BoundPipeline {
public:
    struct Definition {
        text::Source source;
        std::string schedule; ///< A schedule file's contents, or empty.
        std::vector<std::string> outputs;
        tw_target target = TW_CPU;
        int threads = 0;
    };

    /// Messages call the schedule `schedule_name`.
    explicit BoundPipeline(Definition definition, const std::string &schedule_name = "the schedule");

    [[nodiscard]] const Definition &definition() const { return definition_; }

    nb::object call(nb::handle image, nb::handle out, nb::handle stream, const nb::dict &arguments);

    /// Throws TypeError unless `keywords` set just the parameters that are open.
    std::vector<double> scalars(const Ports &ports, const Keywords &keywords);

    /// Gives what `use` makes of the compiler. Other Python threads run meanwhile.
    template <typename Use>
    decltype(auto) compiling(const Use &use) {
        const nb::gil_scoped_release released;
        const std::scoped_lock lock(mutex_);
        return use(pipeline_);
    }

    /// `context`, with the pipeline's own choices.
    [[nodiscard]] tw_context adapted(tw_context context) const;

private:
    Definition definition_;
    std::mutex mutex_;
    Pipeline pipeline_;
    // The GIL guards these.
    std::map<Ports, std::vector<OpenParameter>> parameters_;
    std::map<tw_target, std::map<Ports, const Executable *>> executables_;
};

void bind_run_file(nb::class_<BoundPipeline> &pipeline);

} // namespace tilewright::python
