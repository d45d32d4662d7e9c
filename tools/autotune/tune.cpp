#include "tools/autotune/tune.h"

#include "compiler/executable.h"
#include "compiler/files.h"
#include "compiler/schedule_file.h"
#include "generators/error.h"
#include "runtime/cpu.h"
#include "tools/autotune/builder.h"
#include "tools/autotune/result.h"

#include <fmt/format.h>

namespace tilewright::tune {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// Shares of the budget: for Halide's autoschedulers, and for the last comparison.
constexpr double halide_share = 0.08;
constexpr double comparison_share = 0.02;
/// A candidate may take this many times as long to compile as the default, and a little more.
constexpr double compile_patience = 2.5;
constexpr double spare_seconds = 2;
/// More at once would all start from the same schedule, and learn nothing from each other.
constexpr int most_at_once = 8;

class Session {
public:
    explicit Session(const Options &options)
        : options_(options), subject_(read_subject(options.subject)),
          earlier_(earlier_schedule(options.file, subject_.description, subject_.job.target)),
          search_(subject_.algorithm(), subject_.job.target, options.seed),
          journal_(options.file.string() + ".journal") {}

    void run() {
        std::vector<Candidate> starts{{.origin = "default"}};
        if (const std::optional<Schedule> resumed = resume()) {
            starts.push_back({.origin = "the journal", .schedule = *resumed});
        }
        if (earlier_) {
            starts.push_back({.origin = "the earlier file", .schedule = *earlier_});
        }
        const bool is_new = history_.empty();

        const Clock::time_point start = Clock::now();
        const Built reference = build(subject_, {starts[0]}, Limits{}.seconds, false)[0];
        if (!reference.failure.empty()) {
            throw Error("the default schedule does not compile: " + reference.failure);
        }
        compile_seconds_ = round_seconds_ = seconds_since(start);
        trials_ = std::make_unique<Trials>(subject_.job, reference.code);
        fmt::print(stderr, "The default takes {}.\n",
                   describe_time(trials_->reference_time(), subject_.job.target));

        if (attempt(starts) && is_new && has_time()) {
            attempt(halide_candidates(subject_, std::min(halide_share * options_.budget, spare_time()),
                                      [&](const std::string &origin, const std::string &failure) {
                                          record(origin, {.failure = failure});
                                      }));
        }
        while (search_.best_time() > 0 && attempt(proposals())) {
        }
        finish();
    }

private:
    [[nodiscard]] double elapsed() const { return resumed_seconds_ + seconds_since(start_); }
    [[nodiscard]] double comparison_seconds() const {
        return std::max(comparison_share * options_.budget, 0.3);
    }

    /// What is left once the finalists have been compiled, checked and compared.
    [[nodiscard]] double spare_time() const {
        return options_.budget - elapsed() - (1.2 * round_seconds_) - (3 * trials_->usual_seconds()) -
               comparison_seconds();
    }
    [[nodiscard]] bool has_time() const {
        return !interrupted() && spare_time() > round_seconds_ + trials_->usual_seconds();
    }

    std::vector<Candidate> proposals() {
        std::vector<Candidate> candidates;
        while (std::ssize(candidates) < std::min(runtime::available_cpus(), most_at_once) && has_time()) {
            std::optional<Candidate> candidate = search_.propose();
            if (!candidate) {
                break;
            }
            candidates.push_back(std::move(*candidate));
        }
        return candidates;
    }

    /// They compile side by side, and are timed one by one while nothing else runs.
    bool attempt(const std::vector<Candidate> &candidates) {
        if (candidates.empty() || !has_time()) {
            return false;
        }
        const Clock::time_point start = Clock::now();
        const double allowed = std::min((compile_patience * compile_seconds_) + spare_seconds, spare_time());
        const std::vector<Built> all = build(subject_, candidates, allowed, true);
        round_seconds_ = std::max(compile_seconds_, (round_seconds_ + seconds_since(start)) / 2);
        for (const Built &built : all) {
            if (spare_time() < 0) {
                return false;
            }
            const Outcome outcome =
                built.failure.empty() ? trials_->attempt(built.code) : Outcome{.failure = built.failure};
            if (interrupted()) {
                return false;
            }
            search_.learn(built.candidate, built.outline, outcome);
            record(built.candidate.origin, outcome);
            if (outcome.failure.empty() && outcome.reference_time / outcome.time > quickest_.first) {
                quickest_ = {outcome.reference_time / outcome.time, built.candidate.schedule};
            }
        }
        write_journal();
        return true;
    }

