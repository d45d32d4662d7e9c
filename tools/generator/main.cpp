// The program that tilewright_add_pipeline links with a user's generator, and runs to write its library.
#include "compiler/formats.h"
#include "compiler/generator.h"
#include "compiler/library.h"
#include "compiler/schedule_file.h"
#include "generators/error.h"
#include "schedules/work_list.h"
#include "tools/report_errors.h"

#include <charconv>
#include <fmt/format.h>

namespace tilewright {
namespace {

using Halide::Internal::split_string;

std::vector<int> sides_of(const std::string &window) {
    std::vector<int> sides;
    for (const std::string &word : split_string(window, "x")) {
        const char *end = word.data() + word.size();
        if (std::from_chars(word.data(), end, sides.emplace_back()).ptr != end) {
            throw UsageError(
                fmt::format("the window of a work list is `{}`; write it as in 8x8 or 4x4x4", window));
        }
    }
    return sides;
}

int generate(const std::vector<std::string> &words) {
    if (words.size() < 4) {
        throw UsageError("give GENERATOR NAME FOLDER TARGET[,TARGET...] [--schedule=FILE] "
                         "[--work-list=WxH[xD]] [PARAM=VALUE...]");
    }
    std::map<std::string, std::string> parameters;
    Program program{.name = words[1], .targets = targets_of(split_string(words[3], ","))};
    std::vector<int> window;
    for (const std::string &setting : std::span(words).subspan(4)) {
        const std::string key = setting.substr(0, setting.find('='));
        const std::string value = setting.substr(setting.find('=') + 1);
        if (key == "--schedule") {
            program.schedule = read_schedule(value).for_pipeline(words[0]);
        } else if (key == "--work-list") {
            window = sides_of(value);
        } else {
            parameters[key] = value;
        }
    }
    const Algorithm algorithm = algorithm_of(words[0], parameters);
    program.variants = {window.empty() ? algorithm : over_work_list(algorithm, window)};
    write_library(program, fmt::format("The Halide generator {}.", words[0]), words[2]);
    return 0;
}

} // namespace
} // namespace tilewright

int main(int argc, char **argv) {
    return tilewright::report_errors([&] { return tilewright::generate({argv + 1, argv + argc}); });
}
