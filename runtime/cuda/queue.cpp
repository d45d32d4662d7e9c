#include "runtime/cuda/queue.h"

#include "runtime/cuda/packed_text.h"

#include <cinttypes>
#include <cstdio>

namespace tilewright::runtime::cuda {
namespace {

constexpr std::int64_t max_grid_side = 65535;

/// The parts of a digest that are no kernel.
constexpr std::int64_t module_part = -1;
constexpr std::int64_t constant_part = -2;

} // namespace

tw_status Queue::open() {
    driver_ = load_driver(call_);
    if (driver_ == nullptr) {
        return TW_UNSUPPORTED;
    }
    Device *device = nullptr;
    TW_TRY(Device::open(call_, *driver_, device));
    TW_TRY(check(call_, driver_->push_context(device->context), "enter the device's primary context"));
    device_ = device;
    call_.queue = this;
    return TW_OK;
}

Queue::~Queue() {
    if (device_ == nullptr) {
        return;
    }
    while (allocations_ != nullptr) {
        release(allocations_->memory);
    }
    Handle ours = nullptr;
    driver_->pop_context(&ours);
}

tw_status Queue::allocate_lasting(std::int64_t bytes, void *&memory) {
    const Result result =
        driver_->allocate(&memory, std::max<std::int64_t>(bytes, 1), device_->pool, call_.context.stream);
    if (result == out_of_memory) {
        call_.fail(TW_OUT_OF_MEMORY,
                   "could not get %" PRId64 " bytes on the device; compute smaller rectangles or batches",
                   bytes);
    }
    return check(call_, result, "allocate on the stream");
}

tw_status Queue::release_lasting(void *memory) {
    return check(call_, driver_->release(memory, call_.context.stream), "release memory");
}

char *Queue::allocate(std::int64_t bytes) {
    auto *allocation = call_.allocate<Allocation>(1);
    if (allocation == nullptr || allocate_lasting(bytes, allocation->memory) != TW_OK) {
        return nullptr;
    }
    allocation->next = std::exchange(allocations_, allocation);
    return static_cast<char *>(allocation->memory);
}

tw_status Queue::release(void *memory) {
    Allocation **link = &allocations_;
    while ((*link)->memory != memory) {
        link = &(*link)->next;
    }
    tw_rt2_release(&call_, std::exchange(*link, (*link)->next));
    return release_lasting(memory);
}

tw_status Queue::check_pointer(const void *data, const char *name) {
    int ordinal = -1;
    if (driver_->pointer_attribute(&ordinal, pointer_ordinal, data) != success || ordinal < 0) {
        return call_.fail(TW_BAD_ARGUMENT,
                          "the memory of %s is TW_DEVICE, but CUDA does not know its data; say TW_HOST",
                          name);
    }
    if (ordinal != call_.context.device) {
        return call_.fail(TW_BAD_ARGUMENT, "%s is on CUDA device %d, but the context's device is %d", name,
                          ordinal, call_.context.device);
    }
    return TW_OK;
}

tw_status Queue::copy(const Layout &from, const Layout &to, bool upwards, bool planar) {
    // Planes and images go in one copy where their rows follow on evenly at both ends.
    std::array counts{from.extent[1], planar ? from.extent[2] : 1, from.extent[Layout::batch]};
    for (int d = 2; d <= Layout::batch && (d == 2 || counts[1] == 1); ++d) {
        const auto follows = [&](const Layout &end) { return end.stride[d] == counts[0] * end.stride[1]; };
        if (follows(from) && follows(to)) {
            counts[0] *= std::exchange(counts[d - 1], 1);
        }
    }
    const auto bytes = static_cast<std::size_t>(from.sample * from.extent[0] * (planar ? 1 : from.extent[2]));
    for (std::int64_t i = 0; i < counts[1] * counts[2]; ++i) {
        const auto rows_of = [&](const Layout &end, bool on_host) {
            const char *first =
                end.data + (i % counts[1] * end.stride[2]) + (i / counts[1] * end.stride[Layout::batch]);
            return Rows{.memory = on_host ? Rows::on_host : Rows::on_device,
                        .host = on_host ? first : nullptr,
                        .device = on_host ? nullptr : first,
                        .pitch = static_cast<std::size_t>(end.stride[1])};
        };
        const RowsCopy rows{rows_of(from, upwards), rows_of(to, !upwards), bytes,
                            static_cast<std::size_t>(counts[0])};
        TW_TRY(check(call_, driver_->copy_rows(&rows, call_.context.stream), "copy an image"));
    }
    return TW_OK;
}

tw_status Queue::upload(void *to, const void *from, std::int64_t bytes) {
    // A graph would read `from` again at each replay, when it is long gone.
    int capture = 0;
    TW_TRY(check(call_, driver_->is_capturing(call_.context.stream, &capture), "use the stream"));
    if (capture != 0) {
        return call_.fail(TW_UNSUPPORTED,
                          "this call copies from the host, which a CUDA graph cannot replay; keep all images "
                          "on the device, and compile the pipeline with fixed parameters");
    }
    for (std::int64_t done = 0; done < bytes; done += immediate_bytes) {
        TW_TRY(check(call_,
                     driver_->upload(static_cast<char *>(to) + done, static_cast<const char *>(from) + done,
                                     std::min(immediate_bytes, bytes - done), call_.context.stream),
                     "copy to the device"));
    }
    return TW_OK;
}

tw_status Queue::constant(std::uint64_t digest, const void *data, std::int64_t bytes, void *&copy) {
    return device_->remember(call_, digest, constant_part, copy, [&](Handle &made) {
        made = allocate(bytes);
        if (made == nullptr) {
            return TW_OUT_OF_MEMORY;
        }
        TW_TRY(upload(made, data, bytes));
        // Other streams will read it, and it outlives the call.
        TW_TRY(wait());
        allocations_ = allocations_->next;
        return TW_OK;
    });
}

tw_status Queue::launch(const Launch &launch, const char *name, const std::uint64_t *arguments,
                        const char *plain_text) {
    Handle module = nullptr;
    Handle kernel = nullptr;
    const auto *packed = static_cast<const PackedText *>(launch.module);
    const std::uint64_t digest = packed != nullptr ? packed->digest : 0;
    TW_TRY(device_->remember(call_, digest, module_part, module, [&](Handle &made) {
        if (packed != nullptr) {
            char *text =
                call_.allocate<char>(static_cast<std::int64_t>(packed->text_bytes + packed->relative_bytes));
            if (text == nullptr) {
                return TW_OUT_OF_MEMORY;
            }
            packed->unpack(text);
            plain_text = text;
        }
        return check(call_, driver_->load_module(&made, plain_text), "load the kernels");
    }));
    TW_TRY(device_->remember(call_, digest, launch.kernel, kernel, [&](Handle &made) {
        return check(call_, driver_->find_kernel(&made, module, name), "find a kernel");
    }));
    const auto [columns, rows, layers] = launch.blocks;
    if (columns > INT32_MAX || layers > INT32_MAX) {
        return call_.fail(TW_BAD_ARGUMENT,
                          "a stage is too large for one launch; compute smaller rectangles or batches");
    }
    int y = 0;
    int z = 0;
    std::array<void *, max_kernel_arguments + 2> pointers; // NOLINT(cppcoreguidelines-pro-type-member-init)
    pointers[0] = &y;
    pointers[1] = &z;
    for (int i = 0; i < launch.arguments; ++i) {
        pointers[i + 2] = const_cast<std::uint64_t *>(arguments + i);
    }
    for (z = 0; z < layers && columns > 0; z += std::min(layers - z, max_grid_side)) {
        for (y = 0; y < rows; y += std::min(rows - y, max_grid_side)) {
            TW_TRY(check(call_,
                         driver_->launch(kernel, columns, std::min(rows - y, max_grid_side),
                                         std::min(layers - z, max_grid_side), launch.threads, 1, 1,
                                         launch.shared_bytes, call_.context.stream, pointers.data(), nullptr),
                         "launch a kernel"));
        }
    }
    return TW_OK;
}

tw_status Queue::wait() {
    return check(call_, driver_->wait(call_.context.stream), "finish the stream's work");
}

} // namespace tilewright::runtime::cuda

