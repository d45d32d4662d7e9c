#include "compiler/files.h"

#include "generators/error.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <glib.h>
#include <mutex>
#include <set>
#include <thread>
#include <unistd.h>

namespace tilewright {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void fail(const char *verb, const fs::path &path) {
    throw Error(fmt::format("cannot {} {}: {}", verb, path.string(), g_strerror(errno)));
}

/// What the whole process has staged. It is never destroyed, since a signal may come during exit.
struct Registry {
    std::mutex mutex;
    std::set<fs::path> files;
};
Registry &registry() {
    static auto *one = new Registry;
    return *one;
}

} // namespace

std::string read_file(const fs::path &path, std::size_t limit) {
    std::ifstream stream(path, std::ios::binary);
    std::string contents;
    for (std::array<char, 1 << 16> chunk{}; stream && contents.size() < limit;) {
        stream.read(chunk.data(), chunk.size());
        contents.append(chunk.data(), stream.gcount());
    }
    if (!stream.is_open() || stream.bad()) {
        fail("read", path);
    }
    return contents.substr(0, limit);
}

std::string read_text_file(const fs::path &path, std::size_t limit) {
    std::string bytes = read_file(path, limit);
    if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) {
        return bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes;
    }
    const std::unique_ptr<char, decltype(&g_free)> text(
        g_convert(bytes.data(), std::ssize(bytes), "UTF-8", "UTF-16", nullptr, nullptr, nullptr), g_free);
    if (text == nullptr) {
        throw UsageError(
            fmt::format("{} is not valid UTF-16, or is too long; save it as UTF-8", path.string()));
    }
    return text.get();
}

StagedFiles::~StagedFiles() {
    const std::scoped_lock lock(registry().mutex);
    for (const auto &[staged, destination] : moves_) {
        unlink(staged.c_str());
        registry().files.erase(staged);
    }
}

fs::path StagedFiles::add(const fs::path &destination) {
    // Writing through a link replaces the file that it names, and keeps that file's permissions.
    const fs::path target = fs::weakly_canonical(fs::absolute(destination));
    const fs::file_status existing = fs::status(target);
    if (fs::exists(existing) && !fs::is_regular_file(existing)) {
        throw Error(
            fmt::format("cannot write {}: it is not a file; choose another name", destination.string()));
    }
    std::string staged = target.parent_path() / ".tilewright-XXXXXX";
    const std::scoped_lock lock(registry().mutex);
    const int descriptor = g_mkstemp_full(staged.data(), O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        fail("write", destination);
    }
    close(descriptor);
    moves_.emplace_back(staged, target);
    registry().files.insert(staged);
    if (fs::exists(existing)) {
        fs::permissions(staged, existing.permissions());
    }
    return staged;
}

void StagedFiles::add(const fs::path &destination, std::string_view contents) {
    std::ofstream stream(add(destination), std::ios::binary);
    stream << contents;
    stream.close();
    if (!stream) {
        fail("write", destination);
    }
}

void StagedFiles::commit() {
    const std::scoped_lock lock(registry().mutex);
    for (; !moves_.empty(); moves_.pop_back()) {
        fs::rename(moves_.back().first, moves_.back().second);
        registry().files.erase(moves_.back().first);
    }
}

void remove_staged_files_on_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        // Under nohup, for one, it stays ignored.
        if (struct sigaction now{}; sigaction(number, nullptr, &now) == 0 && now.sa_handler == SIG_DFL) {
            sigaddset(&signals, number);
        }
    }
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::thread([signals] {
        int number = 0;
        sigwait(&signals, &number);
        const std::scoped_lock lock(registry().mutex);
        for (const fs::path &file : registry().files) {
            unlink(file.c_str());
        }
        pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
        (void)std::raise(number);
    }).detach();
}

} // namespace tilewright
