// The program that tilewright_add_pipeline links with a user's generator, and runs to write its library.
#include "compiler/formats.h"
#include "compiler/generator.h"
#include "compiler/library.h"
#include "generators/error.h"
#include "tools/report_errors.h"

#include <fmt/format.h>

int main(int argc, char **argv) {
    return tilewright::report_errors([&] {
        const std::vector<std::string> words(argv + 1, argv + argc);
        if (words.size() < 4) {
            throw tilewright::UsageError("give GENERATOR NAME FOLDER TARGET[,TARGET...] [PARAM=VALUE...]");
        }
        const auto generator = Halide::Internal::GeneratorRegistry::create(
            words[0], Halide::GeneratorContext(Halide::get_host_target()));
        for (const std::string &setting : std::span(words).subspan(4)) {
            const std::size_t equals = setting.find('=');
            generator->set_generatorparam_value(setting.substr(0, equals), setting.substr(equals + 1));
        }
        tilewright::write_library(
            {.name = words[1],
             .variants = {tilewright::algorithm_of(*generator)},
             .targets = tilewright::targets_of(Halide::Internal::split_string(words[3], ","))},
            fmt::format("The Halide generator {}.", words[0]), words[2]);
        return 0;
    });
}
