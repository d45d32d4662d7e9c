#include "generators/error.h"
#include "tools/cli/commands.h"

#include <fmt/format.h>
#include <unistd.h>

namespace tilewright::cli {

void become_app(const App &app, char **words) {
    const auto program = std::filesystem::read_symlink("/proc/self/exe")
                             .replace_filename(fmt::format("tilewright-{}", app.name));
    execv(program.c_str(), words);
    throw Error(fmt::format("cannot run {}: {}; it is built where CMake finds {}", program.string(),
                            std::generic_category().message(errno), app.needs));
}

} // namespace tilewright::cli