    void record(const std::string &origin, const Outcome &outcome) {
        if (interrupted()) {
            return;
        }
        history_.push_back({.seconds = elapsed(),
                            .origin = origin,
                            .failure = outcome.failure,
                            .speed_up = outcome.failure.empty() ? outcome.reference_time / outcome.time : 0,
                            .best_speed_up = search_.best_time() > 0 ? 1 / search_.best_time() : 1});
        show_progress(history_, options_.budget);
    }

    [[nodiscard]] Json identity() const { return {subject_.description, subject_.job}; }

    void write_journal() const {
        StagedFiles files;
        files.add(journal_, Json{{"for", identity()},
                                 {"history", history_},
                                 {"memory", search_.memory()},
                                 {"best", schedule_text(subject_, search_.best())}}
                                .dump(-1, ' ', false, Json::error_handler_t::replace));
        files.commit();
    }

    std::optional<Schedule> resume() {
        if (!fs::exists(journal_)) {
            return std::nullopt;
        }
        try {
            const Json journal = Json::parse(read_file(journal_));
            if (journal.at("for") != identity()) {
                throw UsageError(fmt::format(
                    "{} is of a search with another pipeline, input or target; delete it to start anew",
                    journal_.string()));
            }
            history_ = journal.at("history");
            search_.remember(journal.at("memory"));
            resumed_seconds_ = history_.empty() ? 0 : history_.back().seconds;
            fmt::print(stderr, "Going on after {} candidates and {:.0f} s.\n", history_.size(),
                       resumed_seconds_);
            quickest_ = {1, parse_schedule(journal.at("best"), journal_.string()).schedule};
            return quickest_.second;
        } catch (const Json::exception &) {
            throw UsageError(fmt::format("{} is damaged; delete it to start anew", journal_.string()));
        }
    }

    /// The best by its parts, the quickest that was timed whole, and what the file held, with no clocks.
    void finish() {
        const bool was_interrupted = interrupted(true);
        if (was_interrupted) {
            write_journal();
            fmt::print(stderr, "\nTiming the best so far. The same command goes on from here.\n");
        }
        Result result{.job = subject_.job,
                      .history = history_,
                      .processor = processor_name(),
                      .schedules = {schedule_text(subject_, {})}};
        std::set<std::string> seen{result.schedules[0]};
        std::vector<Candidate> finalists;
        for (const Schedule &schedule : {search_.best(), quickest_.second, earlier_.value_or(Schedule{})}) {
            if (seen.insert(schedule_text(subject_, schedule)).second) {
                finalists.push_back(
                    {.origin = "a finalist",
                     .schedule = Layout(subject_.algorithm(), subject_.job.target, schedule).filled});
            }
        }
        std::vector<Compiled> codes;
        for (const Built &built :
             build(subject_, finalists, 2 * ((compile_patience * compile_seconds_) + spare_seconds), false)) {
            const std::string failure =
                built.failure.empty() ? trials_->attempt(built.code).failure : built.failure;
            if (failure.empty()) {
                codes.push_back(built.code);
                result.schedules.push_back(schedule_text(subject_, built.candidate.schedule));
            } else {
                result.history.push_back({elapsed(), built.candidate.origin, failure, 0, 1});
            }
        }
        result.times = trials_->compare(codes, comparison_seconds());
        conclude(result, options_.file);
        if (!was_interrupted) {
            fs::remove(journal_);
        }
    }

    Clock::time_point start_ = Clock::now();
    const Options &options_;
    Subject subject_;
    std::optional<Schedule> earlier_;
    Search search_;
    fs::path journal_;
    std::unique_ptr<Trials> trials_;
    History history_;
    std::pair<double, Schedule> quickest_{1, {}}; ///< Its speed-up too.
    double resumed_seconds_ = 0;
    double compile_seconds_ = 0; ///< Of the default.
    double round_seconds_ = 0;   ///< Of the latest candidates.
};

} // namespace

void tune(const Options &options) {
    Options runnable = options;
    runnable.subject.target = runnable_target(options.subject.target);
    Session session(runnable);
    catch_interrupts();
    session.run();
}

} // namespace tilewright::tune
