#include "tests/gpu/stand_in/opencl.h"

#include <CL/cl.h>
#include <cstring>
#include <fmt/format.h>
#include <memory>

namespace tilewright::stand_in {
namespace {

void check(cl_int status, const char *doing) {
    if (status != CL_SUCCESS) {
        throw std::runtime_error(fmt::format("OpenCL could not {}: error {}", doing, status));
    }
}

struct Processor {
    Processor() {
        // PoCL's other methods take twice as long to compile.
        setenv("POCL_WORK_GROUP_METHOD", "loops", 0);
        setenv("POCL_CACHE_DIR", TILEWRIGHT_POCL_CACHE, 0);
        std::array<cl_platform_id, 8> platforms{};
        cl_uint count = 0;
        check(clGetPlatformIDs(platforms.size(), platforms.data(), &count), "find a platform; install PoCL");
        cl_int status = CL_DEVICE_NOT_FOUND;
        for (cl_uint i = 0; i < std::min<std::size_t>(count, platforms.size()) && status != CL_SUCCESS; ++i) {
            status = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
        }
        check(status, "find a processor; install PoCL");
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
        queue = clCreateCommandQueue(context, device, 0, &status);
        check(status, "start");
    }

    cl_device_id device = nullptr;
    cl_context context;
    cl_command_queue queue;
};

const Processor &processor() {
    static const Processor one;
    return one;
}

} // namespace

Kernel::Kernel(const std::string &ptx, const std::string &name) {
    const Translation translation = translate(ptx, name);
    argument_bytes_ = translation.argument_bytes;
    std::array sources{
#include "prelude.inc"
        , translation.source.c_str()};
    cl_int status = 0;
    cl_program program =
        clCreateProgramWithSource(processor().context, sources.size(), sources.data(), nullptr, &status);
    if (clBuildProgram(program, 0, nullptr, "-w -cl-fp32-correctly-rounded-divide-sqrt", nullptr, nullptr) !=
        CL_SUCCESS) {
        std::string log(1 << 20, '\0');
        clGetProgramBuildInfo(program, processor().device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(),
                              nullptr);
        throw std::runtime_error(log);
    }
    kernel_ = clCreateKernel(program, "entry", &status);
    check(status, "make a kernel");
}

std::vector<std::uint64_t> Kernel::copy_arguments(void *const *pointers) const {
    std::vector<std::uint64_t> words(argument_bytes_.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
        std::memcpy(&words[i], pointers[i], argument_bytes_[i]);
    }
    return words;
}

void Kernel::run(const Grid &grid, std::vector<std::uint64_t> arguments,
                 const Allocations &allocations) const {
    std::vector<std::uint64_t> checks{0, 0, 0, 0, allocations.size()};
    for (const auto &[start, size] : allocations) {
        checks.insert(checks.end(), {start, start + size});
    }
    const auto pass = [&](cl_uint index, std::vector<std::uint64_t> &words) {
        cl_mem memory = clCreateBuffer(processor().context, CL_MEM_COPY_HOST_PTR,
                                       words.size() * sizeof words[0], words.data(), nullptr);
        check(clSetKernelArg(kernel_, index, sizeof(cl_mem), static_cast<void *>(&memory)),
              "pass an argument");
        return std::shared_ptr<_cl_mem>(memory, clReleaseMemObject);
    };
    const std::array buffers{pass(0, arguments), pass(1, checks)};
    check(clSetKernelArg(kernel_, 2, grid.shared_bytes + 16, nullptr), "give shared memory");
    check(clSetKernelArg(kernel_, 3, sizeof grid.shared_bytes, &grid.shared_bytes), "pass an argument");
    const std::array<std::size_t, 3> block{grid.threads, 1, 1};
    const std::array all{grid.blocks[0] * grid.threads, grid.blocks[1], grid.blocks[2]};
    check(clEnqueueNDRangeKernel(processor().queue, kernel_, 3, nullptr, all.data(), block.data(), 0, nullptr,
                                 nullptr),
          "run a kernel");
    check(clEnqueueReadBuffer(processor().queue, buffers[1].get(), CL_TRUE, 0, 2 * sizeof checks[0],
                              checks.data(), 0, nullptr, nullptr),
          "finish a kernel");
    constexpr std::array faults{"", "misaligned", "outside any allocation", "outside shared memory"};
    if (checks[0] != 0) {
        throw std::runtime_error(fmt::format("an access at {:#x} is {}", checks[1], faults.at(checks[0])));
    }
}

} // namespace tilewright::stand_in
