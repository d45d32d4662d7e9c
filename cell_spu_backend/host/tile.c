/* The commands of one tile. While an SPE computes a tile, the next one arrives and the one before leaves.
 * Between the segments of a pipe, a reader signals that a slot is free, and the writer that it has filled it.
 */
#include "cell_spu_backend/host/tiler.h"

enum { CYCLES_PER_COMMAND = 100 };

/* The SPE of each segment, for this tile. */
typedef struct crew {
    int spe[TW_MAX_SPES];
} crew;

static int reads(const tw_spu_stage *stage, int segment) {
    return (stage->readers >> segment) & 1;
}

static int feeds(const tiler *t, int writer, int reader) {
    int found = 0;
    for (int s = 0; s < t->stage_count && writer != reader; ++s) {
        found |= t->stages[s].role == TW_SPU_LOCAL && t->stages[s].segment == writer &&
                 reads(&t->stages[s], reader);
    }
    return found;
}

/* At most two signals from one SPE to another are under way, for the reader's two slots. */
static uint32_t signal_bit(int sender, const orders *reader) {
    return 1U << ((2 * sender) + (int)(reader->turn & 1));
}

static int is_fetched(const tiler *t, int array, int segment) {
    const int s = t->values[array].stage;
    return t->stages[s].role == TW_SPU_SOURCE && reads(&t->stages[s], segment) && !is_empty(&t->now[s].fresh);
}

/* These run in the block before, once the slots of the tile before that are free. */
static void ask_for_inputs(tiler *t, const crew *c, orders *o) {
    tw_spu_go_to_mark(o);
    for (int array = 0; array < t->array_count; ++array) {
        if (is_fetched(t, array, o->segment)) {
            tw_spu_fetch(t, o, array);
        }
    }
    for (int writer = 0; writer < o->segment; ++writer) {
        if (feeds(t, writer, o->segment)) {
            tw_spu_signal(o, c->spe[writer], FROM_SIGNAL_FREE, signal_bit(c->spe[o->segment], o),
                          TAG_GET + (int)(o->turn & 1), 0);
        }
    }
    tw_spu_come_back(o);
}

/* Moves the rows that the tile before has left to the top of each window. */
static void keep_rows(tiler *t, orders *o, int array) {
    const region *now = &t->now[t->values[array].stage];
    const int64_t kept = now->fresh.min[1] - now->needed.min[1];
    if (kept == 0) {
        return;
    }
    const tw_spu_array from = tw_spu_in_store(t, array, t->before, o->segment, o->turn - 1);
    const tw_spu_array to = tw_spu_in_store(t, array, t->now, o->segment, o->turn);
    tw_spu_box at = now->needed;
    at.min[0] = to.box.min[0];
    do {
        tw_spu_move(o, (int64_t)address_of(&from, at.min), (int64_t)address_of(&to, at.min),
                    kept * to.stride[1]);
        t->cycles[o->segment] += CYCLES_PER_COMMAND + ((double)(kept * to.stride[1]) / 4);
    } while (advance(at.min, &now->needed, 2));
}

static void describe_array(tiler *t, orders *o, int64_t command, int word, int array) {
    const tw_spu_array local = tw_spu_in_store(t, array, t->now, o->segment, o->turn);
    const int64_t zero[TW_SPU_DIMENSIONS] = {0};
    const int64_t last = (int64_t)(is_empty(&local.box) ? local.address : address_of(&local, local.box.max));
    tw_spu_set_word(o, command, word + TW_SPU_ARRAY_BASE, (int64_t)address_of(&local, zero));
    tw_spu_set_word(o, command, word + TW_SPU_ARRAY_LOW, (int64_t)local.address - t->plan->margin);
    tw_spu_set_word(o, command, word + TW_SPU_ARRAY_HIGH, last + t->plan->margin);
    for (int d = 1; d < TW_SPU_DIMENSIONS; ++d) {
        tw_spu_set_word(o, command, word + TW_SPU_ARRAY_STEPS + d - 1, local.stride[d]);
    }
}

static void call(tiler *t, orders *o, const tw_spu_kernel *kernel, const tw_spu_box *box) {
    const int64_t command =
        tw_spu_command(o, kernel->address, TW_SPU_WORD_ARRAYS + (kernel->uses.count * TW_SPU_ARRAY_WORDS));
    double columns = 1;
    double steps = 0;
    for (int d = 0; d < TW_SPU_DIMENSIONS; ++d) {
        const int64_t lanes = d == 0 ? kernel->lanes : 1;
        const int64_t first = round_down(box->min[d], lanes);
        const int64_t count = divide_up(box->max[d] - first + 1, d == 1 ? kernel->rows : lanes);
        const int word = TW_SPU_WORD_BOX + (d * TW_SPU_BOX_WORDS);
        tw_spu_set_word(o, command, word, first / lanes);
        tw_spu_set_word(o, command, word + 1, count);
        tw_spu_set_word(o, command, word + 2, box->max[d]);
        columns *= d == 1 ? 1 : (double)count;
        steps = d == 1 ? (double)count : steps;
    }
    for (int i = 0; i < kernel->uses.count; ++i) {
        describe_array(t, o, command, TW_SPU_WORD_ARRAYS + (i * TW_SPU_ARRAY_WORDS),
                       TABLE(t, int32_t, uses)[kernel->uses.first + i]);
    }
    t->cycles[o->segment] +=
        (2 * CYCLES_PER_COMMAND) + (columns * (kernel->column_cycles + (steps * kernel->step_cycles)));
}

