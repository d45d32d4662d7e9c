#include "tools/autotune/result.h"

#include "compiler/files.h"
#include "compiler/schedule_file.h"
#include "generators/error.h"

#include <fmt/format.h>

namespace tilewright::tune {

std::optional<Schedule> earlier_schedule(const std::filesystem::path &file, const std::string &pipeline,
                                         tw_target target) {
    StagedFiles().add(file);
    if (!std::filesystem::exists(file) || std::filesystem::is_empty(file)) {
        return std::nullopt;
    }
    try {
        Schedule schedule = read_schedule(file).for_pipeline(pipeline);
        if (schedule.back_ends != std::set{back_end_of(target)}) {
            throw UsageError(fmt::format("it is not for {} alone", back_end_name(target)));
        }
        return schedule;
    } catch (const UsageError &error) {
        throw UsageError(fmt::format("tuning would replace {}; delete that, or write to another file\n  {}",
                                     file.string(), error.what()));
    }
}

void conclude(const Result &result, const std::filesystem::path &file) {
    const Job &job = result.job;
    const double margin = job.target == TW_SPU ? 1 : 0.98;
    auto best = std::ranges::min_element(result.times);
    best = *best < margin * result.times[0] ? best : result.times.begin();
    const double speed_up = result.times[0] / *best;

    ScheduleFile chosen = parse_schedule(result.schedules.at(best - result.times.begin()), "a candidate");
    chosen.measured =
        nlohmann::json{{"call", job},
                       {"processor", result.processor},
                       {"default", describe_time(result.times[0], job.target)},
                       {"tuned", describe_time(*best, job.target)},
                       {"candidates", result.history.size()},
                       {"seconds", result.history.empty() ? 0 : std::lround(result.history.back().seconds)}}
            .dump();
    std::filesystem::path chart = file;
    chart += ".svg";
    StagedFiles files;
    files.add(file, tilewright::to_json(chosen));
    files.add(chart, chart_as_svg(result.history, speed_up));
    files.commit();

    fmt::print(stderr, "{:60}\n", summary_of(result.history));
    fmt::print("{:.2f}x: {} by default, {} tuned{}\nThe schedule is {}, and the chart of the search {}\n",
               speed_up, describe_time(result.times[0], job.target), describe_time(*best, job.target),
               best == result.times.begin() ? "; nothing clearly beat the default" : "", file.string(),
               chart.string());
}

} // namespace tilewright::tune
