#include "analysis/summary/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/metric/derive.h"
#include "analysis/stats.h"
#include "analysis/summary/findings.h"
#include "analysis/summary/scaling.h"
#include "base/number.h"

const char *const dc_verdict_names[] = {
    "unknown", "deterministic", "zero", "near-deterministic", "variable", NULL};

#define NEAR_DETERMINISTIC_PPM 100

static int ascending(const void *a, const void *b)
{
    long double x = *(const long double *)a, y = *(const long double *)b;
    return (x > y) - (x < y);
}

static void tally(struct dc_row *row, const long double *sorted)
{
    for (size_t start = 0, end = 0; start < row->runs; start = end) {
        while (end < row->runs && sorted[end] == sorted[start])
            end++;
        row->distinct++;
        struct dc_value_count entry = {sorted[start], end - start};
        size_t rank = DC_TALLIES;
        for (; rank && row->commonest[rank - 1].runs < entry.runs; rank--)
            if (rank < DC_TALLIES)
                row->commonest[rank] = row->commonest[rank - 1];
        if (rank < DC_TALLIES)
            row->commonest[rank] = entry;
    }
}

static enum dc_verdict verdict_of(const struct dc_row *row)
{
    long double range = row->max - row->min;
    if (row->series->method.is_summary || (range == 0 && row->runs < 3))
        return DC_VERDICT_UNKNOWN;
    if (range == 0)
        return row->max == 0 ? DC_VERDICT_ZERO : DC_VERDICT_DETERMINISTIC;
    return range * 1e6L <= NEAR_DETERMINISTIC_PPM * fabsl(row->median)
               ? DC_VERDICT_NEAR_DETERMINISTIC
               : DC_VERDICT_VARIABLE;
}

static void describe_values(struct dc_row *row, long double *values)
{
    size_t runs = row->runs;
    qsort(values, runs, sizeof(*values), ascending);
    struct dc_moments moments = dc_moments_of(values, runs);
    row->mean = moments.mean;
    row->stddev = moments.stddev;
    row->cv = moments.mean != 0 ? moments.stddev / fabs((double)moments.mean) : NAN;
    row->min = values[0];
    row->max = values[runs - 1];
    row->median = values[(runs - 1) / 2] + (values[runs / 2] - values[(runs - 1) / 2]) / 2;
    tally(row, values);
    row->verdict = verdict_of(row);
    if (row->verdict == DC_VERDICT_DETERMINISTIC)
        row->outlier_bound = 1 - pow(0.05, 1 / (double)(runs - 1));
}

static void describe_readings(struct dc_row *row)
{
    const struct dc_series *series = row->series;
    unsigned __int128 raw = 0;
    unsigned flags = 0;
    double running = 0, enabled = 0, low = 0, high = 0, given = 0;
    long double centres = 0;
    for (size_t i = 0; i < series->readings.len; i++) {
        const struct dc_reading *reading = &series->readings.at[i];
        enabled += (double)reading->enabled;
        flags |= reading->flags & DC_READING_NO_TIMES;
        row->multiplexed |= series->key.mux != DC_MUX_OFF && reading->running < reading->enabled;
        if (isnan(reading->value))
            continue;
        flags |= reading->flags;
        raw += reading->raw;
        running += reading->enabled ? (double)reading->running / (double)reading->enabled : 1;
        struct dc_run_interval interval = dc_series_run_interval(series, i);
        if (interval.state == DC_RUN_INTERVAL_GIVEN) {
            given++;
            centres += reading->value;
            low += interval.low;
            high += interval.high;
        }
    }
    if (series->readings.len) {
        row->running = running / (double)series->readings.len;
        if (!(flags & DC_READING_NO_TIMES))
            row->seconds = enabled / 1e9 / (double)series->readings.len;
    }
    if (row->runs && !(flags & DC_READING_NO_RAW)) {
        uint64_t whole = (uint64_t)(raw / row->runs);
        row->raw_mean = whole + (long double)(raw % row->runs) / row->runs;
    }
    /* Some runs may have no interval, so the ends keep their proportion to the mean of all. */
    if (given && dc_same(series->method.source, DC_SOURCE_DERIVED)) { /* it may have either sign */
        row->low = (double)(row->mean + (low - centres) / given);
        row->high = (double)(row->mean + (high - centres) / given);
    } else if (centres != 0) {
        row->low = (double)(low * row->mean / centres);
        row->high = (double)(high * row->mean / centres);
    }
    if (flags & DC_READING_PARTIAL)
        row->status = DC_STATUS_PARTIAL;
}

