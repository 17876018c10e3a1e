/* Which mode had less error than Linux's rule, on the same events, and by how much. */
#include <math.h>

#include "analysis/stats.h"
#include "analysis/summary/disturbance.h"
#include "analysis/summary/findings.h"
#include "base/number.h"

/* A smaller gain is not worth changing a command for. */
#define MAX_RATIO 0.9

/* The errors of one mode's rows, added up. */
struct errors {
    double mean_abs, stddev;
    size_t fewest_runs, uncounted;
};

/* One rotation, beside Linux's rule on the events that have an error under both. */
struct contest {
    const struct dc_key *our_key, *linux_key;
    struct errors ours, linux_rule;
    DC_ARRAY(const struct dc_key *) rows;
    bool is_replay;
};

static bool has_error(const struct dc_row *row)
{
    return row->error.runs && row->multiplexed && !row->invalid && !row->invalid_truth &&
           isfinite(row->error.mean_abs) && !dc_same(row->series->method.source, DC_SOURCE_DERIVED);
}

static void add_errors(struct errors *sum, const struct dc_row *row)
{
    const struct dc_scaling_error *error = &row->error;
    /* An error against a twin leaves out what the rotation did to the workload. */
    sum->mean_abs +=
        error->mean_abs + (dc_is_disturbed(error) ? fabs(error->disturbance.share) : 0);
    sum->stddev += error->abs_stddev;
    sum->fewest_runs = sum->fewest_runs ? DC_MIN(sum->fewest_runs, error->runs) : error->runs;
    sum->uncounted += row->uncounted > 0;
}

/* What a row has in common with its counterpart under Linux's rule. */
static struct dc_key *counterpart(struct dc_pool *pool, const struct dc_series *series,
                                  enum dc_mux mux)
{
    struct dc_key *key = dc_new(pool, struct dc_key, 1);
    /* The kernel takes no --counters, and a live shuffle has its own length of turn. */
    *key = mux == DC_MUX_KERNEL ? dc_key_without(&series->key, DC_ROLE_ROTATION) : series->key;
    key->slice_ns = dc_same(series->method.source, DC_SOURCE_REPLAY) ? key->slice_ns : 0;
    key->mux = mux;
    return key;
}

/* The same for all events of one rotation. */
static struct dc_key *rotation_of(struct dc_pool *pool, const struct dc_key *row)
{
    struct dc_key *key = dc_new(pool, struct dc_key, 1);
    *key = *row;
    key->event = key->place = NULL;
    key->copy = 0;
    return key;
}

static struct dc_map find_contests(struct dc_pool *pool, const struct dc_summary *summary)
{
    struct dc_map linux_rows = {.type = &dc_key_map}, contests = {.type = &dc_key_map};
    dc_each (row, &summary->rows) {
        enum dc_mux mux = row->series->key.mux;
        if ((mux == DC_MUX_KERNEL || mux == DC_MUX_EMULATED) && has_error(row))
            dc_map_add(pool, &linux_rows, counterpart(pool, row->series, mux))->value = row;
    }
    dc_each (row, &summary->rows) {
        const struct dc_series *series = row->series;
        if (!(dc_is_packed(series->key.mux) || series->key.mux == DC_MUX_SHUFFLED) ||
            !has_error(row))
            continue;
        const struct dc_row *other = NULL;
        if (series->key.mux != DC_MUX_EMULATED_PACKED)
            other = dc_map_get(&linux_rows, counterpart(pool, series, DC_MUX_KERNEL));
        if (!other && series->key.mux != DC_MUX_KERNEL_PACKED)
            other = dc_map_get(&linux_rows, counterpart(pool, series, DC_MUX_EMULATED));
        if (!other)
            continue;
        struct dc_map_entry *entry = dc_map_add(pool, &contests, rotation_of(pool, &series->key));
        struct contest *contest = entry->value ? entry->value : dc_new(pool, struct contest, 1);
        entry->value = contest;
        contest->our_key = &series->key;
        contest->linux_key = &other->series->key;
        contest->is_replay = dc_same(series->method.source, DC_SOURCE_REPLAY);
        add_errors(&contest->ours, row);
        add_errors(&contest->linux_rule, other);
        dc_append(pool, &contest->rows, &series->key);
    }
    return contests;
}

/* However the events' errors move together, their sum spreads no more than this. */
static struct dc_moments moments_of(const struct errors *sum)
{
    return (struct dc_moments){sum->fewest_runs, sum->mean_abs, sum->stddev};
}

static bool is_better(const struct contest *contest)
{
    const struct errors *ours = &contest->ours, *theirs = &contest->linux_rule;
    /* A replay tries every slot of the same trace, so it has no noise. */
    double margin =
        contest->is_replay ? 0 : dc_difference_margin(moments_of(ours), moments_of(theirs));
    return ours->mean_abs <= MAX_RATIO * theirs->mean_abs &&
           theirs->mean_abs - ours->mean_abs > margin && ours->uncounted <= theirs->uncounted;
}

static void advise(struct dc_summary *summary, struct dc_pool *scratch,
                   const struct contest *contest)
{
    double count = (double)contest->rows.len, ours = contest->ours.mean_abs / count,
           theirs = contest->linux_rule.mean_abs / count;
    enum dc_mux mux = contest->our_key->mux;
    const char *text = dc_format(
        scratch, "the mean error is %s under %s, against %s under Linux's rule (%s): %.0f%% less.",
        dc_share_text(scratch, ours, false), dc_mux_names[mux],
        dc_share_text(scratch, theirs, false), dc_mux_names[contest->linux_key->mux],
        floor(100 * (1 - ours / theirs)));
    dc_each (key, &contest->rows)
        dc_finding_add_row(summary->dataset->pool, &summary->findings, DC_CODE_BETTER_MODE, *key,
                           text,
                           dc_is_packed(mux) ? "Use --mux packed, or give perf stat those groups."
                                             : "Use --mux shuffled.");
}

void dc_advise_better_modes(struct dc_summary *summary)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_map contests = find_contests(pool, summary);
    dc_each (entry, &contests.entries)
        if (is_better(entry->value))
            advise(summary, pool, entry->value);
    dc_pool_free(pool);
}
