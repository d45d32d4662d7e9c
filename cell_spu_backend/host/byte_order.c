/* The SPU is big-endian. On a Cell that is the host's order too, and images are used as they lie. */
#include "cell_spu_backend/host/tiler.h"

#include <stdlib.h>
#include <string.h>

/* Copies a box, which may be onto itself, between the host's order and the SPU's. */
static void convert(const tw_spu_array *from, const tw_spu_array *to, const tw_spu_box *box, int size) {
    const int last = tw_spu_host_is_big_endian() ? 0 : size - 1;
    tw_spu_box at = *box;
    do {
        const unsigned char *source = (const unsigned char *)(uintptr_t)address_of(from, at.min);
        unsigned char *target = (unsigned char *)(uintptr_t)address_of(to, at.min);
        for (int64_t x = 0; x < extent(box, 0); ++x) {
            unsigned char sample[8];
            memcpy(sample, source + (x * from->stride[0]), (size_t)size);
            for (int i = 0; i < size; ++i) {
                target[(x * to->stride[0]) + i] = sample[i ^ last];
            }
        }
    } while (advance(at.min, box, 1));
}

static int needs_swapping(const tiler *t, int array) {
    return t->values[array].size > 1 && !tw_spu_host_is_big_endian();
}

/* The copy keeps the low bits of its addresses, so that transfers cost what they would on the original. */
static int lend_copy(tiler *t, int array) {
    array_state *state = &t->arrays[array];
    const tw_spu_array *given = &t->task->arrays[array];
    tw_spu_array *copy = &state->memory;
    copy->stride[0] = pixel_bytes(t, array);
    copy->stride[2] = t->values[array].size;
    int64_t bytes = extent(&given->box, 0) * copy->stride[0];
    for (int d = 1; d < TW_SPU_DIMENSIONS; ++d) {
        if (d == 1 || d >= first_plane(&t->stages[t->values[array].stage])) {
            copy->stride[d] = given->stride[d] + round_up(bytes - given->stride[d], QUAD);
            bytes = copy->stride[d] * extent(&given->box, d);
        }
    }
    state->copy = calloc((size_t)bytes + (3 * DMA_LINE), 1);
    if (state->copy == NULL) {
        return 0;
    }
    copy->address = ((tw_spu_address(state->copy) / DMA_LINE + 1) * DMA_LINE) + (given->address % DMA_LINE);
    convert(given, copy, &given->box, t->values[array].size);
    return 1;
}

int tw_spu_lend_sources(tiler *t) {
    for (int array = 0; array < t->array_count; ++array) {
        const tw_spu_array *given = &t->task->arrays[array];
        /* A table in the pipeline may have any strides. */
        const int is_sparse = extent(&given->box, 0) > 1 && given->stride[0] != pixel_bytes(t, array);
        if (t->stages[t->values[array].stage].role == TW_SPU_SOURCE && !is_empty(&given->box) &&
            (is_sparse || needs_swapping(t, array)) && !lend_copy(t, array)) {
            return 0;
        }
    }
    return 1;
}

void tw_spu_reclaim_heads(tiler *t) {
    const tw_spu_work_list *list = t->task->work_list;
    for (int array = 0; array < t->array_count; ++array) {
        if (t->stages[t->values[array].stage].role != TW_SPU_HEAD || !needs_swapping(t, array)) {
            continue;
        }
        for (int64_t i = 0; i < (list != NULL ? list->count : 1); ++i) {
            t->item = list != NULL ? tw_spu_item(t, i) : NULL;
            const tw_spu_array memory = tw_spu_in_memory(t, array);
            convert(&memory, &memory, list != NULL ? &list->window : &memory.box, t->values[array].size);
        }
    }
}
