// A pipeline compiled for this process.
#pragma once

#include "compiler/loader.h"
#include "runtime/program.h"

#include <vector>

namespace tilewright {

struct Algorithm;
struct Schedule;

/// What objects export beside the public functions, with this after the name: one function that
/// takes any program's arguments, as tw_rt2_invoke does.
inline constexpr const char *invoke_suffix = "__invoke";

/// The name of an Executable's program.
inline constexpr const char *executable_name = "pipeline";

/// `target`, or for TW_CPU the best instruction set here. Throws Error if this processor cannot run it.
tw_target runnable_target(tw_target target);

/// The object code that an Executable loads.
std::string compile_executable(const std::vector<Algorithm> &variants, tw_target target,
                               const Schedule &schedule);

/// Its functions are those of a library, except that they throw Error. `views` has the inputs, then the
/// outputs.
class Executable {
public:
    /// `target` is the one that the object was compiled for, and serves where a context names none.
    explicit Executable(const std::string &object, tw_target target = TW_CPU);

    void run(std::vector<tw_view> views, const std::vector<double> &scalars = {},
             tw_context context = {}) const;
    void shape(std::vector<tw_view> &views, const std::vector<double> &scalars = {}) const;
    void window(std::vector<tw_view> &views, const std::vector<double> &scalars = {}) const;

    /// Any of those.
    void invoke(runtime::Request request, std::span<tw_view> views, std::span<const double> scalars,
                tw_context context) const;

private:
    LoadedObject object_;
    tw_target target_;
    tw_status (*invoke_)(tw_context *, runtime::Request, tw_view *const *, const double *);
};

} // namespace tilewright
