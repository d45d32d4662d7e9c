/* Arithmetic on boxes. */
#ifndef TILEWRIGHT_SPU_BOXES_H
#define TILEWRIGHT_SPU_BOXES_H

#include "cell_spu_backend/host/task.h"

enum { QUAD = 16 };

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t round_down(int64_t value, int64_t unit) {
    return value - (((value % unit) + unit) % unit);
}

static inline int64_t round_up(int64_t value, int64_t unit) {
    return round_down(value + unit - 1, unit);
}

static inline int64_t divide_up(int64_t value, int64_t unit) {
    return round_up(value, unit) / unit;
}

static inline int64_t extent(const tw_spu_box *box, int d) {
    return box->max[d] - box->min[d] + 1;
}

static inline tw_spu_box no_box(void) {
    const tw_spu_box box = {{0}, {-1}};
    return box;
}

static inline int is_empty(const tw_spu_box *box) {
    int empty = 0;
    for (int d = 0; d < TW_SPU_DIMENSIONS; ++d) {
        empty |= extent(box, d) < 1;
    }
    return empty;
}

static inline void include(tw_spu_box *box, const tw_spu_box *other) {
    if (is_empty(box)) {
        *box = *other;
    } else if (!is_empty(other)) {
        for (int d = 0; d < TW_SPU_DIMENSIONS; ++d) {
            box->min[d] = least(box->min[d], other->min[d]);
            box->max[d] = most(box->max[d], other->max[d]);
        }
    }
}

static inline void intersect(tw_spu_box *box, const tw_spu_box *other) {
    for (int d = 0; d < TW_SPU_DIMENSIONS; ++d) {
        box->min[d] = most(box->min[d], other->min[d]);
        box->max[d] = least(box->max[d], other->max[d]);
    }
}

/** A point that goes through a box, from its `min`. Steps it along dimensions `first` and up; 0 at the end.
 */
static inline int advance(int64_t *point, const tw_spu_box *box, int first) {
    for (int d = first; d < TW_SPU_DIMENSIONS; ++d) {
        if (++point[d] <= box->max[d]) {
            return 1;
        }
        point[d] = box->min[d];
    }
    return 0;
}

static inline uint64_t address_of(const tw_spu_array *array, const int64_t *point) {
    uint64_t address = array->address;
    for (int d = 0; d < TW_SPU_DIMENSIONS; ++d) {
        address += (uint64_t)((point[d] - array->box.min[d]) * array->stride[d]);
    }
    return address;
}

#endif
