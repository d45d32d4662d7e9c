#include "apps/common/host_memory.h"

#include <algorithm>
#include <list>
#include <sys/mman.h>
#include <thread>

namespace tilewright::apps {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t most_kept = std::size_t{32} << 20;
constexpr std::size_t most_blocks = 256;

struct Block {
    Block(std::size_t size, std::size_t aligned_to)
        : bytes(size), alignment{aligned_to}, memory(operator new(bytes, alignment)) {}
    Block(const Block &) = delete;
    Block &operator=(const Block &) = delete;
    ~Block() { operator delete(memory, alignment); }

    std::size_t bytes;
    std::align_val_t alignment;
    void *memory;
};

/// Only its own thread touches it, so a fork finds no lock held.
struct Shelf {
    std::thread::id owner = std::this_thread::get_id();
    std::list<Block> blocks; ///< The newest first.
    std::size_t bytes = 0;
};

/// A destructor or an exit handler may still call, after this thread's shelf has gone.
thread_local bool has_shelf_gone = false;

struct OwnShelf {
    OwnShelf() = default;
    OwnShelf(const OwnShelf &) = delete;
    OwnShelf &operator=(const OwnShelf &) = delete;
    ~OwnShelf() { has_shelf_gone = true; }

    std::shared_ptr<Shelf> shelf = std::make_shared<Shelf>();
};

std::shared_ptr<Shelf> shelf_of_this_thread() {
    if (has_shelf_gone) {
        return std::make_shared<Shelf>();
    }
    thread_local const OwnShelf own;
    return own.shelf;
}

/// A block in use. It lies in a list of one, so that giving it back allocates nothing.
struct Loan {
    Loan(const std::shared_ptr<Shelf> &lender, std::size_t bytes) : shelf(lender) {
        const auto kept = std::ranges::find(lender->blocks, bytes, &Block::bytes);
        if (kept == lender->blocks.end()) {
            block.emplace_back(bytes, array_alignment);
        } else {
            block.splice(block.end(), lender->blocks, kept);
            lender->bytes -= bytes;
        }
    }
    Loan(const Loan &) = delete;
    Loan &operator=(const Loan &) = delete;

    ~Loan() {
        const std::shared_ptr<Shelf> home = shelf.lock();
        if (!home || home->owner != std::this_thread::get_id()) {
            return;
        }
        home->bytes += block.front().bytes;
        home->blocks.splice(home->blocks.begin(), block);
        for (; home->bytes > most_kept || home->blocks.size() > most_blocks; home->blocks.pop_back()) {
            home->bytes -= home->blocks.back().bytes;
        }
    }

    std::weak_ptr<Shelf> shelf;
    std::list<Block> block;
};

} // namespace

std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
    if (bytes >= 2 * huge_page) {
        const auto block = std::make_shared<Block>(bytes, huge_page);
        madvise(block->memory, bytes, MADV_HUGEPAGE);
        return {block, block->memory};
    }
    const auto loan = std::make_shared<Loan>(shelf_of_this_thread(), bytes);
    return {loan, loan->block.front().memory};
}

} // namespace tilewright::apps
