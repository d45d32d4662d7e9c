// Work in a process of its own, so that a crash, a hang or a flood of memory costs only that work.
#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <string>
#include <vector>

namespace tilewright::tune {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start);

/// From now on, Ctrl-C and SIGTERM end the children and set `interrupted`. A second one ends the program.
void catch_interrupts();
/// Whether one has come. With `forget`, children may run again.
bool interrupted(bool forget = false);

struct Limits {
    double seconds = 3600;
    double share_of_memory = 0.5; ///< Of the machine's, as resident pages.
};

class Child {
public:
    struct Result {
        bool succeeded;
        std::string text; ///< What the work gave, or why it failed.
    };

    /// The caller must have no other threads.
    Child(const std::function<std::string()> &work, Limits limits);
    Child(const Child &) = delete;
    Child &operator=(const Child &) = delete;
    ~Child();

    Result wait();
    static std::vector<Result> wait_for_all(std::list<Child> &children);

private:
    /// Holds it to its limits, and tells whether it has ended.
    bool poll();
    [[nodiscard]] std::string broken_limit() const;

    Limits limits_;
    Clock::time_point start_ = Clock::now();
    int file_; ///< In memory. The child writes its result there.
    int process_ = 0;
    int status_ = 0;
    std::string stopped_for_;
};

} // namespace tilewright::tune
