#include "tests/support/shell.h"

#include "compiler/files.h"

#include <fmt/format.h>
#include <fstream>

namespace tilewright::test {

namespace fs = std::filesystem;

fs::path shared_data() {
    return TILEWRIGHT_SOURCE_DIR "/../shared/data";
}

fs::path example(const std::string &name) {
    return fs::path(TILEWRIGHT_SOURCE_DIR) / "examples" / name;
}

InFolder::InFolder() {
    std::string name = fs::temp_directory_path() / "tilewright-test-XXXXXX";
    folder = mkdtemp(name.data());
    fs::copy(example("coffee.png"), folder);
}

InFolder::~InFolder() {
    fs::remove_all(folder);
}

Outcome InFolder::shell(const std::string &command) const {
    write(".command", command);
    const std::string line = fmt::format(
        "cd '{0}' && PATH='{1}':\"$PATH\" TILEWRIGHT_CACHE='{0}/.cache' bash -e .command >.out 2>.err",
        folder.string(), fs::path(TILEWRIGHT_PROGRAM).parent_path().string());
    const int status = std::system(line.c_str()); // NOLINT(bugprone-command-processor, concurrency-mt-unsafe)
    return {WEXITSTATUS(status), read(".out"), read(".err")};
}

std::string InFolder::succeed(const std::string &command) const {
    const Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.out << outcome.err;
    return outcome.out;
}

void InFolder::expect_failure(const std::string &command, int status,
                              const std::vector<std::string> &words) const {
    const Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, status) << command << '\n' << outcome.err;
    for (const std::string &word : words) {
        EXPECT_THAT(outcome.err, testing::HasSubstr(word)) << command;
    }
}

void InFolder::write(const std::string &name, const std::string &contents) const {
    std::ofstream(folder / name, std::ios::binary) << contents;
}

std::string InFolder::read(const std::string &name) const {
    return read_file(folder / name);
}

} // namespace tilewright::test
