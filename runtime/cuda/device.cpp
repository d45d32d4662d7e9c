#include "runtime/cuda/device.h"

namespace tilewright::runtime::cuda {
namespace {

constexpr int max_devices = 64;
/// The kernels are PTX for this compute capability, which the driver compiles for any later one.
constexpr int least_capability = 80;

constinit std::array<Device, max_devices> devices;

} // namespace

tw_status Device::open(Call &call, const Driver &driver, Device *&device) {
    int count = 0;
    TW_TRY(check(call, driver.device_count(&count), "count the devices"));
    const int ordinal = call.context.device;
    if (ordinal < 0 || ordinal >= std::min(count, max_devices)) {
        return call.fail(TW_BAD_ARGUMENT, "there is no CUDA device %d; this machine has %d, numbered from 0",
                         ordinal, count);
    }
    device = &devices[ordinal];
    if (!device->started_) {
        const Lock lock(device->mutex_);
        TW_TRY(device->started_ ? TW_OK : device->start(call, driver));
        device->started_ = true;
    }
    return TW_OK;
}

tw_status Device::start(Call &call, const Driver &driver) {
    const auto step = [&](Result result) { return check(call, result, "open the device"); };
    const int ordinal = call.context.device;
    int device = 0;
    int major = 0;
    int minor = 0;
    TW_TRY(step(driver.device(&device, ordinal)));
    TW_TRY(step(driver.device_attribute(&major, capability_major, device)));
    TW_TRY(step(driver.device_attribute(&minor, capability_minor, device)));
    if ((10 * major) + minor < least_capability) {
        return call.fail(
            TW_UNSUPPORTED,
            "CUDA device %d has compute capability %d.%d, and the least is %d.%d; use the target cpu",
            ordinal, major, minor, least_capability / 10, least_capability % 10);
    }
    TW_TRY(step(driver.retain_context(&context, device)));

    // The pool keeps up to a quarter of the device between calls, and never makes one stream wait for
    // another.
    const PoolProperties properties{.ordinal = ordinal};
    std::size_t kept = 0;
    int never = 0;
    TW_TRY(step(driver.device_memory(&kept, device)));
    kept /= 4;
    TW_TRY(step(driver.create_pool(&pool, &properties)));
    TW_TRY(step(driver.set_pool_attribute(pool, pool_release_threshold, &kept)));
    return step(driver.set_pool_attribute(pool, pool_adds_dependencies, &never));
}

} // namespace tilewright::runtime::cuda
