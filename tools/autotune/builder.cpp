#include "tools/autotune/builder.h"

#include "compiler/program.h"
#include "compiler/schedule_file.h"
#include "schedules/x86/clocks.h"
#include "tools/autotune/halide_schedules.h"

#include <list>

namespace tilewright::tune {
namespace {

using Json = nlohmann::json;

/// The children share the memory that one would have.
std::vector<Child::Result> side_by_side(std::size_t count, double seconds,
                                        const std::function<std::string(std::size_t)> &work) {
    std::list<Child> children;
    for (std::size_t i = 0; i < count; ++i) {
        children.emplace_back(
            [&] { return work(i); },
            Limits{.seconds = seconds, .share_of_memory = 0.5 / static_cast<double>(count)});
    }
    return Child::wait_for_all(children);
}

std::string compile(const Subject &subject, Schedule schedule, bool clocks) {
    const tw_target target = subject.job.target;
    schedule.x86.has_clocks = clocks && back_end_of(target) == TW_CPU;
    const Plan plan = plan_for(subject.algorithm(), target, schedule);
    const Json head{{"outline", Outline::of(plan)},
                    {"clocks", schedule.x86.has_clocks ? x86::clock_names(plan).size() : 0}};
    const Program program{.name = executable_name,
                          .variants = {subject.algorithm()},
                          .targets = {target},
                          .schedule = schedule};
    return head.dump() + "\n" + compile_objects(program)[0];
}

} // namespace

std::string schedule_text(const Subject &subject, Schedule schedule, const Json &measured) {
    schedule.back_ends = {back_end_of(subject.job.target)};
    if (!schedule.x86.stages.empty() && schedule.x86.vector_bytes == 0) {
        schedule.x86.vector_bytes = x86::vector_bytes(subject.job.target);
    }
    return tilewright::to_json({.schedule = schedule,
                                .pipeline = subject.description,
                                .measured = measured.is_null() ? "" : measured.dump()});
}

std::vector<Built> build(const Subject &subject, const std::vector<Candidate> &candidates, double seconds,
                         bool clocks) {
    std::vector<Built> all;
    for (const auto &[succeeded, text] : side_by_side(candidates.size(), seconds, [&](std::size_t i) {
             return compile(subject, candidates[i].schedule, clocks);
         })) {
        Built &built =
            all.emplace_back(Built{.candidate = candidates[all.size()], .failure = succeeded ? "" : text});
        if (succeeded) {
            const std::size_t end = text.find('\n');
            const Json head = Json::parse(text.substr(0, end));
            built.outline = head["outline"];
            built.code = {text.substr(end + 1), head["clocks"]};
        }
    }
    return all;
}

std::vector<Candidate>
halide_candidates(const Subject &subject, double seconds,
                  const std::function<void(const std::string &, const std::string &)> &failed) {
    const std::vector<std::string> names = autoschedulers_for(subject.job.target);
    const auto results = side_by_side(names.size(), seconds, [&](std::size_t i) {
        // They print their progress and their doubts.
        (void)std::freopen("/dev/null", "w", stderr);
        return Json(placements_from(subject, names[i])).dump();
    });
    std::vector<Candidate> candidates;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (results[i].succeeded) {
            candidates.push_back(
                {.origin = names[i], .schedule = {.placements = Json::parse(results[i].text)}});
        } else {
            failed(names[i], results[i].text);
        }
    }
    return candidates;
}

} // namespace tilewright::tune
