/* The layout of the local stores. */
#include "cell_spu_backend/host/tiler.h"

#include <math.h>
#include <string.h>

/* Far beyond any local store, and far from overflow. */
static const double huge_bytes = 1e15;

tw_spu_array tw_spu_in_memory(const tiler *t, int array) {
    tw_spu_array memory = t->arrays[array].memory;
    const int image = t->stages[t->values[array].stage].image;
    for (int d = 0; t->item != NULL && image >= 0 && d < t->task->work_list->dimensions; ++d) {
        const int64_t origin = t->item[(image * t->task->work_list->dimensions) + d];
        memory.box.min[d] -= origin;
        memory.box.max[d] -= origin;
    }
    return memory;
}

/* Whether DMA reads or writes the window itself, which then lies in one slot after the other. */
static int lies_in_slots(const tiler *t, int array) {
    const tw_spu_stage *stage = &t->stages[t->values[array].stage];
    return stage->role == TW_SPU_LOCAL ? (stage->readers & ~(1 << stage->segment)) != 0
                                       : t->arrays[array].is_direct;
}

tw_spu_array tw_spu_in_store(const tiler *t, int array, const region *regions, int segment, int64_t turn) {
    const int home = t->home[t->values[array].stage];
    const tw_spu_stage *stage = &t->stages[home];
    array += stage->arrays.first - t->stages[t->values[array].stage].arrays.first;
    const buffer *in = &t->arrays[array].in[segment];

    tw_spu_array local = {
        (uint64_t)(lies_in_slots(t, array) ? in->slots[turn & 1] : in->work), regions[home].window, {0}};
    local.stride[0] = pixel_bytes(t, array);
    local.stride[1] = most(extent(&local.box, 0), 0) * local.stride[0];
    local.stride[2] = t->values[array].size;
    /* Planes stay where they are from tile to tile. */
    int64_t step = local.stride[1] * (t->arrays[array].rows + t->plan->overrun);
    for (int d = first_plane(stage); d < TW_SPU_DIMENSIONS; ++d) {
        local.stride[d] = step;
        step *= extent(&local.box, d);
    }
    return local;
}

static double planes_of(const tw_spu_stage *stage, const tw_spu_box *box) {
    double planes = 1;
    for (int d = first_plane(stage); d < TW_SPU_DIMENSIONS; ++d) {
        planes *= (double)extent(box, d);
    }
    return planes;
}

static int is_direct(const tiler *t, int array) {
    const tw_spu_stage *stage = &t->stages[t->values[array].stage];
    const region *now = &t->now[t->values[array].stage];
    const tw_spu_array memory = tw_spu_in_memory(t, array);
    tw_spu_box corner = now->fresh;
    corner.min[0] = now->window.min[0];
    uint64_t low_bits = address_of(&memory, corner.min);
    for (int d = 1; d < TW_SPU_DIMENSIONS; ++d) {
        const int steps = extent(&now->fresh, d) > 1 && (d == 1 || d >= first_plane(stage));
        low_bits |= steps ? (uint64_t)memory.stride[d] : 0;
    }
    /* A list fills the local store without gaps, so a source's margins are fetched too, from within its rows.
     */
    const int64_t margins = extent(&now->window, 0) - extent(&now->fresh, 0);
    return low_bits % QUAD == 0 &&
           margins <= (stage->role == TW_SPU_HEAD ? 0 : extent(&now->fresh, 0) + 2 * stage->granule);
}

static void make_room(tiler *t, int array) {
    const tw_spu_stage *stage = &t->stages[t->values[array].stage];
    const region *now = &t->now[t->values[array].stage];
    array_state *state = &t->arrays[array];
    state->rows = most(state->rows, extent(&now->window, 1));
    state->row_bytes = fmax(state->row_bytes, (double)(extent(&now->window, 0) * pixel_bytes(t, array)) *
                                                  planes_of(stage, &now->window));
    t->is_too_large |= state->row_bytes * (double)state->rows > TW_SPU_LOCAL_STORE;

    double staged = 0;
    if (stage->role != TW_SPU_LOCAL && !state->is_direct && !is_empty(&now->fresh)) {
        /* Each end of a row that is put may be four pieces, and each piece takes a quadword. */
        const int64_t ends = (stage->role == TW_SPU_HEAD ? 8 : 1) * QUAD;
        staged = (double)(round_up(extent(&now->fresh, 0) * pixel_bytes(t, array), QUAD) + ends) *
                 (double)extent(&now->fresh, 1) * planes_of(stage, &now->fresh);
    }
    const int users = stage->readers | (stage->role == TW_SPU_SOURCE ? 0 : 1 << stage->segment);
    for (int segment = 0; segment < t->plan->segments; ++segment) {
        buffer *in = &state->in[segment];
        if (users & (1 << segment)) {
            *(lies_in_slots(t, array) ? &in->uses_slots : &in->uses_work) = 1;
            in->staged_bytes = most(in->staged_bytes, (int64_t)fmin(staged, huge_bytes));
        }
    }
}

void tw_spu_reserve(tiler *t) {
    for (int array = 0; array < t->array_count; ++array) {
        const int s = t->values[array].stage;
        t->arrays[array].is_direct =
            t->stages[s].role != TW_SPU_LOCAL && !is_empty(&t->now[s].fresh) && is_direct(t, array);
        if (t->is_measuring && !is_empty(&t->now[s].window)) {
            make_room(t, array);
        }
    }
}

void tw_spu_forget_buffers(tiler *t) {
    for (int array = 0; array < t->array_count; ++array) {
        array_state *state = &t->arrays[array];
        state->rows = 0;
        state->row_bytes = 0;
        memset(state->in, 0, sizeof state->in);
    }
    memset(t->order_bytes, 0, sizeof t->order_bytes);
    t->is_too_large = 0;
}

/* Kernels run past the ends of their boxes, and must meet no transfer there. */
static int64_t take(const tiler *t, int64_t *end, int64_t bytes) {
    if (bytes == 0) {
        return t->plan->uniform_table;
    }
    const int64_t start = round_up(*end + 2 * t->plan->margin, DMA_LINE);
    *end = start + bytes + 2 * t->plan->margin;
    return start;
}

int64_t tw_spu_place_buffers(tiler *t) {
    int64_t fullest = 0;
    for (int segment = 0; segment < t->plan->segments; ++segment) {
        int64_t end = round_up(t->plan->heap_start, DMA_LINE) + (ORDER_SLOTS * t->order_bytes[segment]);
        for (int array = 0; array < t->array_count; ++array) {
            array_state *state = &t->arrays[array];
            buffer *in = &state->in[segment];
            const int64_t bytes =
                (int64_t)fmin(state->row_bytes * (double)(state->rows + t->plan->overrun), huge_bytes);
            in->work = take(t, &end, in->uses_work ? bytes : 0);
            for (int slot = 0; slot < 2; ++slot) {
                in->slots[slot] = take(t, &end, most(in->uses_slots ? bytes : 0, in->staged_bytes));
            }
        }
        fullest = most(fullest, end);
    }
    return fullest + TW_SPU_LOCAL_STORE - t->plan->heap_end;
}
