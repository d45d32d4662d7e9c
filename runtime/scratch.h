// The working memory of one call. Everything is returned when the call ends, so a failure leaks nothing.
#pragma once

#include "runtime/spin_lock.h"

#include <cstddef>

namespace tilewright::runtime {

class Scratch {
public:
    static constexpr std::size_t alignment = 64;

    /// A thread keeps up to this much between calls: fresh pages would cost more than most pipelines do.
    static constexpr std::size_t most_kept = std::size_t{128} << 20;

    /// Draws first on the caller's `memory`, or if that is null on what this thread keeps, and then on
    /// malloc.
    Scratch(void *memory, std::size_t size);
    Scratch(const Scratch &) = delete;
    Scratch &operator=(const Scratch &) = delete;
    ~Scratch();

    /// Null if memory has run out. Any thread may call it.
    void *allocate(std::size_t bytes);
    /// Lets a later allocation of this call use the block again.
    void release(void *memory);

    /// The size of caller's memory that would have served every allocation so far.
    [[nodiscard]] std::size_t needed() const { return used_ == 0 ? 0 : used_ + alignment; }

private:
    struct Block {
        Block *next;
        void *from_malloc;
        std::size_t size;
        bool in_use;
    };

    SpinLock lock_;
    Block *blocks_ = nullptr;
    Block *kept_ = nullptr;
    bool keeps_;
    void *spare_;
    std::size_t spare_size_;
    std::size_t used_ = 0;
};

} // namespace tilewright::runtime
