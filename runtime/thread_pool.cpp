// One pool of workers for every Tilewright library in the process.
//
// A caller posts a job, works on it too, and waits for those who joined. So a job always finishes, even with
// no worker to help. Workers spin for a moment before they sleep, because the stages of a call, and the calls
// of a loop, follow each other much sooner than a sleeping thread wakes.
#include "runtime/call.h"
#include "runtime/hooks.h"
#include "runtime/spin_lock.h"

#include <algorithm>
#include <csignal>
#include <linux/futex.h>
#include <mutex>
#include <new>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tilewright::runtime {
namespace {

/// A run of neighbouring tasks. Each thread starts on the same share from job to job, so that its cache holds
/// what the stage before left there, and then helps with the others.
struct alignas(Scratch::alignment) Share {
    std::atomic<int> next;
    int end;
};

struct Job {
    Call *call;
    Task task;
    void *closure;
    std::span<Share> shares;
    int vacancies; ///< How many more workers may join. Guarded by the pool's lock.
    std::atomic<int> helpers{0};
    std::atomic<int> status{TW_OK};
    Job *older = nullptr;

    void drain(std::size_t first_share) {
        for (std::size_t i = 0; i < shares.size(); ++i) {
            Share &share = shares[(first_share + i) % shares.size()];
            for (int index = share.next++; index < share.end; index = share.next++) {
                if (const int result = task(call, index, closure); result != TW_OK) {
                    status = result;
                }
            }
        }
    }
};

class Pool {
public:
    void run(Job &job) {
        const int wanted = job.vacancies;
        hire(wanted);
        {
            const std::scoped_lock guard(lock_);
            job.older = jobs_;
            jobs_ = &job;
        }
        ++postings_;
        if (sleepers_ > 0) {
            syscall(SYS_futex, &postings_, FUTEX_WAKE_PRIVATE, wanted);
        }
        job.drain(0);
        {
            const std::scoped_lock guard(lock_);
            Job **link = &jobs_;
            while (*link != &job) {
                link = &(*link)->older;
            }
            *link = job.older;
        }
        for (unsigned round = 0; job.helpers != 0; ++round) {
            relax(round);
        }
    }

private:
    /// About 50 microseconds.
    static constexpr unsigned spin_rounds = 2500;

    void hire(int wanted) {
        for (int hired = workers_; hired < wanted; hired = workers_) {
            if (!workers_.compare_exchange_weak(hired, hired + 1)) {
                continue;
            }
            // The program's signals belong to its own threads.
            sigset_t all;
            sigset_t before;
            sigfillset(&all);
            pthread_sigmask(SIG_SETMASK, &all, &before);
            pthread_t thread{};
            const int error = pthread_create(
                &thread, nullptr, [](void *self) -> void * { static_cast<Pool *>(self)->work(); }, this);
            pthread_sigmask(SIG_SETMASK, &before, nullptr);
            if (error != 0) {
                --workers_;
                return;
            }
            pthread_detach(thread);
        }
    }

    Job *join() {
        const std::scoped_lock guard(lock_);
        for (Job *job = jobs_; job != nullptr; job = job->older) {
            if (job->vacancies > 0) {
                --job->vacancies;
                ++job->helpers;
                return job;
            }
        }
        return nullptr;
    }

    [[noreturn]] void work() {
        const int number = ++numbered_;
        // Only finding work earns another spin, so that surplus workers go to sleep and stay there.
        for (unsigned round = 0;;) {
            const unsigned seen = postings_;
            if (Job *job = join()) {
                {
                    const HelperScratch scratch(*job->call);
                    job->drain(number);
                }
                --job->helpers;
                round = 0;
                continue;
            }
            while (postings_ == seen && round < spin_rounds) {
                relax(round++);
            }
            if (round == spin_rounds) {
                ++sleepers_;
                syscall(SYS_futex, &postings_, FUTEX_WAIT_PRIVATE, seen, nullptr);
                --sleepers_;
                round = spin_rounds / 2;
            }
        }
    }

    SpinLock lock_;
    Job *jobs_ = nullptr;
    std::atomic<unsigned> postings_{0};
    std::atomic<int> sleepers_{0};
    std::atomic<int> workers_{0};
    std::atomic<int> numbered_{0};
};

constinit Pool pool;

/// A forked child has none of the parent's threads, so it starts again with an empty pool.
[[gnu::constructor]] void reset_pool_after_fork() {
    pthread_atfork(nullptr, nullptr, [] { new (&pool) Pool; });
}

} // namespace

int tw_rt2_parallel_for(Call *call, Task task, int first, int count, void *closure) {
    const int threads = std::max(std::min(call->threads, count), 1);
    const auto boundary = [&](std::int64_t share) {
        return first + static_cast<int>(share * count / threads);
    };
    auto *shares =
        static_cast<Share *>(__builtin_alloca_with_align(threads * sizeof(Share), 8 * alignof(Share)));
    for (int i = 0; i < threads; ++i) {
        new (shares + i) Share{.next = boundary(i), .end = boundary(i + 1)};
    }
    Job job{.call = call,
            .task = task,
            .closure = closure,
            .shares = {shares, shares + threads},
            .vacancies = threads - 1};
    if (threads > 1) {
        pool.run(job);
    } else {
        job.drain(0);
    }
    return job.status;
}

} // namespace tilewright::runtime
