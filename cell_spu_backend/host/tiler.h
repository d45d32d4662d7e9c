/* What the files of the host share. A walk goes over tiles twice: once to measure the buffers, and once to
 * write the orders. */
#ifndef TILEWRIGHT_SPU_TILER_H
#define TILEWRIGHT_SPU_TILER_H

#include "cell_spu_backend/host/boxes.h"
#include "cell_spu_backend/host/orders.h"

/** A stage in one tile. */
typedef struct region {
    tw_spu_box needed;
    tw_spu_box fresh;  /**< What is computed or fetched. The rows above it stay from the tile before. */
    tw_spu_box window; /**< What its buffer holds. */
} region;

/** An array in the local stores of one segment. DMA uses the two slots in turn. */
typedef struct buffer {
    int uses_work, uses_slots; /**< In the form of its window. */
    int64_t staged_bytes;      /**< In a slot, as rows that lie as they do in main memory. */
    int64_t work, slots[2];
} buffer;

typedef struct array_state {
    tw_spu_array memory;
    void *copy;             /**< That `memory` lies in, if it is not the caller's. */
    int is_direct;          /**< In this tile, DMA needs no realigning. */
    int64_t rows;           /**< The most of any window. */
    double row_bytes;       /**< The same, over all planes. */
    buffer in[TW_MAX_SPES]; /**< For each segment. */
} array_state;

typedef struct tiler {
    tw_spu_task *task;
    const tw_spu_plan *plan;
    const tw_spu_stage *stages;
    const tw_spu_values *values;
    int stage_count, array_count;
    int teams, team_size;

    double *numbers, *slots;
    int *home; /**< For each stage, the one whose buffer it uses. */
    region *now, *before;
    tw_spu_box *boxes; /**< The plan's bounds, in this tile. */
    array_state *arrays;

    tw_spu_box area;     /**< Of the heads, in this launch. */
    tw_spu_span items;   /**< Of the work list, in this launch. */
    const int32_t *item; /**< In this tile, or null. */

    int is_measuring, is_too_large, is_out_of_memory;
    int spes; /**< That the walk has used. */
    orders orders[TW_MAX_SPES];
    int64_t order_bytes[TW_MAX_SPES]; /**< The longest block of each segment. */
    double cycles[TW_MAX_SPES], dma_bytes, points, tiles;
} tiler;

#define TABLE(t, type, name) ((const type *)((const int32_t *)(t)->plan + (t)->plan->name.first))

/** The dimensions from this one on are planes of their own. */
static inline int first_plane(const tw_spu_stage *stage) {
    return stage->channels > 1 ? 3 : 2;
}

static inline int64_t pixel_bytes(const tiler *t, int array) {
    return (int64_t)t->values[array].size * t->stages[t->values[array].stage].channels;
}

/* regions.c */
/** Sets `now` and `boxes` for a tile. With `follows`, the tile before has left its rows in the buffers. */
void tw_spu_infer(tiler *t, const tw_spu_box *tile, int follows);
int64_t tw_spu_interior(const tiler *t, const tw_spu_stage *stage, int d, int end);
void tw_spu_share_buffers(tiler *t);

/* buffers.c */
/** An array's memory, moved so that the work item's origin is point 0. */
tw_spu_array tw_spu_in_memory(const tiler *t, int array);
/** Its window in the local store of a segment, in that SPE's tile number `turn`. */
tw_spu_array tw_spu_in_store(const tiler *t, int array, const region *regions, int segment, int64_t turn);
/** Settles how this tile's arrays travel, and while measuring, makes room for them. */
void tw_spu_reserve(tiler *t);
void tw_spu_forget_buffers(tiler *t);
/** Gives addresses to the buffers and the orders, and returns the bytes of the fullest local store. */
int64_t tw_spu_place_buffers(tiler *t);

/* transfers.c. Each writes commands for one array, in the SPE's current tile. */
void tw_spu_fetch(tiler *t, orders *o, int array);
void tw_spu_realign(tiler *t, orders *o, int array);
void tw_spu_deliver(tiler *t, orders *o, int array);

/* tile.c */
/** Writes the commands for the team's tile number `turn`. */
void tw_spu_write_tile(tiler *t, int team, int64_t turn);

/* search.c */
void tw_spu_walk(tiler *t, const int64_t *size, int only_probes);
/** Chooses a size and places the buffers. If no size fits, `tiling` has the smallest. */
void tw_spu_search(tiler *t, tw_spu_tiling *tiling);

static inline const int32_t *tw_spu_item(const tiler *t, int64_t number) {
    const tw_spu_work_list *list = t->task->work_list;
    return (const int32_t *)(uintptr_t)(list->address + (uint64_t)(number * list->stride));
}

/* byte_order.c */
/** Makes the sources as the SPU reads them, and afterwards the heads as the host does. */
int tw_spu_lend_sources(tiler *t);
void tw_spu_reclaim_heads(tiler *t);

/* launch_orders.c */
tw_spu_result tw_spu_launch_orders(tiler *t, tw_spu_machine *machine);

#endif
