#include "apps/common/array.h"

#include "apps/common/calls.h"
#include "apps/common/host_memory.h"
#include "runtime/cuda/queue.h"

namespace tilewright::apps {
namespace {

using runtime::Layout;
using runtime::cuda::Queue;

constexpr std::int64_t alignment = array_alignment;

template <typename Work>
tw_status on_queue(tw_context &context, const Work &work) {
    runtime::Call call(context, "CUDA");
    Queue queue(call);
    TW_TRY(queue.open());
    return work(queue);
}

std::shared_ptr<void> allocate(tw_context context, std::int64_t bytes) {
    if (context.target != TW_CUDA) {
        return allocate_on_host(bytes);
    }
    void *memory = nullptr;
    context.scratch = nullptr;
    check(on_queue(context, [&](Queue &queue) { return queue.allocate_lasting(bytes, memory); }), context);
    return {memory, [context](void *done) mutable {
                on_queue(context, [&](Queue &queue) { return queue.release_lasting(done); });
            }};
}

} // namespace

Array::Array(const tw_context &context, tw_type type, int width, int height, int channels, bool planar)
    : view_(tw_image(nullptr, type, width, height, channels)) {
    const std::int64_t sample = tw_type_size(type);
    view_.pixel_stride = planar ? sample : sample * channels;
    view_.row_stride = ((view_.pixel_stride * width) + alignment - 1) / alignment * alignment;
    view_.channel_stride = planar ? view_.row_stride * height : sample;
    view_.memory = context.target == TW_CUDA ? TW_DEVICE : TW_HOST;
    memory_ = allocate(context, view_.row_stride * height * (planar ? channels : 1));
    view_.data = memory_.get();
}

tw_view part_of(const tw_view &view, int x, int y, int width, int height) {
    const Layout layout = Layout::of(view);
    tw_view part = tw_image(layout.data + (x * layout.stride[0]) + (y * layout.stride[1]), view.type, width,
                            height, view.channels);
    part.pixel_stride = layout.stride[0];
    part.row_stride = layout.stride[1];
    part.channel_stride = layout.stride[2];
    part.memory = view.memory;
    return part;
}

void copy(const tw_context &context, const tw_view &from, const tw_view &to) {
    const Layout source = Layout::of(from);
    if (from.memory == TW_HOST && to.memory == TW_HOST) {
        source.copy_to(Layout::of(to));
        return;
    }
    tw_context used = context;
    check(on_queue(used,
                   [&](Queue &queue) {
                       TW_TRY(queue.copy(source, Layout::of(to), from.memory == TW_HOST,
                                         source.stride[2] > source.stride[0]));
                       return queue.wait();
                   }),
          used);
}

void wait(const tw_context &context) {
    if (tw_context used = context; used.target == TW_CUDA) {
        check(on_queue(used, [](Queue &queue) { return queue.wait(); }), used);
    }
}

} // namespace tilewright::apps