static void describe_calls(struct dc_row *row)
{
    double calls = 0, overhead = 0, with_calls = 0, with_overhead = 0;
    dc_each (run, &row->series->calls) {
        calls += isnan(run->calls) ? 0 : run->calls;
        with_calls += !isnan(run->calls);
        overhead += isnan(run->overhead) ? 0 : run->overhead;
        with_overhead += !isnan(run->overhead);
    }
    row->calls = with_calls ? calls / with_calls : NAN;
    row->overhead = with_overhead ? overhead / with_overhead : NAN;
}

struct dc_row dc_describe(const struct dc_series *series)
{
    struct dc_row row = {.series = series, .status = series->status};
    row.mean = row.median = row.min = row.max = row.raw_mean = row.overcount = NAN;
    row.stddev = row.cv = row.running = row.seconds = row.outlier_bound = row.low = row.high = NAN;
    row.error.disturbance = (struct dc_disturbance){.share = NAN, .low = NAN, .high = NAN};
    row.slowdown = (struct dc_slowdown){NAN, NAN, NAN};
    row.switch_ns = NAN;

    struct dc_pool *pool = dc_pool_new();
    long double *values = dc_new(pool, long double, series->readings.len);
    dc_each (reading, &series->readings)
        if (!isnan(reading->value))
            values[row.runs++] = reading->value;
    row.uncounted = series->readings.len - row.runs;
    if (row.runs)
        describe_values(&row, values);
    dc_pool_free(pool);

    if (row.runs && row.status != DC_STATUS_PARTIAL)
        row.status = DC_STATUS_OK;
    else if (row.status == DC_STATUS_OK)
        row.status = DC_STATUS_NOT_COUNTED;
    describe_readings(&row);
    describe_calls(&row);
    return row;
}

/* --expect EVENT=N. */
struct expectation {
    const char *event;
    long double count;
};

static int parse_expectation(struct dc_pool *pool, const char *text,
                             struct expectation *expectation, struct dc_error *error)
{
    const char *equals = strrchr(text, '=');
    if (!equals || !dc_parse_real(equals + 1, &expectation->count)) {
        dc_fail(error, DC_USAGE, "--expect: can't use '%s'", text);
        dc_remedy(error, "Give an event and its known count: --expect instructions:u=1000.");
        return -1;
    }
    expectation->event = dc_trim(dc_strndup(pool, text, (size_t)(equals - text)));
    return 0;
}

int dc_expectation_check(const struct dc_dataset *dataset, const char *text, struct dc_error *error)
{
    struct expectation expectation;
    if (parse_expectation(dataset->pool, text, &expectation, error))
        return -1;
    /* Regions and threads have no rows before the runs. */
    const char *event =
        dc_strndup(dataset->pool, expectation.event, strcspn(expectation.event, "@"));
    struct dc_nearest nearest = {.word = event};
    dc_each (series, &dataset->series) {
        if (dc_key_matches(&(*series)->key, expectation.event) ||
            dc_key_matches(&(*series)->key, event))
            return 0;
        dc_nearest_offer(&nearest, dc_key_label(dataset->pool, &(*series)->key));
    }
    /* A formula has no rows yet, and so no privilege. */
    dc_formulas formulas = {0};
    if (dc_dataset_formulas(dataset->pool, dataset, &formulas, &(struct dc_left_out){0}, error))
        return -1;
    dc_each (formula, &formulas) {
        struct dc_key key = {.event = (*formula)->name};
        for (key.privilege = DC_USER; key.privilege <= DC_ALL; key.privilege++)
            if (dc_key_matches(&key, expectation.event))
                return 0;
        dc_nearest_offer(&nearest, key.event);
    }
    dc_fail(error, DC_USAGE, "--expect: no event here is '%s'", expectation.event);
    if (nearest.best)
        return dc_remedy(error, "Did you mean '%s'?", nearest.best);
    return dc_remedy(error, "Name one of the events that are measured.");
}

