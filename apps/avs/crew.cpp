#include "apps/avs/crew.h"

#include "runtime/spin_lock.h"

#include <csignal>

namespace tilewright::avs {

Crew::Crew(int threads, bool has_one_device) : has_one_device_(has_one_device) {
    // The program's signals belong to its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    try {
        while (std::ssize(threads_) + 1 < threads) {
            threads_.emplace_back([this] { work([] { return false; }); });
        }
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): fewer threads do the same work.
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

Crew::~Crew() {
    const std::scoped_lock guard(lock_);
    stop();
}

void Crew::announce() {
    ++changes_;
    changed_.notify_all();
}

/// Another thread's step often ends sooner than a sleeping thread would wake.
void Crew::wait(std::unique_lock<std::mutex> &guard) {
    constexpr unsigned spin_rounds = 4000;
    const unsigned seen = changes_;
    guard.unlock();
    for (unsigned round = 0; round < spin_rounds && changes_ == seen; ++round) {
        runtime::relax(round);
    }
    guard.lock();
    changed_.wait(guard, [&] { return changes_ != seen; });
}

void Crew::stop() {
    is_stopping_ = true;
    announce();
}

void Crew::add(std::unique_ptr<Job> job) {
    const std::scoped_lock guard(lock_);
    entries_.push_back({std::move(job)});
    announce();
}

void Crew::finish(const Frame &frame) {
    work([&] { return frame.is_done(); });
    if (const std::scoped_lock guard(lock_); failure_) {
        std::rethrow_exception(failure_);
    }
}

/// A thread stays with its last job while it can, since its cache holds that job's band.
std::list<Crew::Entry>::iterator Crew::choose(const Job *last) {
    const auto can_go_on = [&](const Entry &entry) {
        return !entry.is_taken && !(is_device_taken_ && entry.job->is_parsed()) && entry.job->is_ready();
    };
    const auto same = std::ranges::find(entries_, last, [](const Entry &entry) { return entry.job.get(); });
    return same != entries_.end() && can_go_on(*same) ? same : std::ranges::find_if(entries_, can_go_on);
}

void Crew::work(const std::function<bool()> &is_enough) {
    std::unique_lock guard(lock_);
    for (const Job *last = nullptr; !is_stopping_ && !is_enough();) {
        const auto entry = choose(last);
        if (entry == entries_.end()) {
            wait(guard);
            continue;
        }
        Job &job = *entry->job;
        const bool takes_device = has_one_device_ && job.is_parsed();
        entry->is_taken = true;
        is_device_taken_ = is_device_taken_ || takes_device;
        guard.unlock();
        try {
            job.step();
        } catch (...) {
            guard.lock();
            failure_ = std::current_exception();
            stop();
            return;
        }
        guard.lock();
        entry->is_taken = false;
        is_device_taken_ = is_device_taken_ && !takes_device;
        last = job.frame()->is_done() ? nullptr : &job;
        if (last == nullptr) {
            entries_.erase(entry);
        }
        announce();
    }
}

} // namespace tilewright::avs