/* Cuts a box to its part before (0), within (1) or after (2) the stage's interior. */
static void cut(const tiler *t, const tw_spu_stage *stage, tw_spu_box *box, int d, int part) {
    const int64_t first = tw_spu_interior(t, stage, d, 0);
    const int64_t ends[] = {INT64_MIN, first, most(tw_spu_interior(t, stage, d, 1) + 1, first), INT64_MAX};
    box->min[d] = most(box->min[d], ends[part]);
    box->max[d] = least(box->max[d], ends[part + 1] - 1);
}

/* A kernel writes whole vectors and steps of rows. Those for the borders come later, and put that right. */
static void compute(tiler *t, orders *o, int s) {
    const tw_spu_stage *stage = &t->stages[s];
    for (int i = 0; i < stage->kernels.count; ++i) {
        const tw_spu_kernel *kernel = TABLE(t, tw_spu_kernel, kernels) + stage->kernels.first + i;
        for (int part = 0; part < 9 && (kernel->outside != 0 || t->home[s] == s); ++part) {
            tw_spu_box box = t->boxes[kernel->bounds];
            cut(t, stage, &box, 0, part % 3);
            cut(t, stage, &box, 1, part / 3);
            if (kernel->outside == (part % 3 != 1) + (2 * (part / 3 != 1)) && !is_empty(&box)) {
                call(t, o, kernel, &box);
            }
        }
    }
}

static void pass_on(tiler *t, const crew *c, orders *o, int reader) {
    const orders *other = &t->orders[c->spe[reader]];
    const int tag = TAG_PUT + (int)(o->turn & 1);
    tw_spu_simple_command(o, TW_SPU_AWAIT_FREE, signal_bit(c->spe[reader], other));
    for (int array = 0; array < t->array_count; ++array) {
        const tw_spu_stage *stage = &t->stages[t->values[array].stage];
        const tw_spu_box *fresh = &t->now[t->values[array].stage].fresh;
        if (stage->role != TW_SPU_LOCAL || stage->segment != o->segment || !reads(stage, reader) ||
            is_empty(fresh)) {
            continue;
        }
        const tw_spu_array from = tw_spu_in_store(t, array, t->now, o->segment, o->turn);
        const tw_spu_array to = tw_spu_in_store(t, array, t->now, reader, other->turn);
        tw_spu_box at = *fresh;
        at.min[0] = from.box.min[0];
        do {
            tw_spu_send(o, (int64_t)address_of(&from, at.min), extent(fresh, 1) * from.stride[1],
                        c->spe[reader], (int64_t)address_of(&to, at.min), tag);
        } while (advance(at.min, fresh, 2));
    }
    tw_spu_signal(o, c->spe[reader], FROM_SIGNAL_FILLED, signal_bit(c->spe[o->segment], other), tag, 1);
}

static void receive(tiler *t, const crew *c, orders *o) {
    const int parity = (int)(o->turn & 1);
    tw_spu_next_block(o, (1U << (TAG_GET + parity)) | (1U << (TAG_PUT + parity)));
    for (int writer = 0; writer < o->segment; ++writer) {
        if (feeds(t, writer, o->segment)) {
            tw_spu_simple_command(o, TW_SPU_AWAIT_FILLED, signal_bit(c->spe[writer], o));
        }
    }
    for (int array = 0; array < t->array_count; ++array) {
        if (reads(&t->stages[t->values[array].stage], o->segment)) {
            keep_rows(t, o, array);
        }
    }
    tw_spu_mark(o);
    for (int array = 0; array < t->array_count; ++array) {
        if (is_fetched(t, array, o->segment) && !t->arrays[array].is_direct) {
            tw_spu_realign(t, o, array);
        }
    }
}

static void work(tiler *t, const crew *c, orders *o) {
    for (int s = 0; s < t->stage_count; ++s) {
        const tw_spu_stage *stage = &t->stages[s];
        if (stage->role == TW_SPU_SOURCE || stage->segment != o->segment || is_empty(&t->now[s].fresh)) {
            continue;
        }
        compute(t, o, s);
        for (int i = 0; i < stage->arrays.count && stage->role == TW_SPU_HEAD; ++i) {
            tw_spu_deliver(t, o, stage->arrays.first + i);
        }
    }
    for (int reader = o->segment + 1; reader < t->plan->segments; ++reader) {
        if (feeds(t, o->segment, reader)) {
            pass_on(t, c, o, reader);
        }
    }
    t->cycles[o->segment] += 10 * CYCLES_PER_COMMAND;
}

void tw_spu_write_tile(tiler *t, int team, int64_t turn) {
    crew c = {{0}};
    for (int segment = 0, first = team * t->team_size; segment < t->plan->segments;
         first += t->plan->workers[segment++]) {
        c.spe[segment] = first + (int)(turn % t->plan->workers[segment]);
        ++t->orders[c.spe[segment]].turn;
    }
    for (int segment = 0; segment < t->plan->segments; ++segment) {
        orders *o = &t->orders[c.spe[segment]];
        ask_for_inputs(t, &c, o);
        receive(t, &c, o);
        work(t, &c, o);
    }
}
