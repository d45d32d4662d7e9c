#include "apps/avs/crew.h"

namespace tilewright::avs {

Crew::Crew(int threads, bool has_one_device) : has_one_device_(has_one_device) {
    try {
        while (std::ssize(threads_) + 1 < threads) {
            threads_.emplace_back([this] { work([] { return false; }); });
        }
    } catch (const std::system_error &) { // NOLINT(bugprone-empty-catch): fewer threads do the same work.
    }
}

Crew::~Crew() {
    const std::scoped_lock guard(lock_);
    stop();
}

void Crew::stop() {
    is_stopping_ = true;
    changed_.notify_all();
}

void Crew::add(std::unique_ptr<Job> job) {
    const std::scoped_lock guard(lock_);
    entries_.push_back({std::move(job)});
    changed_.notify_one();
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
            changed_.wait(guard);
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
        changed_.notify_all();
    }
}

} // namespace tilewright::avs
