// The work of one call on the caller's stream: memory, copies and launches, in order.
#pragma once

#include "runtime/cuda/device.h"
#include "runtime/hooks.h"
#include "runtime/layout.h"

namespace tilewright::runtime::cuda {

class Queue {
public:
    /// The driver takes a copy of this much pageable memory at once, with no wait for the stream.
    static constexpr std::int64_t immediate_bytes = 64 << 10;

    explicit Queue(Call &call) : call_(call) {}
    Queue(const Queue &) = delete;
    Queue &operator=(const Queue &) = delete;
    /// Releases the call's memory, in the stream's order, and gives the thread its own context back.
    ~Queue();

    /// Makes the device's primary context current. All else needs this first.
    tw_status open();

    /// Null, with the error set, if there is no memory.
    char *allocate(std::int64_t bytes);
    tw_status release(void *memory);
    /// The same for memory that outlives the call.
    tw_status allocate_lasting(std::int64_t bytes, void *&memory);
    tw_status release_lasting(void *memory);

    /// Refuses what a kernel on this device could not reach.
    tw_status check_pointer(const void *data, const char *name);

    /// Between the host and the device. Both must be in the order that `planar` says, with positive strides.
    tw_status copy(const Layout &from, const Layout &to, bool upwards, bool planar);
    tw_status upload(void *to, const void *from, std::int64_t bytes);
    tw_status constant(std::uint64_t digest, const void *data, std::int64_t bytes, void *&copy);

    /// Runs the kernel `name` of the launch's module, or if that is null of `plain_text`.
    tw_status launch(const Launch &launch, const char *name, const std::uint64_t *arguments,
                     const char *plain_text = nullptr);

    tw_status wait();

private:
    struct Allocation {
        Allocation *next;
        void *memory;
    };

    Call &call_;
    const Driver *driver_ = nullptr;
    Device *device_ = nullptr;
    Allocation *allocations_ = nullptr;
};

} // namespace tilewright::runtime::cuda
