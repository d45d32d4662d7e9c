#include "compiler/schedule_file.h"

#include "compiler/files.h"
#include "compiler/knob_tables.h"
#include "compiler/text/source.h"
#include "generators/error.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tilewright {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t largest_file = 16 << 20;
constexpr int deepest_nesting = 64;

/// A value of the file, and the way to it.
struct Place {
    const Json &json;
    std::string path;

    [[noreturn]] void refuse(const std::string &wanted) const {
        const std::string shown =
            json.is_structured() ? fmt::format("an {}", json.type_name()) : json.dump(-1, ' ', true);
        throw UsageError(
            fmt::format("{} is {:.40}; it must be {}", path.empty() ? "the file" : path, shown, wanted));
    }

    /// Each field, if it is an object whose fields are among `known`. With none known, any are.
    [[nodiscard]] std::map<std::string, Place> fields(const std::vector<std::string> &known = {}) const {
        if (!json.is_object()) {
            refuse("an object");
        }
        std::map<std::string, Place> found;
        for (const auto &[name, value] : json.items()) {
            const std::string inner = path.empty() ? name : fmt::format("{}.{}", path, name);
            if (!known.empty() && std::ranges::count(known, name) == 0) {
                throw UsageError(
                    fmt::format("there is no field {:.80}; {}", inner,
                                text::suggest(name, known, fmt::format("use {}", fmt::join(known, ", ")))));
            }
            found.try_emplace(name, Place{value, inner});
        }
        return found;
    }

    [[nodiscard]] std::string text() const {
        if (!json.is_string()) {
            refuse("a string");
        }
        return json.get<std::string>();
    }
};

template <typename Knobs>
int read_knob(const Place &place, const Knob<Knobs> &knob) {
    const int largest = knob.candidates.back();
    const bool in_range = place.json.is_number_unsigned() && place.json >= 1 && place.json <= largest;
    if (!in_range || (!knob.takes_any && std::ranges::count(knob.candidates, place.json.get<int>()) == 0)) {
        place.refuse(knob.takes_any ? fmt::format("a whole number from 1 to {}", largest)
                                    : fmt::format("one of {}", fmt::join(knob.candidates, ", ")));
    }
    return place.json.get<int>();
}

template <typename Knobs>
void read_knobs(const Place &place, std::map<std::string, Knobs> &all) {
    const KnobTable<Knobs> knobs = knob_table(Knobs{});
    std::vector<std::string> names;
    std::ranges::transform(knobs, std::back_inserter(names), &Knob<Knobs>::name);
    for (const auto &[stage, entry] : place.fields()) {
        const auto fields = entry.fields(names);
        for (const Knob<Knobs> &knob : knobs) {
            if (!fields.contains(knob.name)) {
                throw UsageError(
                    fmt::format("{} has no {}; give {}", entry.path, knob.name, fmt::join(names, " and ")));
            }
            all[stage].*knob.member = read_knob(fields.at(knob.name), knob);
        }
    }
}

template <typename Knobs>
void read_section(const Place &place, Knobs &knobs) {
    constexpr bool has_skeleton = std::is_same_v<Knobs, spu::Knobs>;
    constexpr bool has_vectors = std::is_same_v<Knobs, x86::Knobs>;
    std::vector<std::string> known{"stages", "groups", has_skeleton ? "skeleton" : "vector_bytes"};
    known.resize(has_skeleton || has_vectors ? 3 : 2);
    for (const auto &[name, field] : place.fields(known)) {
        if (name == "stages") {
            read_knobs(field, knobs.stages);
        } else if (name == "groups") {
            read_knobs(field, knobs.groups);
        } else if constexpr (has_skeleton) {
            knobs.skeleton = spu::parse_skeleton(field.text());
            spu::flatten(knobs.skeleton);
        } else if constexpr (has_vectors) {
            knobs.vector_bytes =
                read_knob(field, Knob<Knobs>{"", &Knobs::vector_bytes, Knobs::vector_candidates});
        }
    }
}

template <typename Knobs>
Json section_of(const Knobs &knobs) {
    Json section = Json::object();
    const auto add = [&](const char *kind, const auto &all) {
        for (const auto &[stage, values] : all) {
            for (const auto &knob : knob_table(values)) {
                section[kind][stage][knob.name] = values.*knob.member;
            }
        }
    };
    if constexpr (std::is_same_v<Knobs, spu::Knobs>) {
        if (const std::string skeleton = to_text(knobs.skeleton); skeleton != to_text(spu::Skeleton{})) {
            section["skeleton"] = skeleton;
        }
    }
    if constexpr (std::is_same_v<Knobs, x86::Knobs>) {
        if (knobs.vector_bytes != 0) {
            section["vector_bytes"] = knobs.vector_bytes;
        }
    }
    add("stages", knobs.stages);
    add("groups", knobs.groups);
    return section;
}

