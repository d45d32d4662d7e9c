// The program that tilewright_add_pipeline links with a user's generator, and runs to write its library.
#include "compiler/generator.h"
#include "compiler/library.h"
#include "generators/error.h"
#include "tools/report_errors.h"

#include <fmt/format.h>

int main(int argc, char **argv) {
    return tilewright::report_errors([&] {
        const std::vector<std::string> words(argv + 1, argv + argc);
        if (words.size() < 3) {
            throw tilewright::UsageError("give GENERATOR NAME FOLDER [PARAM=VALUE...]");
        }
        const auto generator = Halide::Internal::GeneratorRegistry::create(
            words[0], Halide::GeneratorContext(Halide::get_host_target()));
        for (const std::string &setting : std::span(words).subspan(3)) {
            const std::size_t equals = setting.find('=');
            generator->set_generatorparam_value(setting.substr(0, equals), setting.substr(equals + 1));
        }
        tilewright::write_library(words[1], {tilewright::algorithm_of(*generator)},
                                  fmt::format("The Halide generator {}.", words[0]), words[2]);
        return 0;
    });
}
