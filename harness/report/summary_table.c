/* The summary's fields, as scripts know them, and a few that restate them in words. */
#include <math.h>

#include "analysis/summary/disturbance.h"
#include "analysis/summary/scaling.h"
#include "base/number.h"
#include "report/function_tables.h"
#include "report/keyed_table.h"
#include "report/summary_page.h"
#include "table/cell.h"

#define PLAIN DC_STYLE_PLAIN, 0
#define SHARE DC_STYLE_SHARE, 0
#define SIGNED_SHARE DC_STYLE_SIGNED_SHARE, 0
#define WORDS DC_STYLE_PLAIN, DC_COLUMN_PEOPLE

static const struct dc_column columns[] = {
    {"source", NULL, PLAIN},
    {"unit", NULL, PLAIN},
    {"group", NULL, PLAIN},
    {"privilege_applied", NULL, PLAIN},
    {"controls", NULL, PLAIN},
    {"first_slice", "first slice", DC_STYLE_SECONDS, 0},
    {"status", NULL, PLAIN},
    {"runs", NULL, PLAIN},
    {"uncounted", NULL, PLAIN},
    {"failed", NULL, PLAIN},
    {"mean", NULL, PLAIN},
    {"median", NULL, PLAIN},
    {"min", NULL, PLAIN},
    {"max", NULL, PLAIN},
    {"stddev", NULL, PLAIN},
    {"cv", NULL, SHARE},
    {"distinct", NULL, PLAIN},
    {"raw_mean", "raw mean", PLAIN},
    {"running", NULL, SHARE},
    {"verdict", NULL, PLAIN},
    {"outlier_bound", "outlier bound", SHARE},
    {"low", NULL, PLAIN},
    {"high", NULL, PLAIN},
    {"overcount", NULL, DC_STYLE_SIGNED, 0},
    {"calls", NULL, PLAIN},
    {"overhead", "overhead taken out", PLAIN},
    {"switch_cost", "cost of a switch", DC_STYLE_SECONDS, 0},
    {"slowdown_asked", "slow-down asked", SHARE},
    {"slowdown", "slow-down", SIGNED_SHARE},
    {"slowdown_low", "slow-down low", SIGNED_SHARE},
    {"slowdown_high", "slow-down high", SIGNED_SHARE},
    {"error.truth", "truth", PLAIN},
    {"error.runs", "judged runs", PLAIN},
    {"error.bias", "bias", SIGNED_SHARE},
    {"error.bias_low", "bias low", SIGNED_SHARE},
    {"error.bias_high", "bias high", SIGNED_SHARE},
    {"error.mean_abs", "mean error", SHARE},
    {"error.p95_abs", "p95 error", SHARE},
    {"error.max_abs", "worst", SHARE},
    {"error.noise_floor", "noise floor", SHARE},
    {"error.bars", "intervals given", PLAIN},
    {"error.withheld", "withheld", PLAIN},
    {"error.covered", "intervals held", SHARE},
    {"error.half_width", "half-width", SHARE},
    {"error.disturbance", "disturbance", SIGNED_SHARE},
    {"error.disturbance_low", "disturbance low", SIGNED_SHARE},
    {"error.disturbance_high", "disturbance high", SIGNED_SHARE},
    {"invalid", NULL, PLAIN},
    {"error.invalid", "invalid truth", PLAIN},
    {"label", "event", WORDS},
    {"event_text", "event", WORDS},
    {"mean_text", "mean", WORDS},
    {"overhead_text", "taken out", WORDS},
    {"fixed_slice", "slice", DC_STYLE_SECONDS, DC_COLUMN_PEOPLE},
    {"remark", "status", WORDS},
    {"finding", "verdict", WORDS},
    {"tally", "runs", WORDS},
    {"values", "values (runs)", WORDS},
    {"bias_interval", "95% interval", WORDS},
    {"disturbed", "disturbance", DC_STYLE_SIGNED_SHARE, DC_COLUMN_PEOPLE},
    {"bar", "95% per-run interval", WORDS},
    {"functions", NULL, PLAIN},
    {"intervals", NULL, PLAIN},
};

static const struct dc_column interval_columns[] = {
    {"time", NULL, DC_STYLE_SECONDS, 0},
    {"value", NULL, PLAIN},
    {"running", NULL, SHARE},
};

static long double unless_zero(long double number)
{
    return number != 0 ? number : NAN;
}

