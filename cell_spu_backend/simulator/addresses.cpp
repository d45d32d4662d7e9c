#include "cell_spu_backend/simulator/addresses.h"

#include <algorithm>

namespace tilewright::spu::simulator {
namespace {

/// The bytes from `address` to the end of its row, or 0 if the range lacks it.
std::uint64_t rest_of_row(const tw_spu_range &range, std::uint64_t address) {
    const std::uint64_t last_row = std::max<std::int64_t>(range.rows, 1) - 1;
    const auto signed_stride = static_cast<std::uint64_t>(range.stride);
    const std::uint64_t stride = range.stride < 0 ? -signed_stride : signed_stride;
    const std::uint64_t lowest = range.address - (range.stride < 0 ? last_row * stride : 0);
    if (address < lowest) {
        return 0;
    }
    const std::uint64_t row = stride == 0 ? 0 : std::min((address - lowest) / stride, last_row);
    return range.size - std::min(range.size, address - lowest - (row * stride));
}

std::uint64_t rest_of_any_row(Machine &machine, std::uint64_t address, bool writing) {
    const tw_spu_job &job = machine.job;
    for (std::size_t tried = 0; tried < job.range_count; ++tried) {
        const tw_spu_range &range = job.ranges[machine.likely_range];
        if (const std::uint64_t rest = rest_of_row(range, address);
            rest != 0 && (range.writable != 0 || !writing)) {
            return rest;
        }
        machine.likely_range = (machine.likely_range + 1) % job.range_count;
    }
    return 0;
}

} // namespace

std::uint64_t declared_bytes(Machine &machine, std::uint64_t address, std::uint64_t size, bool writing) {
    std::uint64_t found = 0;
    while (found < size) {
        const std::uint64_t rest = rest_of_any_row(machine, address + found, writing);
        if (rest == 0) {
            break;
        }
        found += std::min(rest, size - found);
    }
    return found;
}

bool check_ranges(Machine &machine) {
    const tw_spu_job &job = machine.job;
    if (job.range_count != 0 && job.ranges == nullptr) {
        return machine.fail(TW_SPU_BAD_JOB, "the job has %zu ranges, and `ranges` is null", job.range_count);
    }
    for (std::size_t i = 0; i < job.range_count; ++i) {
        const tw_spu_range &range = job.ranges[i];
        const __int128_t across = __int128_t{std::max<std::int64_t>(range.rows, 1) - 1} * range.stride;
        const __int128_t low = range.address + std::min<__int128_t>(across, 0);
        const __int128_t high = range.address + std::max<__int128_t>(across, 0) + range.size;
        if (range.rows < 0 || (range.size != 0 && (low <= 0 || high > __int128_t{first_window}))) {
            return machine.fail(TW_SPU_BAD_JOB, "range %zu, of %ld rows of %lu bytes at %#lx, is not memory",
                                i, range.rows, range.size, range.address);
        }
    }
    return true;
}

} // namespace tilewright::spu::simulator
