/* Rows between main memory and the local store. DMA keeps an address's low four bits, so rows that are not
 * aligned go through a slot as they lie in main memory, and the SPE shifts them. */
#include "cell_spu_backend/host/tiler.h"

/* One row after another of what an array's stage computes or fetches. */
typedef struct rows {
    tw_spu_array memory, local;
    tw_spu_box box, at; /* Only the second's `min` counts. */
    int64_t bytes, slot;
} rows;

static rows first_row(const tiler *t, const orders *o, int array) {
    const int s = t->values[array].stage;
    rows r = {.memory = tw_spu_in_memory(t, array),
              .local = tw_spu_in_store(t, array, t->now, o->segment, o->turn),
              .box = t->now[s].fresh,
              .slot = t->arrays[array].in[o->segment].slots[o->turn & 1]};
    if (t->stages[s].channels > 1) {
        r.box.min[2] = r.box.max[2] = 0;
    }
    r.at = r.box;
    r.bytes = extent(&r.box, 0) * pixel_bytes(t, array);
    return r;
}

static int next_row(rows *r) {
    return advance(r->at.min, &r->box, 1);
}

static int64_t local_row(const rows *r) {
    return (int64_t)address_of(&r->local, r->at.min);
}

/* Part of a line takes as long as all of it. */
static void count_lines(tiler *t, uint64_t address, int64_t bytes) {
    t->dma_bytes += (double)round_up((int64_t)(address % DMA_LINE) + bytes, DMA_LINE);
}

/* Starts a list where the one before does not lead. */
static void aim(dma_list *list, int64_t local) {
    if (list->local != local) {
        list->local = local;
        list->offset = -1;
    }
}

static void fill(orders *o, dma_list *list, uint64_t start, int64_t span, int64_t end) {
    while (list->local < end) {
        tw_spu_list(o, list, start, least(span, end - list->local));
    }
}

void tw_spu_fetch(tiler *t, orders *o, int array) {
    rows r = first_row(t, o, array);
    dma_list list = {.command = MFC_GET, .tag = TAG_GET + (int)(o->turn & 1), .local = r.slot, .offset = -1};
    do {
        const uint64_t address = address_of(&r.memory, r.at.min);
        const int64_t before = (int64_t)(address % QUAD);
        const uint64_t start = address - (uint64_t)before;
        const int64_t span = round_up(before + r.bytes, QUAD);
        count_lines(t, start, span);
        if (t->arrays[array].is_direct) {
            const int64_t row = local_row(&r) - ((r.box.min[0] - r.local.box.min[0]) * r.local.stride[0]);
            aim(&list, row);
            fill(o, &list, start, span, local_row(&r) - before);
            fill(o, &list, start, span, row + r.local.stride[1]);
        } else {
            tw_spu_list(o, &list, start, span);
        }
    } while (next_row(&r));
}

static void move(tiler *t, orders *o, int64_t from, int64_t to, int64_t bytes) {
    tw_spu_move(o, from, to, bytes);
    t->cycles[o->segment] += bytes <= QUAD ? 40 : 100 + ((double)bytes / 4);
}

void tw_spu_realign(tiler *t, orders *o, int array) {
    rows r = first_row(t, o, array);
    do {
        const int64_t before = (int64_t)(address_of(&r.memory, r.at.min) % QUAD);
        const int64_t lead = local_row(&r) % QUAD;
        move(t, o, r.slot + before - lead, local_row(&r) - lead, lead + r.bytes);
        r.slot += round_up(before + r.bytes, QUAD);
    } while (next_row(&r));
}

/* The most that one transfer may take of `bytes` at `address`. */
static int64_t piece_at(uint64_t address, int64_t bytes) {
    int64_t size = QUAD;
    while (size > bytes || address % (uint64_t)size != 0) {
        size /= 2;
    }
    return size == QUAD ? round_down(bytes, QUAD) : size;
}

/* Goes through the pieces of every row, and with no list, moves the long or the short ones into the slot. */
static void over_pieces(tiler *t, orders *o, rows r, dma_list *list, int short_ones) {
    do {
        const uint64_t row = address_of(&r.memory, r.at.min);
        for (int64_t done = 0, size = 0; done < r.bytes; done += size) {
            const uint64_t address = row + (uint64_t)done;
            size = piece_at(address, r.bytes - done);
            if (list != NULL) {
                tw_spu_list(o, list, address, size);
                count_lines(t, address, size);
            } else if ((size <= QUAD) == short_ones) {
                move(t, o, local_row(&r) + done - (int64_t)(address % QUAD), r.slot, size);
            }
            r.slot += round_up(size, QUAD);
        }
    } while (next_row(&r));
}

void tw_spu_deliver(tiler *t, orders *o, int array) {
    rows r = first_row(t, o, array);
    dma_list list = {.command = MFC_PUT, .tag = TAG_PUT + (int)(o->turn & 1), .local = r.slot, .offset = -1};
    if (!t->arrays[array].is_direct) {
        over_pieces(t, o, r, NULL, 0);
        over_pieces(t, o, r, NULL, 1);
        over_pieces(t, o, r, &list, 0);
        return;
    }
    do {
        aim(&list, local_row(&r));
        tw_spu_list(o, &list, address_of(&r.memory, r.at.min), r.bytes);
        count_lines(t, address_of(&r.memory, r.at.min), r.bytes);
    } while (next_row(&r));
}
