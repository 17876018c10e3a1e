#include "analysis/summary/slowdown.h"

#include <math.h>

#include "analysis/stats.h"
#include "record/run_index.h"

typedef DC_ARRAY(long double) wall_times;

/* Imported runs have none. */
static wall_times wall_times_of(struct dc_pool *pool, const struct dc_row *row)
{
    wall_times times = {0};
    dc_each (reading, &row->series->readings)
        if (dc_wall_time_of(row->run_index, reading->run))
            dc_append(pool, &times, dc_wall_time_of(row->run_index, reading->run));
    return times;
}

static bool have_same_rounds(const struct dc_row *row, const struct dc_row *off)
{
    const struct dc_series *a = row->series, *b = off->series;
    bool same = a->readings.len == b->readings.len;
    for (size_t i = 0; same && i < a->readings.len; i++)
        same = dc_round_of(row->run_index, a->readings.at[i].run) ==
               dc_round_of(row->run_index, b->readings.at[i].run);
    return same;
}

void dc_measure_slowdown(struct dc_row *row, const struct dc_row *off)
{
    /* The time of such a run is that of --duration or of a load generator. */
    if (row->series->method.attached)
        return;
    struct dc_pool *pool = dc_pool_new();
    struct dc_slowdown *slowdown = &row->slowdown;
    wall_times from = wall_times_of(pool, off), to = wall_times_of(pool, row);
    if (from.len && to.len) {
        struct dc_moments alone = dc_moments_of(from.at, from.len);
        struct dc_moments rotated = dc_moments_of(to.at, to.len);
        double margin = dc_difference_margin(alone, rotated);
        slowdown->share = (double)(rotated.mean / alone.mean - 1);
        if (!isnan(margin) && from.len == to.len && have_same_rounds(row, off))
            dc_paired_interval(from.at, to.at, to.len, &slowdown->low, &slowdown->high);
        else if (!isnan(margin))
            dc_share_interval(alone, rotated, margin, &slowdown->low, &slowdown->high);
        /* No run takes less than no time. */
        slowdown->low = slowdown->low < -1 ? -1 : slowdown->low;
    }
    dc_pool_free(pool);
}

void dc_describe_turns(struct dc_row *row)
{
    const struct dc_series *series = row->series;
    const struct dc_run_index *index = row->run_index;
    row->slices = (struct dc_slices){series->method.first_slice_ns, series->key.slice_ns};
    if (!(series->method.slowdown_asked > 0) || !index)
        return;
    double sum = 0, runs = 0;
    dc_each (reading, &series->readings) {
        uint64_t cost = reading->run < index->runs.len ? index->runs.at[reading->run].switch_ns : 0;
        sum += (double)cost;
        runs += cost > 0;
    }
    if (runs == 0)
        return;
    row->switch_ns = sum / runs;
    row->slices = dc_paced_slices(series->method.slowdown_asked, row->switch_ns);
}
