// What the process keeps for each GPU: its primary context, a pool of memory, and the code loaded so far.
#pragma once

#include "runtime/cuda/driver.h"

#include <cstdlib>
#include <new>
#include <pthread.h>

namespace tilewright::runtime::cuda {

class Device {
public:
    /// Sets `device` to the one that the call's context names.
    static tw_status open(Call &call, const Driver &driver, Device *&device);

    Handle context = nullptr;
    Handle pool = nullptr;

    /// Sets `kept` to what `make(kept)` gave the first time that it succeeded for this digest and part. Only
    /// that first time takes a lock.
    template <typename Make>
    tw_status remember(Call &call, std::uint64_t digest, std::int64_t part, Handle &kept, const Make &make) {
        std::atomic<Entry *> &bucket = buckets_[(digest + part) % buckets_.size()];
        const auto find = [&] {
            const Entry *entry = bucket;
            while (entry != nullptr && (entry->digest != digest || entry->part != part)) {
                entry = entry->next;
            }
            return (kept = entry != nullptr ? entry->handle : nullptr) != nullptr;
        };
        if (find()) {
            return TW_OK;
        }
        const Lock lock(mutex_);
        if (find()) {
            return TW_OK;
        }
        TW_TRY(make(kept));
        void *memory = std::malloc(sizeof(Entry));
        if (memory == nullptr) {
            return call.fail(TW_OUT_OF_MEMORY, "the host has no memory left");
        }
        bucket = new (memory) Entry{bucket, digest, part, kept};
        return TW_OK;
    }

private:
    struct Entry {
        Entry *next;
        std::uint64_t digest;
        std::int64_t part;
        Handle handle;
    };

    /// std::mutex would need libstdc++.
    struct Lock {
        explicit Lock(pthread_mutex_t &mutex) : held(mutex) { pthread_mutex_lock(&held); }
        Lock(const Lock &) = delete;
        Lock &operator=(const Lock &) = delete;
        ~Lock() { pthread_mutex_unlock(&held); }

        pthread_mutex_t &held;
    };

    tw_status start(Call &call, const Driver &driver);

    pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
    std::atomic<bool> started_;
    std::array<std::atomic<Entry *>, 256> buckets_;
};

} // namespace tilewright::runtime::cuda
