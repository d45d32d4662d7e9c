#include "cell_spu_backend/host/tiler.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_SPES = 8 };
/* Orders take memory for each row of each tile, so a launch has at most this many rows or items. */
enum { MOST_IN_A_LAUNCH = 1 << 16 };

static tw_spu_result form_teams(tiler *t, int spes) {
    const tw_spu_plan *plan = t->plan;
    for (int segment = 0; segment < plan->segments; ++segment) {
        t->team_size += plan->workers[segment];
    }
    const int needed = (int)most(plan->teams, 1) * t->team_size;
    if (spes < 0 || spes > TW_MAX_SPES) {
        (void)snprintf(t->task->error, sizeof t->task->error, "there may be 1 to %d SPEs, not %d",
                       TW_MAX_SPES, spes);
        return TW_SPU_BAD_JOB;
    }
    spes = spes != 0 ? spes : (int)most(DEFAULT_SPES, needed);
    if (needed > spes) {
        (void)snprintf(
            t->task->error, sizeof t->task->error,
            "the skeleton needs %d SPEs, but the call has %d; give it more, or shorten its pipes and farms",
            needed, spes);
        return TW_SPU_BAD_JOB;
    }
    t->teams = plan->teams != 0 ? plan->teams : spes / t->team_size;
    return TW_SPU_DONE;
}

static tw_spu_result open_tiler(tiler *t, tw_spu_task *task, int spes) {
    const tw_spu_plan *plan = task->plan;
    *t = (tiler){
        .task = task, .plan = plan, .stage_count = plan->stages.count, .array_count = plan->arrays.count};
    task->error[0] = '\0';
    t->stages = TABLE(t, tw_spu_stage, stages);
    t->values = TABLE(t, tw_spu_values, arrays);
    t->numbers =
        calloc((size_t)plan->numbers + (2 * TW_SPU_DIMENSIONS) + (size_t)plan->steps.count, sizeof(double));
    t->home = calloc((size_t)t->stage_count, sizeof(int));
    t->now = calloc((size_t)t->stage_count, sizeof(region));
    t->before = calloc((size_t)t->stage_count, sizeof(region));
    t->boxes = calloc((size_t)plan->bounds.count, sizeof(tw_spu_box));
    t->arrays = calloc((size_t)t->array_count, sizeof(array_state));
    if (!t->numbers || !t->home || !t->now || !t->before || !t->boxes || !t->arrays) {
        return TW_SPU_UNAVAILABLE;
    }
    t->slots = t->numbers + plan->numbers;
    for (int i = 0; i < plan->numbers; ++i) {
        t->slots[-1 - i] = task->numbers[i];
    }
    t->area = no_box();
    for (int array = 0; array < t->array_count; ++array) {
        t->arrays[array].memory = task->arrays[array];
        if (t->stages[t->values[array].stage].role == TW_SPU_HEAD) {
            include(&t->area, task->work_list != NULL ? &task->work_list->window : &task->arrays[array].box);
        }
    }
    tw_spu_share_buffers(t);
    return form_teams(t, spes);
}

static tw_spu_result close_tiler(tiler *t, tw_spu_result result) {
    for (int array = 0; array < t->array_count && t->arrays != NULL; ++array) {
        free(t->arrays[array].copy);
    }
    void *all[] = {t->numbers, t->home, t->now, t->before, t->boxes, t->arrays};
    for (size_t i = 0; i < sizeof all / sizeof *all; ++i) {
        free(all[i]);
    }
    if (result == TW_SPU_UNAVAILABLE && t->task->error[0] == '\0') {
        (void)snprintf(t->task->error, sizeof t->task->error, "out of memory; compute smaller rectangles");
    }
    return result;
}

