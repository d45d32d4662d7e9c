#include "tools/autotune/child.h"

#include "generators/error.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <sstream>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace tilewright::tune {
namespace {

constexpr std::chrono::milliseconds poll_interval{10};

volatile std::sig_atomic_t interrupt = 0;

[[noreturn]] void serve(const std::function<std::string()> &work, int file) {
    // It must not outlive the tuner, and Ctrl-C is the tuner's to handle.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::string text;
    int status = 0;
    try {
        text = work();
    } catch (const std::exception &error) {
        text = error.what();
        status = 1;
    }
    std::FILE *stream = fdopen(file, "w");
    const bool written = stream != nullptr &&
                         std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
                         std::fclose(stream) == 0;
    _exit(written ? status : 2);
}

} // namespace

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

void catch_interrupts() {
    struct sigaction action{};
    action.sa_handler = [](int) { interrupt = 1; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

bool interrupted(bool forget) {
    const bool has_come = interrupt != 0;
    if (forget) {
        interrupt = 0;
    }
    return has_come;
}

Child::Child(const std::function<std::string()> &work, Limits limits)
    : limits_(limits), file_(memfd_create("result", MFD_CLOEXEC)) {
    (void)std::fflush(nullptr);
    process_ = file_ < 0 ? -1 : fork();
    if (process_ < 0) {
        const int cause = errno;
        close(file_);
        throw Error(fmt::format("cannot start a process: {}", std::strerror(cause)));
    }
    if (process_ == 0) {
        serve(work, file_);
    }
}

Child::~Child() {
    if (process_ > 0) {
        kill(process_, SIGKILL);
        waitpid(process_, nullptr, 0);
    }
    close(file_);
}

std::string Child::broken_limit() const {
    // A limit on address space would stop CUDA and the sanitizers, which reserve terabytes.
    double size = 0;
    double resident = 0;
    std::ifstream(fmt::format("/proc/{}/statm", process_)) >> size >> resident;
    if (const double most = limits_.share_of_memory * static_cast<double>(sysconf(_SC_PHYS_PAGES));
        resident > most) {
        return fmt::format("it took more than {:.0f} MiB", most * getpagesize() / 0x1p20);
    }
    if (seconds_since(start_) > limits_.seconds) {
        return fmt::format("it took more than {:.1f} s", limits_.seconds);
    }
    return interrupted() ? "it was interrupted" : "";
}

bool Child::poll() {
    if (process_ > 0 && waitpid(process_, &status_, WNOHANG) == process_) {
        process_ = 0;
    } else if (process_ > 0 && stopped_for_.empty()) {
        stopped_for_ = broken_limit();
        if (!stopped_for_.empty()) {
            kill(process_, SIGKILL);
        }
    }
    return process_ == 0;
}

Child::Result Child::wait() {
    while (!poll()) {
        std::this_thread::sleep_for(poll_interval);
    }
    if (WIFSIGNALED(status_)) {
        return {false, !stopped_for_.empty() ? stopped_for_
                                             : fmt::format("it crashed: {}", strsignal(WTERMSIG(status_)))};
    }
    std::ostringstream text;
    text << std::ifstream(fmt::format("/proc/self/fd/{}", file_)).rdbuf();
    return {WEXITSTATUS(status_) == 0, std::move(text).str()};
}

std::vector<Child::Result> Child::wait_for_all(std::list<Child> &children) {
    while (std::ranges::count_if(children, &Child::poll) < std::ssize(children)) {
        std::this_thread::sleep_for(poll_interval);
    }
    std::vector<Result> results;
    std::ranges::transform(children, std::back_inserter(results), &Child::wait);
    return results;
}

} // namespace tilewright::tune
