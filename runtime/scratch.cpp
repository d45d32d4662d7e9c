#include "runtime/scratch.h"

#include <cstdlib>
#include <memory>
#include <mutex>
#include <new>

namespace tilewright::runtime {

Scratch::~Scratch() {
    while (blocks_ != nullptr) {
        void *memory = blocks_->from_malloc;
        blocks_ = blocks_->next;
        std::free(memory);
    }
}

void *Scratch::allocate(std::size_t bytes) {
    bytes = (bytes + alignment - 1) / alignment * alignment;
    const std::size_t whole = sizeof(Block) + bytes;
    const std::scoped_lock guard(lock_);

    Block *best = nullptr;
    for (Block *block = blocks_; block != nullptr; block = block->next) {
        if (!block->in_use && block->size >= bytes && (best == nullptr || block->size < best->size)) {
            best = block;
        }
    }
    if (best != nullptr) {
        best->in_use = true;
        return best + 1;
    }

    void *from_malloc = nullptr;
    void *place = spare_size_ > whole ? std::align(alignment, whole, spare_, spare_size_) : nullptr;
    if (place != nullptr) {
        spare_ = static_cast<char *>(spare_) + whole;
        spare_size_ -= whole;
    } else {
        // aligned_alloc would split the chunk, which keeps glibc from reusing it for the next call.
        std::size_t space = whole + alignment;
        place = from_malloc = std::malloc(space);
        if (place == nullptr) {
            return nullptr;
        }
        std::align(alignment, whole, place, space);
    }
    used_ += whole;
    blocks_ = new (place) Block{.next = blocks_, .from_malloc = from_malloc, .size = bytes, .in_use = true};
    return blocks_ + 1;
}

void Scratch::release(void *memory) {
    const std::scoped_lock guard(lock_);
    (static_cast<Block *>(memory) - 1)->in_use = false;
}

} // namespace tilewright::runtime
