// Times each operator beside NPP and beside a copy of as many bytes, with all images on the device.
#include "bench/gpu/works.h"
#include "bench/table.h"

#include <CLI/CLI.hpp>
#include <chrono>
#include <cuda.h>
#include <fmt/format.h>
#include <fstream>
#include <iostream>

namespace tilewright::bench {
namespace {

/// In rotation, so that the second-level cache holds no image from its last use.
constexpr int buffer_count = 8;
constexpr std::size_t row_alignment = 512;

void check(CUresult result) {
    const char *reason = "unknown";
    if (result != CUDA_SUCCESS) {
        cuGetErrorString(result, &reason);
        throw std::runtime_error(fmt::format("CUDA: {}", reason));
    }
}

struct Options {
    std::string photograph, only;
    std::vector<std::string> sizes{"4096x4096", "1920x1080"};
    double seconds = 0.02;
    bool without_peer = false;
};

struct Photograph {
    explicit Photograph(const std::string &file) {
        std::ifstream stream(file);
        std::string magic;
        int most = 0;
        stream >> magic >> width >> height >> most;
        samples.assign(std::next(std::istreambuf_iterator(stream)), {});
        if (magic != "P6" || samples.size() != std::size_t{3} * width * height) {
            throw std::runtime_error(file + " is not a binary PPM of 8 bits with no comments");
        }
    }

    /// Tiled to fill `view`. One channel is the green.
    [[nodiscard]] std::string rows_of(const tw_view &view) const {
        std::string rows(view.row_stride * view.height, '\0');
        for (std::int64_t y = 0; y < view.height; ++y) {
            for (int i = 0; i < view.width * view.channels; ++i) {
                rows[(y * view.row_stride) + i] =
                    samples[(3 * ((y % height * width) + (i / view.channels % width))) +
                            (view.channels == 1 ? 1 : i % 3)];
            }
        }
        return rows;
    }

    int width = 0, height = 0;
    std::string samples;
};

class Bench {
public:
    explicit Bench(const Options &options) : options_(options), photograph_(options.photograph) {
        CUcontext context = nullptr;
        check(cuInit(0));
        check(cuDevicePrimaryCtxRetain(&context, 0));
        check(cuCtxPushCurrent(context));
        check(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
        if (!options.without_peer) {
            describe_device();
        }
    }

    void run(int width, int height) {
        const tw_view sample = on_device(tw_image(nullptr, TW_U8, 256, 256, 1), true);
        Measurements rows;
        fmt::print("\n{}x{} u8 on the device, microseconds a call\n{:20}{:>10}{:>10}{:>8}{:>10}\n", width,
                   height, "work", "ours", "NPP", "ratio", "copy");
        for (const GpuWork &work : gpu_works(std::bind_front(&Bench::upload, this), sample)) {
            if (work.name.find(options_.only) == std::string::npos) {
                continue;
            }
            const std::size_t kept = allocations_.size();
            const Measurement row = measure(work, tw_image(nullptr, TW_U8, width, height, work.channels));
            fmt::print("{:20}{:>10.1f}{:>10.1f}{:>7.1f}x{:>10.1f}\n", row.work, 1e6 * row.ours,
                       1e6 * row.theirs, row.ratio(), 1e6 * row.copy);
            if (!std::isnan(row.theirs)) {
                rows.push_back(row);
            }
            for (; allocations_.size() > kept; allocations_.pop_back()) {
                check(cuMemFree(allocations_.back()));
            }
        }
        if (!rows.empty()) {
            const auto means = operator_means(rows, 1);
            fmt::print("geometric mean of {} operators{:18.1f}x\n", means.size() - 1, means.back().second);
        }
    }

private:
    void describe_device() {
        const auto attribute = [](CUdevice_attribute which) {
            int value = 0;
            check(cuDeviceGetAttribute(&value, which, 0));
            return value;
        };
        std::array<char, 256> name{};
        check(cuDeviceGetName(name.data(), name.size(), 0));
        fmt::print("{}\n", name.data());
        const std::string ones(256, 1);
        peer_.scratch_bytes = std::size_t{2} << 30;
        peer_.scratch = static_cast<Npp8u *>(allocate(peer_.scratch_bytes));
        peer_.ones = static_cast<const Npp8u *>(upload(ones.data(), ones.size()));
        peer_.stream = {
            .hStream = stream_,
            .nCudaDeviceId = 0,
            .nMultiProcessorCount = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            .nMaxThreadsPerMultiProcessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
            .nMaxThreadsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            .nSharedMemPerBlock =
                static_cast<std::size_t>(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)),
            .nCudaDevAttrComputeCapabilityMajor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
            .nCudaDevAttrComputeCapabilityMinor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
            .nStreamFlags = CU_STREAM_NON_BLOCKING};
    }