namespace tilewright::runtime {

void *tw_rt2_cuda_allocate(Call *call, std::int64_t bytes) {
    return call->queue->allocate(bytes);
}

int tw_rt2_cuda_release(Call *call, void *memory) {
    return call->queue->release(memory);
}

void *tw_rt2_cuda_table(Call *call, const Buffer *table, int sample_bytes) {
    Layout given{static_cast<char *>(table->data), sample_bytes, {0, 0, 0, 1}, {}};
    for (int d = 0; d < max_dimensions; ++d) {
        given.extent[d] = table->extent[d];
        given.stride[d] = table->stride[d] * sample_bytes;
    }
    Layout packed = given.packed(true);
    packed.data = call->allocate<char>(packed.packed_bytes());
    char *copy = packed.data != nullptr ? call->queue->allocate(packed.packed_bytes()) : nullptr;
    if (copy == nullptr) {
        return nullptr;
    }
    given.copy_to(packed);
    return call->queue->upload(copy, packed.data, packed.packed_bytes()) == TW_OK ? copy : nullptr;
}

void *tw_rt2_cuda_constant(Call *call, std::uint64_t digest, const void *data, std::int64_t bytes) {
    void *copy = nullptr;
    return call->queue->constant(digest, data, bytes, copy) == TW_OK ? copy : nullptr;
}

int tw_rt2_cuda_launch(Call *call, const Launch *launch, const std::uint64_t *arguments) {
    std::array<char, 32> name{};
    (void)std::snprintf(name.data(), name.size(), "kernel_%" PRId64, launch->kernel);
    return call->queue->launch(*launch, name.data(), arguments);
}

} // namespace tilewright::runtime
