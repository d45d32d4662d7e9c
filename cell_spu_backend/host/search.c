/* The order of tiles, and the choice of their size. Each team takes a band of rows, cuts it into strips, and
 * slides down one strip after another. */
#include "cell_spu_backend/host/tiler.h"

#include <math.h>
#include <string.h>

/* Kernels take up to this many rows in a step. */
enum { ROW_UNIT = 8, PROBE_TILES = 3 };
static const double memory_bytes_per_cycle = 8;

static const tw_spu_stage *last_head(const tiler *t) {
    return &t->stages[t->stage_count - 1];
}

static int may_split(const tiler *t, int d) {
    int may = 1;
    for (int s = 0; s < t->stage_count; ++s) {
        const tw_spu_stage *stage = &t->stages[s];
        may &= stage->role != TW_SPU_HEAD || !(((stage->scans >> d) & 1) || (d == 2 && stage->channels > 1));
    }
    return may;
}

static int64_t strip_origin(const tiler *t) {
    return round_down(t->area.min[0], last_head(t)->granule);
}

/* The last point of the piece that starts at `first`. A border that reads far away has pieces of its own. */
static int64_t piece_end(const tiler *t, int d, int64_t first, int64_t size) {
    const int64_t origin = d == 0 ? strip_origin(t) : t->area.min[d];
    int64_t end = may_split(t, d) ? least(origin + round_up(first - origin + 1, size) - 1, t->area.max[d])
                                  : t->area.max[d];
    for (int side = 0; side < 2 && d < 2 && last_head(t)->is_far; ++side) {
        const int64_t edge = tw_spu_interior(t, last_head(t), d, side) - 1 + side;
        end = edge >= first ? least(end, edge) : end;
    }
    return end;
}

/* Rows stay in the buffers only if the next tile comes to the same SPEs. */
static int keeps_rows(const tiler *t) {
    return t->team_size == t->plan->segments;
}

static void visit(tiler *t, const tw_spu_box *tile, int follows, int team, int64_t *turns) {
    tw_spu_infer(t, tile, follows && keeps_rows(t));
    tw_spu_reserve(t);
    if (!t->is_too_large) {
        tw_spu_write_tile(t, team, turns[team]++);
    }
    t->points += (double)extent(tile, 0) * (double)extent(tile, 1) * (double)extent(tile, 2);
    t->tiles += 1;
}

/* How many more rows the first tile of a strip computes than the others. It is made that much shorter. */
static int64_t lead_rows(tiler *t) {
    tw_spu_box row = t->area;
    row.max[0] = row.min[0];
    row.min[1] = row.max[1] = (row.min[1] + row.max[1]) / 2;
    tw_spu_infer(t, &row, 0);
    int64_t lead = 0;
    for (int s = 0; s < t->stage_count && keeps_rows(t) && may_split(t, 1); ++s) {
        if (t->stages[s].role == TW_SPU_LOCAL && t->home[s] == s) {
            lead = most(lead, extent(&t->now[s].needed, 1) - 1);
        }
    }
    return round_down(lead, ROW_UNIT);
}

static void slide_down(tiler *t, const tw_spu_box *strip, int64_t rows, int64_t first_rows,
                       int64_t most_tiles, int team, int64_t *turns) {
    tw_spu_box tile = *strip;
    for (int64_t i = 0; i < most_tiles && tile.min[1] <= strip->max[1] && !t->is_too_large; ++i) {
        tile.max[1] = may_split(t, 1) ? least(tile.min[1] + (i == 0 ? first_rows : rows) - 1, strip->max[1])
                                      : strip->max[1];
        visit(t, &tile, i > 0, team, turns);
        tile.min[1] = tile.max[1] + 1;
    }
}

static int64_t band_rows(const tiler *t) {
    return round_up(divide_up(extent(&t->area, 1), t->teams), ROW_UNIT);
}

/* The strip after this one: to its right, or else in the next planes, or else in the next band. */
static int next_strip(const tiler *t, tw_spu_box *strip, const int64_t *size) {
    static const int order[] = {0, 2, 1};
    for (int i = 0; i < 3; ++i) {
        const int d = order[i];
        const int wraps = strip->max[d] >= t->area.max[d];
        strip->min[d] = wraps ? t->area.min[d] : strip->max[d] + 1;
        strip->max[d] = piece_end(t, d, strip->min[d], d == 1 ? band_rows(t) : size[d]);
        if (!wraps) {
            return 1;
        }
    }
    return 0;
}

static int64_t count_strips(const tiler *t, const int64_t *size) {
    tw_spu_box strip = t->area;
    int64_t count = 1;
    for (next_strip(t, &strip, size); next_strip(t, &strip, size);) {
        ++count;
    }
    return count;
}

static void walk_strips(tiler *t, const int64_t *size, int64_t strips, int teams, int only_probes) {
    int64_t turns[TW_MAX_SPES] = {0};
    const int64_t first_rows = most(size[1] - lead_rows(t), least(size[1], ROW_UNIT));
    /* The middle of the middle band, and the corners. */
    const int64_t middle = (strips / teams * (teams / 2)) + (strips / teams / 2);
    tw_spu_box strip = t->area;
    for (int64_t i = 0; i < strips && !t->is_too_large; ++i) {
        next_strip(t, &strip, size);
        if (!only_probes || i == 0 || i == middle || i == strips - 1) {
            slide_down(t, &strip, size[1], first_rows, only_probes ? PROBE_TILES : INT64_MAX,
                       (int)(i * teams / strips), turns);
        }
    }
}

