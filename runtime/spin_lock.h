// A lock for sections of a few instructions, where sleeping would cost more than the work.
#pragma once

#include <atomic>
#include <sched.h>

namespace tilewright::runtime {

/// One round of a busy wait. It gives the core away now and then, in case the awaited thread needs it.
inline void relax(unsigned round) {
    if (round % 256 == 255) {
        sched_yield();
    } else {
        __builtin_ia32_pause();
    }
}

class SpinLock {
public:
    void lock() {
        for (unsigned round = 0; held_.test_and_set(std::memory_order_acquire); ++round) {
            relax(round);
        }
    }
    void unlock() { held_.clear(std::memory_order_release); }

private:
    std::atomic_flag held_;
};

} // namespace tilewright::runtime
