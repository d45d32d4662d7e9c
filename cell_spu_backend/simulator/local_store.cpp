#include "cell_spu_backend/simulator/local_store.h"

#include <bit>

namespace tilewright::spu::simulator {
namespace {

constexpr std::uint32_t page_bytes = local_store_bytes / 64;

} // namespace

void LocalStore::claim(Span span, int claimant, bool writes) {
    std::uint64_t pages = 0;
    for (std::uint32_t at = span.start; at < span.end(); at += 16) {
        users[at / 16] |= bit(claimant);
        writers[at / 16] |= writes ? bit(claimant) : 0;
        pages |= bit(static_cast<int>(at / page_bytes));
    }
    if (claimant <= atomic_tag) {
        pages_of_tags[claimant] |= pages;
    }
}

void LocalStore::release(Span span, int claimant) {
    for (std::uint32_t at = span.start; at < span.end(); at += 16) {
        users[at / 16] &= ~bit(claimant);
        writers[at / 16] &= ~bit(claimant);
    }
}

void LocalStore::release_tag(int tag) {
    for (std::uint64_t &pages = pages_of_tags[tag]; pages != 0; pages &= pages - 1) {
        release({std::countr_zero(pages) * page_bytes, page_bytes}, tag);
    }
}

} // namespace tilewright::spu::simulator
