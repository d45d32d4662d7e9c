#include "cell_spu_backend/skeleton.h"

#include "cell_spu_backend/launch/launch.h"
#include "generators/error.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fmt/format.h>
#include <set>

namespace tilewright::spu {
namespace {

constexpr std::array<std::string_view, 3> kind_names{"seq", "pipe", "farm"};
constexpr std::string_view spaces = " \t\r\n";
constexpr int deepest = 32;

class Parser {
public:
    explicit Parser(std::string_view text) : text_(text) {}

    Skeleton whole() {
        Skeleton result = skeleton(0);
        if (skip_spaces() < text_.size()) {
            fail("its end");
        }
        return result;
    }

private:
    [[noreturn]] void fail(std::string_view expected) const {
        throw UsageError(fmt::format("the skeleton needs {} at character {}; write it as in "
                                     "farm(4, pipe(seq(erode), seq(dilate)))",
                                     expected, at_ + 1));
    }

    std::size_t skip_spaces() { return at_ = std::min(text_.find_first_not_of(spaces, at_), text_.size()); }

    bool take(char mark) {
        const bool found = text_.substr(skip_spaces()).starts_with(mark);
        at_ += found ? 1 : 0;
        return found;
    }

    void expect(char mark) {
        if (!take(mark)) {
            fail(fmt::format("`{}`", mark));
        }
    }

    std::string_view next_word() {
        const std::string_view rest = text_.substr(skip_spaces());
        return rest.substr(0, std::min(rest.find_first_of("(),"), rest.find_first_of(spaces)));
    }

    int worker_count() {
        const std::string_view word = next_word();
        if (word.find_first_of("-0123456789") != 0) {
            return 0;
        }
        int count = 0;
        if (std::from_chars(word.begin(), word.end(), count).ptr != word.end() || count < 1 ||
            count > TW_MAX_SPES) {
            fail(fmt::format("a count of workers from 1 to {}", int{TW_MAX_SPES}));
        }
        at_ += word.size();
        expect(',');
        return count;
    }

    Skeleton skeleton(int depth) {
        const auto *name = std::ranges::find(kind_names, next_word());
        if (name == kind_names.end() || depth > deepest) {
            fail(depth > deepest ? "less nesting" : "seq, pipe or farm");
        }
        at_ += name->size();
        Skeleton result{.kind = static_cast<Skeleton::Kind>(name - kind_names.begin())};
        expect('(');
        if (result.kind == Skeleton::Kind::farm) {
            result.workers = worker_count();
            result.parts.push_back(skeleton(depth + 1));
        } else if (result.kind == Skeleton::Kind::pipe) {
            do {
                result.parts.push_back(skeleton(depth + 1));
            } while (take(','));
        } else if (!next_word().empty()) {
            do {
                if (next_word().empty()) {
                    fail("the name of a stage");
                }
                at_ += result.stages.emplace_back(next_word()).size();
            } while (take(','));
        }
        expect(')');
        return result;
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

[[noreturn]] void refuse_size(int spes) {
    throw UsageError(
        fmt::format("the skeleton needs {} SPEs, and there may be 1 to {}; shorten its pipes and farms", spes,
                    int{TW_MAX_SPES}));
}

int times(int copies, int workers) {
    if (workers < 1 || workers > TW_MAX_SPES || copies * workers > TW_MAX_SPES) {
        refuse_size(workers > TW_MAX_SPES || workers < 1 ? workers : copies * workers);
    }
    return copies * workers;
}

void add_segments(const Skeleton &skeleton, int workers, Teams &teams) {
    if (skeleton.kind == Skeleton::Kind::farm && skeleton.workers == 0) {
        throw UsageError(
            "only the outermost farm may leave out its count of workers; write as in farm(2, seq(...))");
    }
    if (skeleton.parts.empty()) {
        teams.segments.push_back({skeleton.stages, workers});
    }
    for (const Skeleton &part : skeleton.parts) {
        add_segments(part, skeleton.kind == Skeleton::Kind::farm ? times(workers, skeleton.workers) : workers,
                     teams);
    }
}

} // namespace

Skeleton parse_skeleton(std::string_view text) {
    return Parser(text).whole();
}

std::string to_text(const Skeleton &skeleton) {
    std::vector<std::string> inside = skeleton.stages;
    if (skeleton.workers != 0) {
        inside.push_back(std::to_string(skeleton.workers));
    }
    std::ranges::transform(skeleton.parts, std::back_inserter(inside), to_text);
    if (skeleton.kind == Skeleton::Kind::farm && skeleton.parts.empty()) {
        inside.emplace_back("seq()");
    }
    return fmt::format("{}({})", kind_names[static_cast<int>(skeleton.kind)], fmt::join(inside, ", "));
}

Teams flatten(const Skeleton &skeleton) {
    const bool is_farm = skeleton.kind == Skeleton::Kind::farm;
    Teams teams{.count = is_farm ? skeleton.workers : 1};
    const Skeleton everything = seq();
    const Skeleton &worker = skeleton.parts.empty() ? everything : skeleton.parts[0];
    add_segments(is_farm ? worker : skeleton, 1, teams);

    int spes = 0;
    std::set<std::string> named;
    for (const auto &[stages, workers] : teams.segments) {
        spes += workers;
        for (const std::string &stage : stages) {
            if (!named.insert(stage).second) {
                throw UsageError(fmt::format("the skeleton has {} twice; a stage belongs to one seq", stage));
            }
        }
        if (stages.empty() && &stages != &teams.segments.back().stages) {
            throw UsageError("only the last seq of a pipe may be empty; name a stage in each of the others");
        }
    }
    times(spes, teams.count != 0 ? teams.count : 1);
    return teams;
}

} // namespace tilewright::spu
