// Running the command line, and other programs, in a folder of the test's own.
#pragma once

#include <filesystem>
#include <gmock/gmock.h>

namespace tilewright::test {

/// The folder of public sample data, which a checkout may lack.
std::filesystem::path shared_data();
std::filesystem::path example(const std::string &name);

struct Outcome {
    int status;
    std::string out, err;
};

class InFolder : public testing::Test {
protected:
    InFolder();
    ~InFolder() override;

    /// Runs a shell command in the folder, where `tilewright` is the program under test with an empty cache.
    [[nodiscard]] Outcome shell(const std::string &command) const;
    /// The same, expecting success. Gives standard output.
    std::string succeed(const std::string &command) const; // NOLINT(modernize-use-nodiscard)
    void expect_failure(const std::string &command, int status, const std::vector<std::string> &words) const;

    void write(const std::string &name, const std::string &contents) const;
    [[nodiscard]] std::string read(const std::string &name) const;

    std::filesystem::path folder;
};

} // namespace tilewright::test