    void *allocate(std::size_t bytes) {
        check(cuMemAlloc(&allocations_.emplace_back(), bytes));
        return reinterpret_cast<void *>(allocations_.back()); // NOLINT(performance-no-int-to-ptr)
    }

    void *upload(const void *data, std::size_t bytes) {
        void *memory = allocate(bytes);
        check(cuMemcpyHtoD(allocations_.back(), data, bytes));
        check(cuStreamSynchronize(nullptr));
        return memory;
    }

    static std::size_t row_bytes(const tw_view &view) {
        return static_cast<std::size_t>(view.width) * view.channels * tw_type_size(view.type);
    }

    tw_view on_device(tw_view view, bool filled) {
        view.row_stride =
            static_cast<std::int64_t>((row_bytes(view) + row_alignment - 1) / row_alignment * row_alignment);
        view.memory = TW_DEVICE;
        const std::size_t bytes = view.row_stride * view.height;
        view.data = filled ? upload(photograph_.rows_of(view).data(), bytes) : allocate(bytes);
        return view;
    }

    /// The best of several runs, each of many calls and one wait, by the host's clock. So a call that the
    /// host cannot issue as fast as the device runs it counts with the host's time.
    double time_of(const std::function<void(int)> &call) {
        const auto each_of = [&](int rounds) {
            const auto start = std::chrono::steady_clock::now();
            for (int i = 0; i < rounds * buffer_count; ++i) {
                call(i % buffer_count);
            }
            check(cuStreamSynchronize(stream_));
            return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
                   (rounds * buffer_count);
        };
        each_of(1);
        double best = each_of(1);
        for (int run = 0; run < 5 && options_.seconds > 0; ++run) {
            best = std::min(best, each_of(1 + static_cast<int>(options_.seconds / (best * buffer_count))));
        }
        return best;
    }

    Measurement measure(const GpuWork &work, const tw_view &format) {
        tw_context context{.target = TW_CUDA, .stream = stream_};
        const auto succeed = [&](tw_status status) {
            if (status != TW_OK) {
                throw std::runtime_error(context.error);
            }
        };
        tw_view result{};
        succeed(work.shape(format, result, &context));
        // A copy reads and writes as many bytes together as the operator must.
        const std::size_t half =
            ((row_bytes(format) * format.height) + (row_bytes(result) * result.height)) / 2;
        std::array<tw_view, buffer_count> inputs{};
        std::array<tw_view, buffer_count> outputs{};
        std::array<CUdeviceptr, buffer_count> copies{};
        for (int i = 0; i < buffer_count; ++i) {
            inputs[i] = on_device(format, true);
            outputs[i] = on_device(result, false);
            copies[i] = reinterpret_cast<CUdeviceptr>(allocate(2 * half));
        }
        const NppStatus refusal =
            options_.without_peer ? NPP_SUCCESS : work.theirs(inputs[0], outputs[0], peer_);
        if (refusal != NPP_SUCCESS) {
            fmt::print(stderr, "NPP gives the status {} for {}\n", static_cast<int>(refusal), work.name);
        }
        return {.op = work.op,
                .work = work.name,
                .threads = 1,
                .ours = time_of([&](int i) { succeed(work.ours(inputs[i], outputs[i], &context)); }),
                .theirs = options_.without_peer || refusal < 0 ? NAN : time_of([&](int i) {
                    work.theirs(inputs[i], outputs[i], peer_);
                }),
                .copy = time_of(
                    [&](int i) { check(cuMemcpyDtoDAsync(copies[i] + half, copies[i], half, stream_)); })};
    }

    const Options &options_;
    Photograph photograph_;
    CUstream stream_ = nullptr;
    Peer peer_{};
    std::vector<CUdeviceptr> allocations_;
};

} // namespace
} // namespace tilewright::bench

int main(int argc, char **argv) try {
    tilewright::bench::Options options;
    CLI::App app("Times the operators on a GPU, beside NPP.");
    app.add_option("PHOTOGRAPH", options.photograph, "A binary PPM, which is tiled")
        ->required()
        ->check(CLI::ExistingFile);
    app.add_option("--only", options.only, "The works whose names hold this");
    app.add_option("--size", options.sizes, "Sizes, as WxH");
    app.add_option("--seconds", options.seconds, "The length of each timed run");
    app.add_flag("--without-npp", options.without_peer, "Time ours alone");
    CLI11_PARSE(app, argc, argv);
    tilewright::bench::Bench bench(options);
    for (const std::string &size : options.sizes) {
        bench.run(std::stoi(size), std::stoi(size.substr(size.find('x') + 1)));
    }
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
