/* What each stage computes in a tile, from the formulas that bounds inference has left in the plan. */
#include "cell_spu_backend/host/tiler.h"

#include <math.h>

static double quotient(double a, double b) {
    if (b == 0) {
        return 0;
    }
    return b > 0 ? floor(a / b) : -floor(a / -b);
}

static double apply(tw_spu_operator operation, double a, double b, double c) {
    switch (operation) {
    case TW_SPU_ADD:
        return a + b;
    case TW_SPU_SUBTRACT:
        return a - b;
    case TW_SPU_MULTIPLY:
        return a * b;
    case TW_SPU_DIVIDE:
        return a / b;
    case TW_SPU_QUOTIENT:
        return quotient(a, b);
    case TW_SPU_MIN:
        return a < b ? a : b;
    case TW_SPU_MAX:
        return a > b ? a : b;
    case TW_SPU_LESS:
        return a < b;
    case TW_SPU_EQUAL:
        return a == b;
    case TW_SPU_SELECT:
        return a != 0 ? b : c;
    case TW_SPU_FLOOR:
        return floor(a);
    case TW_SPU_ROUND:
        return nearbyint(a);
    case TW_SPU_SINGLE:
        return (float)a;
    }
    return 0;
}

static void evaluate(tiler *t, const tw_spu_stage *stage, const tw_spu_box *box) {
    double *slot = t->slots;
    for (int d = 0; d < TW_SPU_DIMENSIONS; ++d) {
        *slot++ = (double)box->min[d];
        *slot++ = (double)box->max[d];
    }
    const tw_spu_step *step = TABLE(t, tw_spu_step, steps) + stage->steps.first;
    for (int i = 0; i < stage->steps.count; ++i, ++step) {
        *slot++ = apply((tw_spu_operator)step->operation, t->slots[step->operands[0]],
                        t->slots[step->operands[1]], t->slots[step->operands[2]]);
    }
}

static int64_t coordinate(const tiler *t, int slot) {
    return (int64_t)fmax(fmin(t->slots[slot], INT32_MAX), INT32_MIN);
}

static tw_spu_box box_of(const tiler *t, int bounds) {
    const tw_spu_bounds *slots = TABLE(t, tw_spu_bounds, bounds) + bounds;
    tw_spu_box box;
    for (int d = 0; d < TW_SPU_DIMENSIONS; ++d) {
        box.min[d] = coordinate(t, slots->min[d]);
        box.max[d] = coordinate(t, slots->max[d]);
    }
    return box;
}

int64_t tw_spu_interior(const tiler *t, const tw_spu_stage *stage, int d, int end) {
    return coordinate(t, stage->interior[d][end]);
}

static void add_needs(tiler *t, const tw_spu_stage *stage) {
    for (int i = stage->needs.first; i < stage->needs.first + stage->needs.count; ++i) {
        const tw_spu_box box = box_of(t, i);
        include(&t->now[TABLE(t, tw_spu_bounds, bounds)[i].stage].needed, &box);
    }
}

/* Each coordinate that such a stage reads follows x or y alone, so one row and one column show them all. */
static void add_needs_by_points(tiler *t, const tw_spu_stage *stage, const tw_spu_box *box) {
    for (int d = 0; d < 2; ++d) {
        for (tw_spu_box point = *box; point.min[d] <= box->max[d]; ++point.min[d]) {
            evaluate(t, stage, &point);
            add_needs(t, stage);
        }
    }
}

static int differ_only_in_rows(const tw_spu_box *a, const tw_spu_box *b) {
    int same = 1;
    for (int d = 0; d < TW_SPU_DIMENSIONS; ++d) {
        same &= d == 1 || (a->min[d] == b->min[d] && a->max[d] == b->max[d]);
    }
    return same;
}

static int slides(const region *now, const region *before) {
    return differ_only_in_rows(&now->needed, &before->needed) &&
           differ_only_in_rows(&now->window, &before->window) &&
           now->window.min[1] >= before->window.min[1] && now->needed.min[1] >= before->needed.min[1] &&
           now->needed.min[1] <= before->needed.max[1] && now->needed.max[1] >= before->needed.max[1];
}

static void widen_window(tiler *t, int s, tw_spu_box box) {
    const int home = t->home[s];
    box.min[0] = round_down(box.min[0], t->stages[home].granule);
    box.max[0] = round_up(box.max[0] + 1, t->stages[home].granule) - 1;
    include(&t->now[home].window, &box);
}

static void infer_computed(tiler *t, int s, int follows) {
    const tw_spu_stage *stage = &t->stages[s];
    region *now = &t->now[s];
    evaluate(t, stage, &now->needed);
    widen_window(t, s, box_of(t, stage->stored));
    /* A border in its source's buffer is little work, and that source's kernel writes over it. */
    if (follows && stage->role == TW_SPU_LOCAL && t->home[s] == s && !(stage->scans & 2) &&
        slides(now, &t->before[s])) {
        now->fresh.min[1] = t->before[s].needed.max[1] + 1;
        if (is_empty(&now->fresh)) {
            return;
        }
        evaluate(t, stage, &now->fresh);
    }
    for (int i = 0; i < stage->kernels.count; ++i) {
        const int bounds = TABLE(t, tw_spu_kernel, kernels)[stage->kernels.first + i].bounds;
        t->boxes[bounds] = box_of(t, bounds);
    }
    if (stage->is_far) {
        add_needs_by_points(t, stage, &now->fresh);
    } else {
        add_needs(t, stage);
    }
}

void tw_spu_infer(tiler *t, const tw_spu_box *tile, int follows) {
    region *spare = t->before;
    t->before = t->now;
    t->now = spare;
    for (int s = 0; s < t->stage_count; ++s) {
        t->now[s].window = no_box();
        t->now[s].needed = t->stages[s].role == TW_SPU_HEAD ? *tile : no_box();
    }
    for (int s = t->stage_count - 1; s >= 0; --s) {
        const tw_spu_stage *stage = &t->stages[s];
        region *now = &t->now[s];
        if (stage->role != TW_SPU_LOCAL && (t->task->work_list == NULL || stage->image < 0)) {
            intersect(&now->needed, &t->task->arrays[stage->arrays.first].box);
        }
        now->fresh = now->needed;
        if (is_empty(&now->needed)) {
            continue;
        }
        if (stage->role == TW_SPU_SOURCE) {
            widen_window(t, s, now->needed);
        } else {
            infer_computed(t, s, follows);
        }
    }
}

void tw_spu_share_buffers(tiler *t) {
    for (int s = 0; s < t->stage_count; ++s) {
        const tw_spu_stage *stage = &t->stages[s];
        int shares = stage->copy_of >= 0 && t->task->work_list == NULL;
        for (int d = 0; d < 2 && shares; ++d) {
            /* Its border must not lie on a point of the source. */
            const tw_spu_box *source = &t->task->arrays[t->stages[stage->copy_of].arrays.first].box;
            shares = source->min[d] >= tw_spu_interior(t, stage, d, 0) &&
                     source->max[d] <= tw_spu_interior(t, stage, d, 1);
        }
        t->home[s] = shares ? stage->copy_of : s;
    }
}
