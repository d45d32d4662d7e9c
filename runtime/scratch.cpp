#include "runtime/scratch.h"

#include <cstdlib>
#include <memory>
#include <mutex>
#include <new>
#include <pthread.h>

namespace tilewright::runtime {
namespace {

pthread_key_t kept_key;

[[gnu::constructor(101)]] void create_kept_key() {
    pthread_key_create(&kept_key, std::free);
}

} // namespace

Scratch::Scratch(void *memory, std::size_t size)
    : keeps_(memory == nullptr), spare_(memory), spare_size_(keeps_ ? 0 : size) {
    kept_ = keeps_ ? static_cast<Block *>(pthread_getspecific(kept_key)) : nullptr;
    if (kept_ != nullptr) {
        spare_ = kept_ + 1;
        spare_size_ = kept_->size;
    }
}

Scratch::~Scratch() {
    while (blocks_ != nullptr) {
        void *memory = blocks_->from_malloc;
        blocks_ = blocks_->next;
        std::free(memory);
    }
    if (keeps_ && needed() > (kept_ != nullptr ? kept_->size : 0) && needed() <= most_kept) {
        std::free(kept_);
        kept_ = static_cast<Block *>(std::malloc(sizeof(Block) + needed()));
        if (kept_ != nullptr) {
            kept_->size = needed();
        }
        pthread_setspecific(kept_key, kept_);
    }
}

void *Scratch::allocate(std::size_t bytes) {
    bytes = (bytes + alignment - 1) / alignment * alignment;
    const std::size_t whole = alignment + bytes;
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
        std::size_t space = whole + alignment;
        place = from_malloc = std::malloc(space);
        if (place == nullptr) {
            return nullptr;
        }
        std::align(alignment, whole, place, space);
    }
    used_ += whole;
    // A block's header ends where its aligned memory starts.
    blocks_ = new (static_cast<char *>(place) + alignment - sizeof(Block))
        Block{.next = blocks_, .from_malloc = from_malloc, .size = bytes, .in_use = true};
    return blocks_ + 1;
}

void Scratch::release(void *memory) {
    const std::scoped_lock guard(lock_);
    (static_cast<Block *>(memory) - 1)->in_use = false;
}

} // namespace tilewright::runtime