static tw_spu_result find_tiling(tiler *t, tw_spu_tiling *tiling) {
    tw_spu_search(t, tiling);
    if (tiling->bytes <= TW_SPU_LOCAL_STORE) {
        return TW_SPU_DONE;
    }
    t->task->does_not_fit = 1;
    const array_state *largest = t->arrays;
    for (const array_state *state = t->arrays; state < t->arrays + t->array_count; ++state) {
        largest = state->row_bytes * (double)state->rows > largest->row_bytes * (double)largest->rows
                      ? state
                      : largest;
    }
    const tw_spu_stage *stage = &t->stages[t->values[largest - t->arrays].stage];
    const char *remedy = stage->role == TW_SPU_LOCAL
                             ? "place that stage `whole` in a schedule, or use a smaller kernel"
                             : "use a smaller kernel or image, or the target cpu";
    (void)snprintf(t->task->error, sizeof t->task->error,
                   "a tile of %" PRId64 "x%" PRId64 " needs %" PRId64
                   " bytes of local store, most of all for %s, and an "
                   "SPE has %d; %s",
                   tiling->size[0], tiling->size[1], tiling->bytes, stage->name, TW_SPU_LOCAL_STORE,
                   t->task->work_list != NULL ? "use a smaller window" : remedy);
    return TW_SPU_BAD_JOB;
}

/* Sets the rows or the items of launch `number`, and tells whether there is one. */
static int select_launch(tiler *t, const tw_spu_box *whole, int64_t number) {
    const int64_t first = number * MOST_IN_A_LAUNCH;
    if (t->task->work_list != NULL) {
        t->items = (tw_spu_span){(int32_t)first,
                                 (int32_t)least(t->task->work_list->count - first, MOST_IN_A_LAUNCH)};
        return t->items.count > 0;
    }
    if (t->stages[t->stage_count - 1].scans & 2) {
        return number == 0 && !is_empty(whole);
    }
    t->area.min[1] = whole->min[1] + first;
    t->area.max[1] = least(t->area.min[1] + MOST_IN_A_LAUNCH - 1, whole->max[1]);
    return !is_empty(&t->area);
}

static tw_spu_result run_launch(tiler *t, tw_spu_machine *machine) {
    tw_spu_tiling tiling;
    tw_spu_result result = find_tiling(t, &tiling);
    if (result != TW_SPU_DONE) {
        return result;
    }
    machine->spes_used = (int32_t)most(machine->spes_used, tiling.spes);
    machine->local_store_bytes = (int32_t)most(machine->local_store_bytes, tiling.bytes);
    t->is_measuring = 0;
    tw_spu_walk(t, tiling.size, 0);
    result = t->is_out_of_memory ? TW_SPU_UNAVAILABLE : tw_spu_launch_orders(t, machine);
    for (int spe = 0; spe < t->spes; ++spe) {
        tw_spu_free_orders(&t->orders[spe]);
    }
    return result;
}

tw_spu_result tw_spu_run_task(tw_spu_task *task, tw_spu_machine *machine) {
    tiler t;
    tw_spu_result result = open_tiler(&t, task, machine->spes);
    if (result == TW_SPU_DONE && !tw_spu_lend_sources(&t)) {
        result = TW_SPU_UNAVAILABLE;
    }
    const tw_spu_box whole = t.area;
    for (int64_t number = 0; result == TW_SPU_DONE && select_launch(&t, &whole, number); ++number) {
        result = run_launch(&t, machine);
    }
    if (result == TW_SPU_DONE && !is_empty(&whole)) {
        tw_spu_reclaim_heads(&t);
    }
    return close_tiler(&t, result);
}

tw_spu_result tw_spu_choose_tiling(tw_spu_task *task, int32_t spes, tw_spu_tiling *tiling) {
    tiler t;
    tw_spu_result result = open_tiler(&t, task, spes);
    const tw_spu_box whole = t.area;
    *tiling = (tw_spu_tiling){{0}, 0, 0};
    if (result == TW_SPU_DONE && select_launch(&t, &whole, 0)) {
        result = find_tiling(&t, tiling);
    }
    return close_tiler(&t, result);
}
