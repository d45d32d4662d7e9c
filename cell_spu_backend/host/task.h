/* The host's side of one fused group: it chooses tiles, writes each SPE's commands and launches. C99 and C++.
 */
#ifndef TILEWRIGHT_SPU_TASK_H
#define TILEWRIGHT_SPU_TASK_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */

#include "cell_spu_backend/host/machine.h"
#include "cell_spu_backend/host/plan.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Both ends are included. Dimensions that a stage lacks go from 0 to 0. */
typedef struct tw_spu_box {
    int64_t min[TW_SPU_DIMENSIONS], max[TW_SPU_DIMENSIONS];
} tw_spu_box;

/** One value of a stage, over the whole call. A local stage has only its box. */
typedef struct tw_spu_array {
    uint64_t address; /**< Of the box's first point. */
    tw_spu_box box;
    int64_t stride[TW_SPU_DIMENSIONS]; /**< In bytes. */
} tw_spu_array;

/** Each item has an origin of `dimensions` coordinates for each image. */
typedef struct tw_spu_work_list {
    uint64_t address; /**< Of int32_t. */
    int64_t count, stride, dimensions;
    tw_spu_box window; /**< Of the outputs, from their origins. */
} tw_spu_work_list;

typedef struct tw_spu_task {
    const tw_spu_plan *plan;
    const void *elf;
    const double *numbers;
    const uint64_t *uniforms; /**< Each fills both halves of a quadword. */
    const tw_spu_array *arrays;
    const tw_spu_work_list *work_list; /**< Null: all of the heads. */
    char error[256];
    int does_not_fit; /**< Set with the error, if it is that no tile fits. */
} tw_spu_task;

typedef struct tw_spu_tiling {
    int64_t size[3];
    int64_t bytes; /**< Of the fullest local store. */
    int32_t spes;
} tw_spu_tiling;

/** The machine must have a launcher. TW_SPU_BAD_JOB: no tile fits, or the SPEs or the work list are wrong. */
tw_spu_result tw_spu_run_task(tw_spu_task *task, tw_spu_machine *machine);

/** What that would choose. It reads no sample. */
tw_spu_result tw_spu_choose_tiling(tw_spu_task *task, int32_t spes, tw_spu_tiling *tiling);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
