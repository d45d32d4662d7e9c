// Images that an application keeps between its stages, where those run.
#pragma once

#include "runtime/abi.h"

#include <memory>

namespace tilewright::apps {

/// An uninitialised image with rows aligned for every target: on the device for TW_CUDA, and otherwise on the
/// host. Copies share it. On the device it comes and goes in the order of the context's stream.
class Array {
public:
    Array() = default;
    Array(const tw_context &context, tw_type type, int width, int height, int channels = 1,
          bool planar = false);

    [[nodiscard]] const tw_view &view() const { return view_; }

private:
    tw_view view_{};
    std::shared_ptr<void> memory_;
};

/// A rectangle of a view, as a whole image of its own.
tw_view part_of(const tw_view &view, int x, int y, int width, int height);

/// Of a view on the host.
template <typename T>
T *row_of(const tw_view &view, int y, int channel = 0) {
    return reinterpret_cast<T *>(static_cast<char *>(view.data) + (y * view.row_stride) +
                                 (channel * view.channel_stride));
}

/// Between views of one shape, of which one may be on the device. Both must then be planar, or neither, with
/// positive strides and no gaps in a row. It returns once a view on the host is done with.
void copy(const tw_context &context, const tw_view &from, const tw_view &to);

/// Until the context's stream has done all its work. Other targets have none waiting.
void wait(const tw_context &context);

} // namespace tilewright::apps
