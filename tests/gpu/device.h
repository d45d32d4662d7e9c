// Streams and images on the device, as a user's program makes them.
#pragma once

#include "tests/gpu/stand_in/counts.h"
#include "tests/support/pixels.h"

namespace tilewright::test {

/// What the driver has been asked so far, or null if it is a real one.
const stand_in::Counts *stand_in_counts();

/// The primary context of device 0, current while this lives, and a stream of it.
class Stream {
public:
    Stream();
    Stream(const Stream &) = delete;
    Stream &operator=(const Stream &) = delete;
    ~Stream();

    [[nodiscard]] tw_context context() const { return {.target = TW_CUDA, .stream = handle_}; }
    void wait() const;
    /// Runs `work` while the stream is captured into a graph, which is not used.
    void capture(const std::function<void()> &work) const;

private:
    void *handle_ = nullptr;
};

bool has_current_context();

/// The same bytes as `host` spans, in an allocation that ends with them. It starts `shift` bytes earlier.
class OnDevice {
public:
    OnDevice(const Stream &stream, const tw_view &host, int shift = 0);
    OnDevice(const OnDevice &) = delete;
    OnDevice &operator=(const OnDevice &) = delete;
    ~OnDevice();

    /// Copies them back once the stream gets there, and waits.
    void download() const;

    tw_view view;

private:
    void copy(bool upwards) const;

    const Stream &stream_;
    char *host_;
    std::size_t bytes_;
    int shift_;
    unsigned long long memory_ = 0;
};

} // namespace tilewright::test
