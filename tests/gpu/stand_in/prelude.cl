// What translated PTX calls. PoCL runs on the host, so an address in a register is one of this process.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

// `checks` has the first fault's kind and address, room for the accesses that fail, the count of allocations, and
// the start and end of each.
enum { FAULT, ADDRESS, SPARE, COUNT = 4, RANGES };
enum { MISALIGNED = 1, OUTSIDE_ALLOCATIONS, OUTSIDE_SHARED };

// As on Hopper, which keeps the first kilobyte for itself.
#define block_memory 1024

__global char *fault(__global ulong *checks, ulong kind, ulong address) {
    checks[FAULT] = kind;
    checks[ADDRESS] = address;
    return (__global char *)(checks + SPARE);
}

__attribute__((noinline)) __global char *at_global(__global ulong *checks, ulong address, uint bytes) {
    if (address % bytes != 0) {
        return fault(checks, MISALIGNED, address);
    }
    for (ulong i = 0; i < checks[COUNT]; ++i) {
        if (address >= checks[RANGES + 2 * i] && address + bytes <= checks[RANGES + 2 * i + 1]) {
            return (__global char *)address;
        }
    }
    return fault(checks, OUTSIDE_ALLOCATIONS, address);
}

__attribute__((noinline)) uint at_shared(__global ulong *checks, ulong address, uint bytes, uint size) {
    const bool inside = address >= block_memory && address - block_memory + bytes <= size;
    if (inside && address % bytes == 0) {
        return address - block_memory;
    }
    fault(checks, inside ? MISALIGNED : OUTSIDE_SHARED, address);
    return 0;
}

__attribute__((noinline)) uint permute(uint a, uint b, uint selector) {
    uint result = 0;
    for (int i = 0; i < 4; ++i) {
        const uint digit = selector >> (4 * i);
        const uint byte = (upsample(b, a) >> (8 * (digit & 7))) & 255;
        result |= (digit & 8 ? (byte >> 7) * 255 : byte) << (8 * i);
    }
    return result;
}

uint extreme_halves(uint a, uint b, bool greatest) {
    const float2 left = vload_half2(0, (const half *)&a), right = vload_half2(0, (const half *)&b);
    const int2 takes_a = greatest ? left > right : left < right;
    return ((takes_a.x ? a : b) & 0xFFFF) | ((takes_a.y ? a : b) & 0xFFFF0000);
}
