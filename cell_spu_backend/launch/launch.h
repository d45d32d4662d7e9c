/* Runs SPU executables to completion, in the simulator or on a Cell. C99 and C++. */
#ifndef TILEWRIGHT_SPU_LAUNCH_H
#define TILEWRIGHT_SPU_LAUNCH_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TW_MAX_SPES = 16 };

/** The simulated clock. */
#define TW_SPU_CYCLES_PER_SECOND 3.2e9

/** Anything but TW_SPU_DONE leaves a message in the job's `error`. */
typedef enum tw_spu_result {
    TW_SPU_DONE = 0,
    TW_SPU_BAD_JOB,     /**< A count, a range or an executable is wrong. */
    TW_SPU_UNAVAILABLE, /**< Memory, threads or SPEs have run out. */
    TW_SPU_FAULT        /**< A program broke a rule, or ended with a status other than 0. */
} tw_spu_result;

/**
 * One SPE. Its program starts with an identifier, `argp` and `envp` in the left doublewords of $3, $4 and $5,
 * sets $1 itself and uses it only for the stack, and ends with `stop 0x2000` once its transfers are complete.
 */
typedef struct tw_spe {
    const void *elf;
    size_t elf_size;
    uint64_t argp, envp;

    /** Effective addresses, set by the launcher before it calls `prepare`. Only for DMA. */
    uint64_t local_store;
    uint64_t signal[2]; /**< The signal notification registers, which OR what they are sent. */
} tw_spe;

/**
 * Main memory that the job may read, and perhaps write: `rows` runs of `size` bytes, `stride` apart. A
 * transfer may span ranges that touch. An effective address is the host's pointer; see tw_spu_address.
 */
typedef struct tw_spu_range {
    uint64_t address, size;
    int32_t writable;
    int64_t rows;   /**< 0 means 1. */
    int64_t stride; /**< May be negative. */
} tw_spu_range;

/** `cycles` is the sum of `instructions - dual_issues` and the four kinds of stall. */
typedef struct tw_spe_stats {
    uint64_t cycles;
    uint64_t instructions;
    uint64_t dual_issues;         /**< Cycles in which two instructions issued. */
    uint64_t dependency_stalls;   /**< Cycles waiting for an operand, or behind double precision. */
    uint64_t branch_miss_cycles;  /**< Cycles lost to misses and to late hints. */
    uint64_t dma_stall_cycles;    /**< Cycles waiting for a tag, an atomic command or room in the queue. */
    uint64_t signal_stall_cycles; /**< Cycles waiting for another SPE's signal. */
    uint64_t dma_bytes;
    uint64_t dma_commands;
} tw_spe_stats;

/** Each job adds to these, so zero them first. */
typedef struct tw_spu_stats {
    uint64_t cycles; /**< From the start until the last SPE stops. */
    tw_spe_stats spe[TW_MAX_SPES];
} tw_spu_stats;

typedef enum tw_spu_activity {
    TW_SPU_COMPUTE = 0,
    TW_SPU_DMA_WAIT,
    TW_SPU_SIGNAL_WAIT,
    TW_SPU_GET, /**< From the command's issue to its completion. Transfers overlap each other. */
    TW_SPU_PUT
} tw_spu_activity;

typedef struct tw_spu_event {
    uint64_t start, end; /**< In cycles. */
    tw_spu_activity activity;
    int32_t spe;
    int32_t tag;    /**< Of a transfer; -1 for an atomic one. */
    uint32_t bytes; /**< Of a transfer. */
} tw_spu_event;

/** The caller sets `events` and `capacity`, and zeroes the rest. Each job is recorded after the one before.
 */
typedef struct tw_spu_trace {
    tw_spu_event *events;
    size_t capacity;
    size_t count;
    uint64_t dropped; /**< Events that came after the trace was full. */
    uint64_t cycles;  /**< Where the next job starts. */
} tw_spu_trace;

/** Zero is the default of every field. */
typedef struct tw_spu_job {
    int32_t spes; /**< From 1 to TW_MAX_SPES. */
    tw_spe spe[TW_MAX_SPES];

    /** Called once the SPEs' addresses are known, before any starts. It may set `argp` and `envp`. */
    void (*prepare)(struct tw_spu_job *job);
    void *user;

    /* Only the simulator checks ranges and the limit, and fills in statistics and a trace. */
    const tw_spu_range *ranges;
    size_t range_count;
    uint64_t cycle_limit; /**< 0: none. */
    tw_spu_stats *stats;
    tw_spu_trace *trace;

    char error[320]; /**< Set by the launcher: the first thing that went wrong, or "". */
} tw_spu_job;

/** A way to run jobs. It returns when every SPE has stopped, and is reentrant. */
typedef tw_spu_result (*tw_spu_launcher)(tw_spu_job *job);

/** The simulator. The same job always takes the same cycles. */
tw_spu_result tw_spu_simulate(tw_spu_job *job);

/** A Cell under Linux, through libspe2. This has run only against a mock of libspe2, never on hardware. */
tw_spu_result tw_spu_run_libspe2(tw_spu_job *job);

/** Writes Chrome's trace JSON, which Perfetto opens. Returns 0, or -1 if writing failed. */
int tw_spu_write_trace(const tw_spu_trace *trace, FILE *file);

static inline uint64_t tw_spu_address(const void *pointer) {
    return (uint64_t)(uintptr_t)pointer;
}

/** The SPU is big-endian and DMA moves bytes unchanged, so on any other host wide samples need swapping. */
static inline int tw_spu_host_is_big_endian(void) {
    const uint16_t probe = 0x100;
    return *(const unsigned char *)&probe;
}

/** Stores the low `size` bytes of `value` as the SPU reads them, on any host. */
static inline void tw_spu_store(void *destination, uint64_t value, int size) {
    for (int i = 0; i < size; ++i) {
        ((unsigned char *)destination)[i] = (unsigned char)(value >> (8 * (size - 1 - i)));
    }
}

/** The inverse of tw_spu_store. */
static inline uint64_t tw_spu_load(const void *source, int size) {
    uint64_t value = 0;
    for (int i = 0; i < size; ++i) {
        value = (value << 8) | ((const unsigned char *)source)[i];
    }
    return value;
}

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