void tw_spu_walk(tiler *t, const int64_t *size, int only_probes) {
    const int64_t jobs = t->task->work_list != NULL ? t->items.count : count_strips(t, size);
    const int teams = (int)least(t->teams, jobs);
    t->spes = 0;
    for (int team = 0; team < teams; ++team) {
        for (int segment = 0; segment < t->plan->segments; ++segment) {
            for (int worker = 0; worker < t->plan->workers[segment]; ++worker) {
                tw_spu_begin_orders(&t->orders[t->spes++], t->plan, segment,
                                    t->is_measuring ? 0 : t->order_bytes[segment]);
            }
        }
    }
    memset(t->cycles, 0, sizeof t->cycles);
    t->dma_bytes = t->points = t->tiles = 0;

    if (t->task->work_list != NULL) {
        int64_t turns[TW_MAX_SPES] = {0};
        for (int64_t i = 0; i < jobs; ++i) {
            t->item = tw_spu_item(t, t->items.first + i);
            visit(t, &t->task->work_list->window, 0, (int)(i * teams / jobs), turns);
        }
    } else {
        walk_strips(t, size, jobs, teams, only_probes);
    }

    for (int spe = 0; spe < t->spes; ++spe) {
        orders *o = &t->orders[spe];
        tw_spu_end_orders(o);
        t->order_bytes[o->segment] = most(t->order_bytes[o->segment], o->longest_block);
        t->is_out_of_memory |= o->is_out_of_memory;
    }
}

static int fits(tiler *t, tw_spu_tiling *tiling, int only_probes) {
    t->is_measuring = 1;
    tw_spu_forget_buffers(t);
    tw_spu_walk(t, tiling->size, only_probes);
    tiling->bytes = tw_spu_place_buffers(t);
    tiling->spes = t->spes;
    return tiling->bytes <= TW_SPU_LOCAL_STORE;
}

/* From the tiles that the last walk has probed. */
static double estimate_cycles(const tiler *t, const int64_t *size) {
    double slowest = 0;
    double all = 0;
    for (int segment = 0; segment < t->plan->segments; ++segment) {
        slowest = fmax(slowest, t->cycles[segment] / t->plan->workers[segment]);
        all += t->cycles[segment];
    }
    const int64_t strips = count_strips(t, size);
    const double share = (double)divide_up(strips, t->teams) / (double)strips;
    const double scale =
        (double)extent(&t->area, 0) * (double)extent(&t->area, 1) * (double)extent(&t->area, 2) / t->points;
    const double memory = t->dma_bytes / memory_bytes_per_cycle;
    /* Nothing overlaps the first tile's way in and the last one's way out. */
    return (fmax(slowest * share, memory) * scale) + ((all - slowest + (memory * t->teams)) / t->tiles);
}

/* The most rows that seem to fit, or 0. */
static int64_t tallest(tiler *t, tw_spu_tiling tiling, int64_t limit) {
    int64_t low = 0;
    while (low < limit) {
        const int64_t middle = (low + limit + 1) / 2;
        tiling.size[1] = middle > ROW_UNIT ? round_up(middle, ROW_UNIT) : middle;
        if (fits(t, &tiling, 1)) {
            low = tiling.size[1];
        } else {
            limit = tiling.size[1] - (middle > ROW_UNIT ? ROW_UNIT : 1);
        }
    }
    return low;
}

/* The quickest size of this depth whose probes fit, with at most `most_points` in a plane. */
static int choose(tiler *t, tw_spu_tiling *best, int64_t most_points) {
    const int64_t granule = last_head(t)->granule;
    const int64_t width = t->area.max[0] - strip_origin(t) + 1;
    double least_cycles = HUGE_VAL;
    tw_spu_tiling tiling = *best;
    for (int64_t wanted = granule, before = 0;
         before < width && wanted <= most(least(most_points, t->plan->most_columns), granule);
         wanted += most(round_down(wanted / 3, granule), granule)) {
        tiling.size[0] = round_up(divide_up(width, may_split(t, 0) ? divide_up(width, wanted) : 1), granule);
        if (tiling.size[0] == before) {
            continue;
        }
        before = tiling.size[0];
        const int64_t rows =
            tallest(t, tiling, least(least(band_rows(t), t->plan->most_rows), most(most_points / before, 1)));
        if (rows == 0) {
            break;
        }
        for (int64_t part = 1; part <= 4; part *= 2) {
            /* The tiles of a band are equal, as far as may be. */
            const int64_t even = divide_up(band_rows(t), divide_up(band_rows(t), rows) * part);
            tiling.size[1] = least(round_up(even, ROW_UNIT), rows);
            if (fits(t, &tiling, 1) && estimate_cycles(t, tiling.size) < least_cycles) {
                least_cycles = estimate_cycles(t, tiling.size);
                *best = tiling;
            }
        }
    }
    return least_cycles != HUGE_VAL;
}

void tw_spu_search(tiler *t, tw_spu_tiling *tiling) {
    for (int d = 0; d < 3; ++d) {
        tiling->size[d] = extent(&t->area, d);
    }
    while (t->task->work_list == NULL) {
        /* A tile that no probe has met may need more. */
        for (int64_t points = TW_SPU_LOCAL_STORE;
             points >= last_head(t)->granule && choose(t, tiling, points);) {
            if (fits(t, tiling, 0)) {
                return;
            }
            points = least(points, tiling->size[0] * tiling->size[1]) * 3 / 4;
        }
        if (tiling->size[2] == 1 || !may_split(t, 2)) {
            tiling->size[0] = may_split(t, 0) ? last_head(t)->granule : extent(&t->area, 0);
            tiling->size[1] = may_split(t, 1) ? 1 : extent(&t->area, 1);
            break;
        }
        tiling->size[2] = divide_up(tiling->size[2], 2);
    }
    fits(t, tiling, 0);
}
