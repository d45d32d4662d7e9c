/* From written orders to a job of the launch interface. */
#include "cell_spu_backend/host/tiler.h"

#include <stdlib.h>

typedef struct launch {
    tiler *t;
    uint64_t uniforms;
} launch;

static void settle_addresses(tw_spu_job *job) {
    const launch *l = job->user;
    for (int spe = 0; spe < job->spes; ++spe) {
        const orders *o = &l->t->orders[spe];
        for (const patch *p = o->patches; p < o->patches + o->patch_count; ++p) {
            const tw_spe *other = &job->spe[p->spe];
            const uint64_t anchors[] = {l->uniforms, tw_spu_address(o->bytes), other->local_store,
                                        other->signal[0], other->signal[1]};
            tw_spu_store(o->bytes + p->offset, tw_spu_load(o->bytes + p->offset, 8) + anchors[p->from], 8);
        }
    }
}

/* A source is read in whole quadwords. A head is exactly its rows. With no `ranges`, this only counts. */
static size_t list_ranges(const tiler *t, int array, tw_spu_range *ranges) {
    const tw_spu_stage *stage = &t->stages[t->values[array].stage];
    const tw_spu_array *memory = &t->arrays[array].memory;
    if (stage->role == TW_SPU_LOCAL || is_empty(&memory->box)) {
        return 0;
    }
    const int64_t bytes = extent(&memory->box, 0) * pixel_bytes(t, array);
    const int64_t down = (extent(&memory->box, 1) - 1) * memory->stride[1];
    size_t count = 0;
    tw_spu_box at = memory->box;
    do {
        const uint64_t first = address_of(memory, at.min);
        const uint64_t low = (first + (uint64_t)least(down, 0)) / QUAD * QUAD;
        const uint64_t end = (first + (uint64_t)(most(down, 0) + bytes) + QUAD - 1) / QUAD * QUAD;
        if (ranges != NULL) {
            ranges[count] =
                stage->role == TW_SPU_HEAD
                    ? (tw_spu_range){first, (uint64_t)bytes, 1, extent(&memory->box, 1), memory->stride[1]}
                    : (tw_spu_range){low, end - low, 0, 0, 0};
        }
        ++count;
    } while (advance(at.min, &memory->box, first_plane(stage)));
    return count;
}

static tw_spu_result run(tiler *t, tw_spu_machine *machine, tw_spu_range *ranges, unsigned char *uniforms) {
    launch l = {t, tw_spu_address(uniforms)};
    tw_spu_job job = {.spes = t->spes,
                      .prepare = settle_addresses,
                      .user = &l,
                      .ranges = ranges,
                      .stats = &machine->stats,
                      .trace = machine->trace};
    for (int i = 0; i < 2 * t->plan->uniforms; ++i) {
        tw_spu_store(uniforms + (8 * i), t->task->uniforms[i / 2], 8);
    }
    ranges[job.range_count++] =
        (tw_spu_range){.address = l.uniforms, .size = (uint64_t)(t->plan->uniforms + 1) * QUAD};
    for (int spe = 0; spe < t->spes; ++spe) {
        const orders *o = &t->orders[spe];
        job.spe[spe] = (tw_spe){
            .elf = t->task->elf, .elf_size = (size_t)t->plan->elf_bytes, .argp = tw_spu_address(o->bytes)};
        ranges[job.range_count++] = (tw_spu_range){.address = job.spe[spe].argp, .size = (uint64_t)o->size};
    }
    for (int array = 0; array < t->array_count; ++array) {
        job.range_count += list_ranges(t, array, ranges + job.range_count);
    }
    const tw_spu_result result = machine->launcher(&job);
    (void)snprintf(t->task->error, sizeof t->task->error, "%.255s", job.error);
    return result;
}

tw_spu_result tw_spu_launch_orders(tiler *t, tw_spu_machine *machine) {
    size_t range_count = 1 + TW_MAX_SPES;
    for (int array = 0; array < t->array_count; ++array) {
        range_count += list_ranges(t, array, NULL);
    }
    tw_spu_range *ranges = calloc(range_count, sizeof *ranges);
    unsigned char *uniforms = calloc((size_t)t->plan->uniforms + 2, QUAD);
    tw_spu_result result = TW_SPU_UNAVAILABLE;
    if (ranges != NULL && uniforms != NULL) {
        result = run(t, machine, ranges, uniforms + (QUAD - (uintptr_t)uniforms % QUAD));
    }
    free(ranges);
    free(uniforms);
    return result;
}
