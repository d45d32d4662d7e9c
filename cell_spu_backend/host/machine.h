/* Where a call with the target TW_SPU runs, and what it reports. C99 and C++. */
#ifndef TILEWRIGHT_SPU_MACHINE_H
#define TILEWRIGHT_SPU_MACHINE_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */

#include "cell_spu_backend/launch/launch.h"

/** A context's `stream` may point to one. Zero is the default of every field. It serves one call at a time.
 */
typedef struct tw_spu_machine {
    int32_t spes;             /**< From 1 to TW_MAX_SPES. 0: 8, or more if the skeleton names more. */
    tw_spu_launcher launcher; /**< Null: the simulator. */
    tw_spu_trace *trace;

    /* Each call adds to these. */
    tw_spu_stats stats;
    int32_t spes_used;         /**< The most at a time. */
    int32_t local_store_bytes; /**< The most that any SPE needed for code, stack and buffers. */
} tw_spu_machine;

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