static void set_figures(struct dc_table *table, const struct dc_row *row)
{
    set_text(table, "status", dc_status_names[row->status]);
    set_number(table, "runs", row->runs);
    set_number(table, "uncounted", row->uncounted);
    set_number(table, "failed", row->series->failed);
    set_number(table, "mean", row->mean);
    set_number(table, "median", row->median);
    set_number(table, "min", row->min);
    set_number(table, "max", row->max);
    set_number(table, "stddev", row->stddev);
    set_number(table, "cv", row->cv);
    set_number(table, "distinct", unless_zero(row->distinct));
    set_number(table, "raw_mean", row->raw_mean);
    set_number(table, "running", row->running);
    set_text(table, "verdict", row->runs ? dc_verdict_names[row->verdict] : NULL);
    set_number(table, "outlier_bound", row->outlier_bound);
    set_number(table, "low", row->low);
    set_number(table, "high", row->high);
    set_number(table, "overcount", row->overcount);
    set_number(table, "calls", row->calls);
    set_number(table, "overhead", row->overhead);
}

static void set_pace(struct dc_table *table, const struct dc_row *row)
{
    set_number(table, "slowdown", row->slowdown.share);
    set_number(table, "slowdown_low", row->slowdown.low);
    set_number(table, "slowdown_high", row->slowdown.high);
    set_number(table, "fixed_slice", unless_zero((double)row->series->key.slice_ns / DC_SECOND));
    if (isnan(row->switch_ns))
        return;
    set_number(table, "switch_cost", round(row->switch_ns) / DC_SECOND);
    set_number(table, "first_slice", (double)row->slices.first_ns / DC_SECOND);
    set_number(table, "slice", (double)row->slices.full_ns / DC_SECOND);
}

static void set_error(struct dc_table *table, const struct dc_scaling_error *error)
{
    set_text(table, "error.truth", dc_truth_names[error->truth]);
    set_number(table, "error.runs", error->runs);
    set_number(table, "error.bias", error->bias);
    set_number(table, "error.bias_low", error->bias_low);
    set_number(table, "error.bias_high", error->bias_high);
    set_number(table, "error.mean_abs", error->mean_abs);
    set_number(table, "error.p95_abs", error->p95_abs);
    set_number(table, "error.max_abs", error->max_abs);
    set_number(table, "error.noise_floor", error->noise_floor);
    set_number(table, "error.bars", error->run_intervals);
    set_number(table, "error.withheld", error->withheld);
    set_number(table, "error.covered", error->covered);
    set_number(table, "error.half_width", error->half_width);
    set_number(table, "error.disturbance", error->disturbance.share);
    set_number(table, "error.disturbance_low", error->disturbance.low);
    set_number(table, "error.disturbance_high", error->disturbance.high);
}

/* Times are rounded only where that hides nothing, so not where they repeat or nearly do. */
static const char *rounded_unit(const struct dc_row *row)
{
    const char *unit = row->series->method.unit;
    bool repeats =
        row->verdict == DC_VERDICT_DETERMINISTIC || row->verdict == DC_VERDICT_NEAR_DETERMINISTIC;
    return dc_is_time_unit(unit) && !repeats ? unit : NULL;
}

static const char *range_text(struct dc_pool *pool, const struct dc_row *row, long double low,
                              long double high)
{
    return dc_format(pool, "%s to %s", dc_amount_text(pool, low, rounded_unit(row)),
                     dc_amount_text(pool, high, rounded_unit(row)));
}

/* "120 (28), 121 (2)" where few values came, and "120 to 190, 25 values" otherwise. */
static const char *values_text(struct dc_pool *pool, const struct dc_row *row)
{
    if (!row->runs)
        return NULL;
    if (rounded_unit(row))
        return range_text(pool, row, row->min, row->max);
    const char *least = dc_count_text(pool, row->min);
    if (row->distinct > 1 && dc_same(least, dc_count_text(pool, row->max)))
        return dc_format(pool, "%zu values near %s", row->distinct, least);
    if (row->distinct > DC_TALLIES && row->commonest[0].runs * 2 <= row->runs)
        return dc_format(pool, "%s, %zu values", range_text(pool, row, row->min, row->max),
                         row->distinct);
    dc_strings parts = {0};
    size_t shown = row->distinct > DC_TALLIES ? 1 : row->distinct;
    for (size_t i = 0; i < shown; i++)
        dc_append(pool, &parts,
                  dc_format(pool, "%s (%zu)", dc_count_text(pool, row->commonest[i].value),
                            row->commonest[i].runs));
    if (shown < row->distinct)
        dc_append(pool, &parts,
                  dc_format(pool, "%zu others, %s in all", row->distinct - shown,
                            range_text(pool, row, row->min, row->max)));
    return dc_join(pool, &parts, ", ");
}

/* What stands in a verdict's place, or NULL. */
static const char *remark_text(const struct dc_row *row)
{
    if (row->invalid)
        return "invalid";
    if (row->status != DC_STATUS_OK)
        return dc_status_names[row->status];
    if (row->series->key.mux == DC_MUX_OFF)
        return NULL;
    if (!row->multiplexed)
        return "not multiplexed";
    if (row->invalid_truth)
        return "invalid truth";
    return dc_error_undetectable(&row->error) ? "error not detectable" : NULL;
}

