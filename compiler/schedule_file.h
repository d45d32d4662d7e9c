// Schedules as JSON. Every later release opens what this writes, so fields are only ever added.
#pragma once

#include "compiler/back_ends.h"

#include <filesystem>

namespace tilewright {

inline constexpr int schedule_format = 1;

struct ScheduleFile {
    Schedule schedule; ///< Its back ends are the sections of the file.
    /// The pipeline's text or the generator's name. Empty: any pipeline that has the stages.
    std::string pipeline;
    std::string measured; ///< A JSON object of any form, or empty. Nothing depends on it.

    /// The schedule. Throws UsageError if it is for a pipeline other than `source`, apart from spaces and
    /// comments.
    [[nodiscard]] const Schedule &for_pipeline(const std::string &source) const;
};

/// Throws UsageError for damaged text, a newer format, an unknown field or a knob out of range. Messages
/// start with `name`.
ScheduleFile parse_schedule(const std::string &json, const std::string &name);
ScheduleFile read_schedule(const std::filesystem::path &path);

/// With a section for each of the schedule's back ends, or if it names none, for each that has knobs.
std::string to_json(const ScheduleFile &file);

} // namespace tilewright
