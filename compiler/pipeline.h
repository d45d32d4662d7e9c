// Pipeline text, ready to run or to become a library.
#pragma once

#include "compiler/executable.h"
#include "compiler/formats.h"
#include "compiler/text/syntax.h"

#include <filesystem>

namespace tilewright {

struct OpenParameter {
    std::string name;
    std::span<const char *const> choices; ///< The word for each value from 0, if it has words.
};

class Pipeline {
public:
    /// Throws UsageError for an error of syntax. Errors that depend on the inputs come when those are known.
    explicit Pipeline(text::Source source);
    /// Everything that it compiles or explains follows the schedule.
    Pipeline(text::Source source, const Schedule &schedule);
    /// The same from a schedule file, unless the path is empty. Throws UsageError for that of another
    /// pipeline.
    Pipeline(text::Source source, const std::filesystem::path &schedule);
    /// The same from the contents of a schedule file, which messages call `name`.
    Pipeline(text::Source source, const std::string &schedule, const std::string &name);

    /// The code for these ports, from memory, from the cache on disk, or compiled now.
    const Executable &executable(const Ports &ports, tw_target target);
    /// The same as passes that need only windows of their inputs. See compiler/passes.h.
    const std::vector<Executable> &passes(const Ports &ports, tw_target target);

    /// The open parameters, in the order of a call's scalars.
    [[nodiscard]] std::vector<OpenParameter> parameters(const Ports &ports) const;

    /// The scalars of a call, from a number or a word for each open parameter.
    [[nodiscard]] std::vector<double> scalars(const Ports &ports,
                                              const std::map<std::string, std::string> &settings) const;

    void write_library(const Ports &ports, const std::string &name, const std::filesystem::path &folder,
                       const std::vector<tw_target> &targets) const;

    [[nodiscard]] std::string explain(const Ports &ports, tw_target target, int width, int height,
                                      int spes = 0) const;

private:
    [[nodiscard]] std::string cache_key(const Ports &ports, tw_target target) const;

    text::Script script_;
    std::shared_ptr<const Schedule> schedule_;
    std::map<std::pair<Ports, tw_target>, Executable> executables_;
    std::map<std::pair<Ports, tw_target>, std::vector<Executable>> passes_;
};

} // namespace tilewright