static const char *event_text(struct dc_pool *pool, const struct dc_key *key, const char *unit)
{
    const char *label = dc_key_label(pool, key);
    return unit ? dc_format(pool, "%s (%s)", label, unit) : label;
}

static void set_words(struct dc_table *table, const struct dc_row *row)
{
    struct dc_pool *pool = table->pool;
    const struct dc_scaling_error *error = &row->error;
    struct dc_key key = row->series->key;
    key.privilege = DC_ALL;
    const char *unit = row->series->method.unit, *remark = remark_text(row);
    set_text(table, "label", event_text(pool, &key, unit));
    /* Where this is shown, regions and threads have columns. */
    key = row->series->key;
    key.region = key.thread = NULL;
    set_text(table, "event_text", event_text(pool, &key, rounded_unit(row) ? NULL : unit));
    if (row->overhead > 0 && rounded_unit(row))
        set_text(table, "overhead_text", dc_amount_text(pool, row->overhead, unit));
    else
        set_number(table, "overhead_text", unless_zero(row->overhead));
    set_text(table, "remark", remark);
    set_text(table, "finding", remark ? remark : dc_verdict_names[row->verdict]);
    if (row->runs && rounded_unit(row))
        set_text(table, "mean_text", dc_amount_text(pool, row->mean, unit));
    else
        set_number(table, "mean_text", row->mean);
    set_text(table, "values", values_text(pool, row));
    size_t all = row->runs + row->uncounted + row->series->failed;
    if (all > row->runs)
        set_text(table, "tally", dc_format(pool, "%zu of %zu", row->runs, all));
    else
        set_number(table, "tally", all);
    if (error->runs && isfinite(error->bias_low))
        set_text(table, "bias_interval",
                 dc_format(pool, "%s to %s", dc_share_text(pool, error->bias_low, true),
                           dc_share_text(pool, error->bias_high, true)));
    if (dc_is_disturbed(error))
        set_text(table, "disturbed",
                 isfinite(error->disturbance.share)
                     ? dc_share_text(pool, error->disturbance.share, true)
                     : "from 0");
    if (isfinite(row->low))
        set_text(table, "bar",
                 unit || row->series->method.formula
                     ? range_text(pool, row, row->low, row->high)
                     : range_text(pool, row, floor(row->low), ceil(row->high)));
}

double interval_running(const struct dc_interval *interval)
{
    const struct dc_reading *reading = &interval->reading;
    return reading->enabled ? (double)reading->running / (double)reading->enabled : NAN;
}

static void set_intervals(struct dc_table *table, const struct dc_series *series)
{
    struct dc_pool *pool = table->pool;
    dc_cells *runs = dc_new(pool, dc_cells, 1);
    struct dc_table *run = NULL;
    dc_each (interval, &series->intervals) {
        if (!run || interval->reading.run != interval[-1].reading.run) {
            run = dc_table_new(pool, interval_columns, DC_LENGTH(interval_columns));
            dc_append(pool, runs, {DC_CELL_TABLE, .table = run});
        }
        struct dc_cell *cells = dc_table_add_row(run);
        cells[0] = dc_number_cell(interval->time);
        cells[1] = dc_number_cell(interval->reading.value);
        cells[2] = dc_number_cell(interval_running(interval));
    }
    if (runs->len)
        dc_table_set(table, "intervals", (struct dc_cell){DC_CELL_LIST, .list = runs});
}

struct dc_table *summary_table(struct dc_pool *pool, const struct dc_summary *summary,
                               bool intervals)
{
    struct dc_table *table = keyed_table_new(pool, columns, DC_LENGTH(columns) - !intervals);
    keyed_table_add_fields(table, DC_ROLE_IN_REPORT);
    dc_each (row, &summary->rows) {
        keyed_table_add_row(table, &row->series->key);
        keyed_table_set_fields(table, DC_ROLE_IN_REPORT, row->series);
        dc_table_set(table, "privilege_applied",
                     dc_bool_cell(row->series->method.filter != DC_FILTER_IGNORED &&
                                  !row->series->method.partly_unfiltered));
        set_figures(table, row);
        set_pace(table, row);
        set_text(table, "invalid", row->invalid ? row->invalid->code : NULL);
        if (row->error.runs && row->invalid_truth)
            set_text(table, "error.invalid", row->invalid_truth->code);
        if (row->error.runs)
            set_error(table, &row->error);
        set_words(table, row);
        dc_table_set(table, "functions", functions_cell(pool, row));
        if (intervals)
            set_intervals(table, row->series);
    }
    return table;
}
