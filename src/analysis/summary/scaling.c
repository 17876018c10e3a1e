#include "analysis/summary/scaling.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "analysis/stats.h"
#include "analysis/summary/disturbance.h"
#include "analysis/summary/slowdown.h"
#include "event/event.h"
#include "record/truth.h"

typedef DC_ARRAY(long double) values;

/* The `off` rows, in lists by their truth_key. */
typedef DC_ARRAY(const struct dc_row *) row_list;

/* What a row has in common with any that may be its truth. */
static struct dc_key truth_key(struct dc_pool *pool, const struct dc_key *key, const char *event)
{
    struct dc_key common = dc_key_without(key, DC_ROLE_ROTATION);
    common.event = dc_event_canonical(pool, event);
    common.mux = DC_MUX_OFF;
    common.set = NULL;
    common.copy = 0;
    return common;
}

static void index_off_row(struct dc_pool *pool, struct dc_map *index, const struct dc_row *row)
{
    struct dc_key *key = dc_new(pool, struct dc_key, 1);
    *key = truth_key(pool, &row->series->key, row->series->key.event);
    struct dc_map_entry *entry = dc_map_add(pool, index, key);
    if (!entry->value)
        entry->value = dc_new(pool, row_list, 1);
    dc_append(pool, (row_list *)entry->value, row);
}

/* The `off` row of `event` that is most like the series: its own set and copy if it can be. */
static const struct dc_row *find_off_row(const struct dc_map *index, const struct dc_series *series,
                                         const char *event)
{
    struct dc_pool *pool = dc_pool_new();
    const struct dc_key *key = &series->key, common = truth_key(pool, key, event);
    const row_list *candidates = dc_map_get(index, &common);
    dc_pool_free(pool);
    const struct dc_row *best = NULL;
    int best_likeness = -1;
    for (size_t i = 0; candidates && i < candidates->len; i++) {
        const struct dc_series *off = candidates->at[i]->series;
        /* perf's files and ours may name one workload alike and still be from two machines. */
        bool same_origin = dc_same(off->method.source, DC_SOURCE_IMPORT) ==
                           dc_same(series->method.source, DC_SOURCE_IMPORT);
        /* A formula may have a name that is some event's alias. */
        bool same_name = dc_same(off->key.event, event);
        same_origin &= same_name || dc_same(off->method.source, series->method.source);
        int likeness =
            4 * dc_same(off->key.set, key->set) + 2 * same_name + (off->key.copy == key->copy);
        if (likeness > best_likeness && same_origin &&
            dc_fields_agree(DC_ROLE_SAME_IN_TRUTH, off, series) &&
            dc_series_can_be_truth(off, series)) {
            best = candidates->at[i];
            best_likeness = likeness;
        }
    }
    return best;
}

static void size_errors(struct dc_pool *pool, struct dc_scaling_error *error, const values *errors)
{
    double *sizes = dc_new(pool, double, errors->len);
    for (size_t i = 0; i < errors->len; i++)
        sizes[i] = (double)fabsl(errors->at[i]);
    gsl_sort(sizes, 1, errors->len);
    error->runs = errors->len;
    error->bias = (double)dc_moments_of(errors->at, errors->len).mean;
    error->mean_abs = gsl_stats_mean(sizes, 1, errors->len);
    error->p95_abs = gsl_stats_quantile_from_sorted_data(sizes, 1, errors->len, 0.95);
    error->max_abs = sizes[errors->len - 1];
    error->abs_stddev = errors->len > 1 ? gsl_stats_sd(sizes, 1, errors->len) : NAN;
}

