// Gets a call's images to the device and back. One that is there already, in the order that the kernels want,
// stays where it is, and then nothing here copies or waits.
#include "runtime/cuda/kernels.h"

namespace tilewright::runtime {
namespace cuda {
namespace {

/// Rows that we lay out start at multiples of this, as the widest loads need.
constexpr std::int64_t row_alignment = 16;

class Transfers {
public:
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): clearing the unused images would slow small
    // calls.
    Transfers(Call &call, const Buffer *buffers)
        : call_(call), queue_(*call.queue), images_(*call.images),
          count_(static_cast<int>(images_.specs.size())) {
        std::copy_n(buffers, count_, buffers_.begin());
        std::copy_n(buffers, count_, buffers_.begin() + count_);
    }

    tw_status run(Routine routine, const double *scalars) {
        for (int i = 0; i < count_; ++i) {
            TW_TRY(is_given_on_device(i)
                       ? queue_.check_pointer(images_.layouts[i].data, images_.specs[i].name.data())
                       : TW_OK);
        }
        // A batch is one launch, unless each of its images has tables of its own.
        const std::int64_t batch = images_.layouts[images_.inputs].extent[Layout::batch];
        std::int64_t together = batch;
        for (int i = 0; i < count_; ++i) {
            on_device_[i] = on_host_[i] = images_.layouts[i];
            TW_TRY(images_.specs[i].on_device != 0 ? place_on_device(i) : TW_OK);
            if (images_.specs[i].on_host != 0) {
                TW_TRY(place_on_host(i));
                together = on_host_[i].extent[Layout::batch] > 1 ? 1 : together;
            }
        }
        for (std::int64_t first = 0; first < batch; first += together) {
            for (int i = 0; i < count_; ++i) {
                on_device_[i].describe(buffers_[i], first);
                on_host_[i].describe(buffers_[count_ + i], first);
                buffers_[i].batch = together;
            }
            TW_TRY(routine(&call_, scalars, buffers_.data()));
        }
        for (int i = images_.inputs; i < count_; ++i) {
            TW_TRY(deliver(i));
        }
        return TW_OK;
    }

    /// The caller may free their host memory once the call returns, even if it has failed.
    tw_status finish() { return borrows_host_memory_ ? queue_.wait() : TW_OK; }

private:
    [[nodiscard]] bool is_given_on_device(int i) const { return images_.views[i]->memory != TW_HOST; }
    [[nodiscard]] bool is_planar(int i) const { return images_.specs[i].planar != 0; }

    /// Whether the driver can copy it as rows.
    [[nodiscard]] bool has_plain_rows(int i, const Layout &layout) const {
        return layout.suits(images_.specs[i]) && layout.stride[1] <= INT32_MAX &&
               layout.stride[1] >= layout.packed(is_planar(i)).stride[1];
    }

    tw_status allocate_on_host(int i, Layout &packed) {
        packed = images_.layouts[i].packed(is_planar(i));
        packed.data = call_.allocate<char>(packed.packed_bytes());
        return packed.data != nullptr ? TW_OK : TW_OUT_OF_MEMORY;
    }

    tw_status allocate_on_device(int i, Layout &padded) {
        padded = images_.layouts[i].packed(is_planar(i));
        // Samples are aligned by their place in the whole image, so a window starts within its rows.
        const std::int64_t margin = images_.views[i]->x * padded.stride[0] % row_alignment;
        padded.stride[1] = (padded.stride[1] + row_alignment - 1) / row_alignment * row_alignment;
        std::int64_t bytes = padded.stride[1] * padded.extent[1];
        if (is_planar(i)) {
            padded.stride[2] = std::exchange(bytes, bytes * padded.extent[2]);
        }
        padded.stride[Layout::batch] = padded.extent[Layout::batch] > 1 ? bytes : 0;
        char *memory = queue_.allocate(margin + (bytes * padded.extent[Layout::batch]));
        if (memory == nullptr) {
            return TW_OUT_OF_MEMORY;
        }
        padded.data = memory + margin;
        return TW_OK;
    }

    tw_status place_on_device(int i) {
        const Layout &given = images_.layouts[i];
        if (is_given_on_device(i) && given.suits(images_.specs[i]) && !images_.is_overwritten(i)) {
            return TW_OK;
        }
        TW_TRY(allocate_on_device(i, on_device_[i]));
        if (i >= images_.inputs && !images_.keeps_outputs) {
            return TW_OK;
        }
        if (is_given_on_device(i)) {
            return copy_samples(call_, given, on_device_[i]);
        }
        const Layout &padded = on_device_[i];
        const auto [first, end] = padded.byte_range();
        if (end - first <= Queue::immediate_bytes) {
            // So a kernel or a template on the host costs no wait.
            Layout mirror = padded;
            mirror.data = call_.allocate<char>(end - first);
            if (mirror.data == nullptr) {
                return TW_OUT_OF_MEMORY;
            }
            given.copy_to(mirror);
            return queue_.upload(first, mirror.data, end - first);
        }
        Layout source = given;
        if (!has_plain_rows(i, given)) {
            TW_TRY(allocate_on_host(i, source));
            given.copy_to(source);
        }
        borrows_host_memory_ = true;
        return queue_.copy(source, padded, true, is_planar(i));
    }

    tw_status place_on_host(int i) {
        Layout source = images_.layouts[i];
        TW_TRY(allocate_on_host(i, on_host_[i]));
        if (!is_given_on_device(i)) {
            source.copy_to(on_host_[i]);
            return TW_OK;
        }
        if (!has_plain_rows(i, source)) {
            TW_TRY(allocate_on_device(i, source));
            TW_TRY(copy_samples(call_, images_.layouts[i], source));
        }
        return download(i, source, on_host_[i]);
    }

    tw_status download(int i, const Layout &from, const Layout &to) {
        borrows_host_memory_ = true;
        TW_TRY(queue_.copy(from, to, false, is_planar(i)));
        borrows_host_memory_ = false;
        return queue_.wait();
    }

    tw_status deliver(int i) {
        const Layout &given = images_.layouts[i];
        if (is_given_on_device(i)) {
            return on_device_[i].data == given.data ? TW_OK : copy_samples(call_, on_device_[i], given);
        }
        if (has_plain_rows(i, given)) {
            return download(i, on_device_[i], given);
        }
        TW_TRY(allocate_on_host(i, on_host_[i]));
        TW_TRY(download(i, on_device_[i], on_host_[i]));
        on_host_[i].copy_to(given);
        return TW_OK;
    }

    Call &call_;
    Queue &queue_;
    const Images &images_;
    int count_;
    bool borrows_host_memory_ = false;
    std::array<Buffer, std::size_t{2} * max_images> buffers_;
    std::array<Layout, max_images> on_device_, on_host_;
};

} // namespace
} // namespace cuda

int tw_rt2_cuda_run(Call *call, Routine routine, const double *scalars, Buffer *images) {
    cuda::Queue queue(*call);
    TW_TRY(queue.open());
    cuda::Transfers transfers(*call, images);
    const tw_status ran = transfers.run(routine, scalars);
    const tw_status finished = transfers.finish();
    return ran != TW_OK ? ran : finished;
}

} // namespace tilewright::runtime