/// Calls `use` with the back end, the name and the knobs of each section.
template <typename AnySchedule, typename Use>
void for_each_section(AnySchedule &schedule, Use use) {
    use(TW_CPU, back_end_name(TW_CPU), schedule.x86);
    use(TW_CUDA, back_end_name(TW_CUDA), schedule.gpu);
    use(TW_SPU, back_end_name(TW_SPU), schedule.spu);
}

Json parse_json(const std::string &text) {
    const auto limit_depth = [](int depth, Json::parse_event_t, const Json &) {
        if (depth > deepest_nesting) {
            throw UsageError(
                fmt::format("it nests more than {} deep, so it is no schedule", deepest_nesting));
        }
        return true;
    };
    try {
        return Json::parse(text, limit_depth);
    } catch (const Json::exception &error) {
        const std::string_view reason = error.what();
        throw UsageError(
            fmt::format("it is not JSON, or is damaged:{:.160}", reason.substr(reason.find(']') + 1)));
    }
}

void check_format(const Place &whole) {
    const auto fields = whole.fields();
    if (!fields.contains("format")) {
        throw UsageError(fmt::format(R"(it has no format, so it is no schedule; start one with "format": {})",
                                     schedule_format));
    }
    const Place &format = fields.at("format");
    if (!format.json.is_number_unsigned() || format.json < 1) {
        format.refuse("a whole number from 1");
    }
    if (format.json > schedule_format) {
        throw UsageError(
            fmt::format("it has format {}, and this Tilewright reads up to {}; use a newer release",
                        format.json.dump(), schedule_format));
    }
}

ScheduleFile read_file_of(const Place &whole) {
    check_format(whole);
    ScheduleFile file;
    std::vector<std::string> known{"format", "pipeline", "placements", "measured"};
    for_each_section(file.schedule,
                     [&](tw_target, const char *name, const auto &) { known.emplace_back(name); });
    const auto fields = whole.fields(known);
    if (fields.contains("pipeline")) {
        file.pipeline = fields.at("pipeline").text();
    }
    if (fields.contains("measured")) {
        std::ignore = fields.at("measured").fields();
        file.measured = fields.at("measured").json.dump();
    }
    for (const auto &[stage, place] :
         fields.contains("placements") ? fields.at("placements").fields() : decltype(fields){}) {
        const auto *word = std::ranges::find(placement_names, place.text());
        if (word == placement_names.end()) {
            place.refuse(fmt::format("one of {}", fmt::join(placement_names, ", ")));
        }
        file.schedule.placements[stage] = static_cast<Placement>(word - placement_names.begin());
    }
    for_each_section(file.schedule, [&](tw_target back_end, const char *name, auto &knobs) {
        if (fields.contains(name)) {
            file.schedule.back_ends.insert(back_end);
            read_section(fields.at(name), knobs);
        }
    });
    return file;
}

/// Pipeline text without what does not change its meaning.
std::string essence(const std::string &source) {
    std::string kept;
    bool in_comment = false;
    for (const char character : source) {
        in_comment = character == '#' || (in_comment && character != '\n');
        if (!in_comment && character > ' ' && character != ';') {
            kept += character;
        }
    }
    return text::lower_case(kept);
}

} // namespace

const Schedule &ScheduleFile::for_pipeline(const std::string &source) const {
    if (!pipeline.empty() && essence(pipeline) != essence(source)) {
        throw UsageError(
            fmt::format("the schedule is for another pipeline, `{:.120}`; make one for this pipeline, or "
                        "remove its field `pipeline`",
                        essence(pipeline)));
    }
    return schedule;
}

ScheduleFile parse_schedule(const std::string &json, const std::string &name) {
    try {
        return read_file_of({parse_json(json), ""});
    } catch (const UsageError &error) {
        throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
}

ScheduleFile read_schedule(const std::filesystem::path &path) {
    return parse_schedule(read_text_file(path, largest_file), path.string());
}

std::string to_json(const ScheduleFile &file) {
    Json json{{"format", schedule_format}};
    if (!file.pipeline.empty()) {
        json["pipeline"] = file.pipeline;
    }
    for (const auto &[stage, placement] : file.schedule.placements) {
        json["placements"][stage] = placement_names[static_cast<int>(placement)];
    }
    for_each_section(file.schedule, [&](tw_target back_end, const char *name, const auto &knobs) {
        const Json section = section_of(knobs);
        if (file.schedule.back_ends.empty() ? !section.empty() : file.schedule.back_ends.contains(back_end)) {
            json[name] = section;
        }
    });
    if (!file.measured.empty()) {
        json["measured"] = parse_json(file.measured);
    }
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace tilewright