/* `truth` is NaN where each run has its own. */
static void judge_runs(struct dc_pool *pool, struct dc_row *row, long double truth, values *errors)
{
    const struct dc_series *series = row->series;
    struct dc_scaling_error *error = &row->error;
    double held = 0, widths = 0;
    for (size_t i = 0; i < series->readings.len; i++) {
        long double value = series->readings.at[i].value;
        long double own = isnan(truth) ? dc_series_truth(series, i) : truth;
        if (isnan(value) || isnan(own) || own == 0)
            continue;
        dc_append(pool, errors, (value - own) / own);
        struct dc_run_interval interval = dc_series_run_interval(series, i);
        error->withheld +=
            interval.state != DC_RUN_INTERVAL_NONE && interval.state != DC_RUN_INTERVAL_GIVEN;
        if (interval.state == DC_RUN_INTERVAL_GIVEN) {
            error->run_intervals++;
            held += interval.low <= own && own <= interval.high;
            widths += (interval.high - interval.low) / 2 / fabs((double)own);
        }
    }
    if (errors->len)
        size_errors(pool, error, errors);
    error->covered = error->run_intervals ? held / (double)error->run_intervals : NAN;
    error->half_width = error->run_intervals ? widths / (double)error->run_intervals : NAN;
}

static void set_bias_interval(struct dc_scaling_error *error, double margin)
{
    error->bias_low = error->bias - margin;
    error->bias_high = error->bias + margin;
}

static void judge_by_twin(struct dc_pool *pool, struct dc_row *row, const struct dc_row *off)
{
    values errors = {0};
    judge_runs(pool, row, NAN, &errors);
    row->error.truth = row->series->truth;
    set_bias_interval(&row->error, dc_mean_margin(dc_moments_of(errors.at, errors.len)));
    if (off && row->error.runs && row->error.truth == DC_TRUTH_TWIN)
        dc_measure_disturbance(row, off);
}

static void judge_by_other_runs(struct dc_pool *pool, struct dc_row *row, const struct dc_row *off,
                                enum dc_truth kind)
{
    /* Both lists are in the order of their runs. A run is never its own truth. */
    const struct dc_reading *own = row->series->readings.at, *end = own + row->series->readings.len;
    values truths = {0}, errors = {0};
    dc_each (reading, &off->series->readings) {
        while (own < end && own->run < reading->run)
            own++;
        if (!isnan(reading->value) && (own == end || own->run != reading->run))
            dc_append(pool, &truths, reading->value);
    }
    struct dc_moments truth = dc_moments_of(truths.at, truths.len);
    if (!truth.n || truth.mean == 0)
        return;
    struct dc_scaling_error *error = &row->error;
    judge_runs(pool, row, truth.mean, &errors);
    error->truth = kind;
    error->truth_series = off->series;
    error->truth_runs = truth.n;
    if (kind == DC_TRUTH_SEPARATE)
        error->covered = NAN;
    struct dc_moments scaled = {row->runs, row->mean, row->stddev};
    set_bias_interval(error, dc_ratio_margin(scaled, truth));
    dc_each (value, &truths)
        error->noise_floor += (double)(fabsl(*value / truth.mean - 1) / truth.n);
    /* One run can't show how much runs vary. */
    if (truth.n < 2)
        error->noise_floor = NAN;
}

static void judge_row(const struct dc_map *index, struct dc_row *row)
{
    const struct dc_series *series = row->series;
    const struct dc_row *stepped =
        series->method.reference ? find_off_row(index, series, series->method.reference) : NULL;
    if (stepped)
        row->overcount = row->mean - stepped->mean;
    dc_describe_turns(row);
    if (!row->multiplexed || row->status != DC_STATUS_OK)
        return;
    struct dc_pool *pool = dc_pool_new();
    const struct dc_row *off = find_off_row(index, series, series->key.event);
    if (off && off != row)
        dc_measure_slowdown(row, off);
    if (series->truths.len)
        judge_by_twin(pool, row, off);
    else if (stepped)
        judge_by_other_runs(pool, row, stepped, DC_TRUTH_STEP);
    else if (off)
        judge_by_other_runs(pool, row, off, DC_TRUTH_SEPARATE);
    dc_pool_free(pool);
}

void dc_judge_scaling(struct dc_summary *summary)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_map index = {.type = &dc_key_map};
    dc_each (row, &summary->rows)
        if (row->series->key.mux == DC_MUX_OFF && row->status == DC_STATUS_OK)
            index_off_row(pool, &index, row);
    dc_each (row, &summary->rows)
        judge_row(&index, row);
    dc_suspect_disturbance(summary);
    dc_pool_free(pool);
}

bool dc_error_undetectable(const struct dc_scaling_error *error)
{
    return error->runs && error->noise_floor > 0 && error->mean_abs <= error->noise_floor;
}
