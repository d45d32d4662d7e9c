// Reading and writing whole files. A file is replaced in one step or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tilewright {

/// Up to `limit` bytes of a file. Throws Error if it cannot be read.
std::string read_file(const std::filesystem::path &path, std::size_t limit = std::string::npos);

/// The same as UTF-8, from UTF-16 too if the file starts with that byte-order mark.
std::string read_text_file(const std::filesystem::path &path, std::size_t limit);

/// New contents for several files. Each is written beside its destination, and only `commit` moves them
/// there.
class StagedFiles {
public:
    StagedFiles() = default;
    StagedFiles(const StagedFiles &) = delete;
    StagedFiles &operator=(const StagedFiles &) = delete;
    ~StagedFiles();

    /// Creates an empty file for the caller to fill, and gives its name.
    std::filesystem::path add(const std::filesystem::path &destination);
    void add(const std::filesystem::path &destination, std::string_view contents);
    void commit();

private:
    std::vector<std::pair<std::filesystem::path, std::filesystem::path>> moves_;
};

/// From now on, Ctrl-C, SIGTERM and SIGHUP remove what is staged before they end the program. This starts a
/// thread, and must come before any other does.
void remove_staged_files_on_signals();

} // namespace tilewright
