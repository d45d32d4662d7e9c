#pragma once

#include "apps/avs/job.h"

#include <atomic>
#include <condition_variable>
#include <list>
#include <thread>

namespace tilewright::avs {

/// The threads of a decoder. Each takes steps of the oldest picture that can go on, so a picture follows its
/// references a few rows behind. They go on between the decoder's calls, which the shared pool's would not.
class Crew {
public:
    /// The thread that calls `finish` is one of `threads`. `has_one_device` keeps pixel work to one at a
    /// time.
    Crew(int threads, bool has_one_device);
    Crew(const Crew &) = delete;
    Crew &operator=(const Crew &) = delete;
    ~Crew();

    /// After those of its references.
    void add(std::unique_ptr<Job> job);

    /// Works until the frame is done. Throws what any step has thrown.
    void finish(const Frame &frame);

private:
    struct Entry {
        std::unique_ptr<Job> job;
        bool is_taken = false;
    };

    void work(const std::function<bool()> &is_enough);
    std::list<Entry>::iterator choose(const Job *last);
    void stop();
    void announce();
    void wait(std::unique_lock<std::mutex> &guard);

    bool has_one_device_, is_device_taken_ = false, is_stopping_ = false;
    std::exception_ptr failure_;
    std::list<Entry> entries_;
    std::mutex lock_;
    std::condition_variable changed_;
    std::atomic<unsigned> changes_{0};
    std::vector<std::jthread> threads_;
};

} // namespace tilewright::avs
