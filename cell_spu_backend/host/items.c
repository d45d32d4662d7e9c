/* The checks of a work list, which all come before the first write. */
#include "cell_spu_backend/host/tiler.h"

#include <inttypes.h>
#include <stdlib.h>

/* An output window, and the cell of a grid of its own size that holds its origin. */
typedef struct placed {
    int64_t cell[3], origin[3], item;
} placed;

const int32_t *tw_spu_item(const tiler *t, int64_t number) {
    const tw_spu_work_list *list = t->task->work_list;
    return (const int32_t *)(uintptr_t)(list->address + (uint64_t)(number * list->stride));
}

static int compare_cells(const void *left, const void *right) {
    const placed *a = left;
    const placed *b = right;
    for (int d = 2; d >= 0; --d) {
        if (a->cell[d] != b->cell[d]) {
            return a->cell[d] < b->cell[d] ? -1 : 1;
        }
    }
    return 0;
}

static int overlap(const placed *a, const placed *b, const tw_spu_box *window) {
    int all = b != NULL && a != b;
    for (int d = 0; d < 3 && all; ++d) {
        all = llabs(a->origin[d] - b->origin[d]) < extent(window, d);
    }
    return all;
}

static const placed *overlapping(const placed *windows, int64_t count, int64_t i, const tw_spu_box *window) {
    if (i + 1 < count && compare_cells(&windows[i], &windows[i + 1]) == 0) {
        return &windows[i + 1];
    }
    const tw_spu_box around = {{-1, -1, -1}, {1, 1, 1}};
    tw_spu_box step = around;
    do {
        placed key = windows[i];
        for (int d = 0; d < 3; ++d) {
            key.cell[d] += step.min[d];
        }
        const placed *other = bsearch(&key, windows, (size_t)count, sizeof key, compare_cells);
        if (overlap(&windows[i], other, window)) {
            return other;
        }
    } while (advance(step.min, &around, 0));
    return NULL;
}

/* Where two items wrote one sample, the result would depend on timing. */
static tw_spu_result check_apart(tiler *t, const tw_spu_stage *head) {
    const tw_spu_work_list *list = t->task->work_list;
    placed *windows = calloc((size_t)list->count, sizeof(placed));
    if (windows == NULL) {
        return TW_SPU_UNAVAILABLE;
    }
    for (int64_t i = 0; i < list->count; ++i) {
        windows[i].item = i;
        for (int d = 0; d < list->dimensions; ++d) {
            windows[i].origin[d] = tw_spu_item(t, i)[(head->image * list->dimensions) + d];
            windows[i].cell[d] = divide_up(windows[i].origin[d], extent(&list->window, d));
        }
    }
    qsort(windows, (size_t)list->count, sizeof(placed), compare_cells);
    tw_spu_result result = TW_SPU_DONE;
    for (int64_t i = 0; i < list->count && result == TW_SPU_DONE; ++i) {
        const placed *other = overlapping(windows, list->count, i, &list->window);
        if (other != NULL) {
            (void)snprintf(
                t->task->error, sizeof t->task->error,
                "items %" PRId64 " and %" PRId64 " write overlapping windows of %s; give each its own",
                least(windows[i].item, other->item), most(windows[i].item, other->item), head->name);
            result = TW_SPU_BAD_JOB;
        }
    }
    free(windows);
    return result;
}

static tw_spu_result check_within(tiler *t, int s, int64_t item) {
    const tw_spu_stage *stage = &t->stages[s];
    tw_spu_box needed = t->now[s].needed;
    const tw_spu_box *given = &t->task->arrays[stage->arrays.first].box;
    t->item = tw_spu_item(t, item);
    const tw_spu_array moved = tw_spu_in_memory(t, stage->arrays.first);
    if (stage->channels > 1) {
        /* Interleaved channels travel together. */
        needed.min[2] = least(needed.min[2], 0);
        needed.max[2] = most(needed.max[2], stage->channels - 1);
    }
    for (int d = 0; d < 3; ++d) {
        if (needed.min[d] < moved.box.min[d] || needed.max[d] > moved.box.max[d]) {
            const int64_t origin = given->min[d] - moved.box.min[d];
            (void)snprintf(t->task->error, sizeof t->task->error,
                           "item %" PRId64 " needs %s from %c = %" PRId64 " to %" PRId64
                           ", but its view goes from %" PRId64 " to %" PRId64
                           "; move the origin, or pad the image",
                           item, stage->name, "xyz"[d], origin + needed.min[d], origin + needed.max[d],
                           given->min[d], given->max[d]);
            return TW_SPU_BAD_JOB;
        }
    }
    return TW_SPU_DONE;
}

tw_spu_result tw_spu_check_items(tiler *t) {
    tw_spu_result result = TW_SPU_DONE;
    tw_spu_infer(t, &t->task->work_list->window, 0);
    for (int s = 0; s < t->stage_count; ++s) {
        const int is_used = t->stages[s].image >= 0 && !is_empty(&t->now[s].needed);
        for (int64_t i = 0; is_used && i < t->task->work_list->count && result == TW_SPU_DONE; ++i) {
            result = check_within(t, s, i);
        }
        if (t->stages[s].role == TW_SPU_HEAD && result == TW_SPU_DONE) {
            result = check_apart(t, &t->stages[s]);
        }
    }
    return result;
}