static int apply_expectation(struct dc_summary *summary, const char *text, struct dc_error *error)
{
    struct dc_pool *pool = summary->dataset->pool;
    struct expectation expectation;
    if (parse_expectation(pool, text, &expectation, error))
        return -1;
    bool used = false;
    dc_each (row, &summary->rows) {
        if (dc_key_matches(&row->series->key, expectation.event)) {
            row->overcount = row->mean - expectation.count;
            used = true;
        }
    }
    /* It may come from a result file, which must still open. */
    if (!used)
        dc_finding_add(pool, &summary->findings, DC_CODE_OPTION_UNUSED,
                       dc_format(pool, "--expect %s names no row.", text), NULL);
    return 0;
}

/* A formula's row has the calls of its first operand, in the runs that the two share. */
static void pass_calls_on(struct dc_dataset *dataset, const struct dc_series *operand)
{
    for (size_t i = 0; operand->calls.len && i < operand->derived.len; i++) {
        struct dc_series *result = dc_dataset_find(dataset, &operand->derived.at[i]->key);
        for (size_t at = 0; result->calls.len < result->readings.len;) {
            while (at < operand->readings.len &&
                   operand->readings.at[at].run < result->readings.at[result->calls.len].run)
                at++;
            dc_append(dataset->pool, &result->calls, {dc_series_calls(operand, at).calls, NAN});
        }
    }
}

/* Runs reveal parts in any order. They go last, by configuration and then by name as first met. */
static void describe_in_order(struct dc_summary *summary)
{
    typedef DC_ARRAY(const struct dc_series *) series_list;
    struct dc_pool *pool = dc_pool_new();
    struct dc_map configurations = {.type = &dc_key_map};
    dc_each (series, &summary->dataset->series) {
        const struct dc_key *key = &(*series)->key;
        struct dc_key *keys = dc_new(pool, struct dc_key, 2);
        keys[0] = (struct dc_key){.workload = key->workload, .parameters = key->parameters};
        keys[1] = (struct dc_key){.region = key->region, .thread = key->thread};
        struct dc_map_entry *entry = dc_map_add(pool, &configurations, &keys[0]);
        if (!key->region && !key->thread) {
            dc_append(summary->dataset->pool, &summary->rows, dc_describe(*series));
            continue;
        }
        struct dc_map *names = entry->value =
            entry->value ? entry->value : dc_new(pool, struct dc_map, 1);
        names->type = &dc_key_map;
        entry = dc_map_add(pool, names, &keys[1]);
        entry->value = entry->value ? entry->value : dc_new(pool, series_list, 1);
        dc_append(pool, (series_list *)entry->value, *series);
    }
    dc_each (configuration, &configurations.entries) {
        const struct dc_map *names = configuration->value;
        for (size_t i = 0; names && i < names->entries.len; i++)
            dc_each (series, (series_list *)names->entries.at[i].value)
                dc_append(summary->dataset->pool, &summary->rows, dc_describe(*series));
    }
    dc_pool_free(pool);
}

int dc_summarize(struct dc_dataset *dataset, struct dc_summary *summary, struct dc_error *error)
{
    *summary = (struct dc_summary){.dataset = dataset};
    if (dc_derive(dataset, error))
        return -1;
    dc_each (series, &dataset->series)
        pass_calls_on(dataset, *series);
    describe_in_order(summary);
    dc_each (row, &summary->rows)
        row->run_index = dataset->run_index;
    dc_judge_scaling(summary);
    dc_each (text, &dataset->expect)
        if (apply_expectation(summary, *text, error))
            return -1;
    dc_summary_add_findings(summary);
    return 0;
}
