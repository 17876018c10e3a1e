#include "analysis/compare/change.h"

#include <math.h>

#include "analysis/compare/pairs.h"
#include "analysis/drift.h"
#include "base/number.h"

const char *const dc_change_names[] = {
    "identical", "higher", "lower", "no-detectable-difference", "unknown", "not-comparable", NULL};

/* As for the verdict: two equal runs may be chance. */
enum { RUNS_FOR_EXACT = 3 };
/* Counts that vary a little may differ by the same amount in a few rounds. */
enum { ROUNDS_FOR_CONSTANT = 6 };

static struct dc_change no_change(enum dc_change_kind finding, const char *why)
{
    return (struct dc_change){.kind = finding,
                              .why = why,
                              .difference = NAN,
                              .margin = NAN,
                              .share = NAN,
                              .low = NAN,
                              .high = NAN};
}

static struct dc_change bare_change(struct dc_moments from, struct dc_moments to, const char *why)
{
    struct dc_change change = no_change(DC_CHANGE_UNKNOWN, why);
    change.from = from;
    change.to = to;
    change.difference = to.mean - from.mean;
    if (from.mean != 0)
        change.share = (double)(change.difference / fabsl(from.mean));
    return change;
}

static enum dc_change_kind kind_of(const struct dc_change *change)
{
    if (fabsl(change->difference) > change->margin)
        return change->difference > 0 ? DC_CHANGE_HIGHER : DC_CHANGE_LOWER;
    return change->exact ? DC_CHANGE_IDENTICAL : DC_CHANGE_UNDETECTABLE;
}

struct dc_change dc_change_between(struct dc_moments from, struct dc_moments to)
{
    size_t fewest = DC_MIN(from.n, to.n);
    if (fewest < 2)
        return bare_change(from, to, "one run shows no spread");
    bool still = from.stddev == 0 && to.stddev == 0;
    if (still && fewest < RUNS_FOR_EXACT)
        return bare_change(from, to, "two equal runs show no spread");
    struct dc_change change = bare_change(from, to, NULL);
    change.exact = still;
    change.margin = dc_difference_margin(from, to);
    change.kind = kind_of(&change);
    dc_share_interval(from, to, change.margin, &change.low, &change.high);
    return change;
}

static struct dc_change change_in_pairs(const struct dc_paired_values *pairs)
{
    size_t n = pairs->from.len;
    struct dc_moments from = dc_moments_of(pairs->from.at, n), to = dc_moments_of(pairs->to.at, n);
    struct dc_change change = bare_change(from, to, NULL);
    change.margin = dc_paired_interval(pairs->from.at, pairs->to.at, n, &change.low, &change.high);
    change.kind = kind_of(&change);
    bool still = from.stddev == 0 && to.stddev == 0;
    bool may_be_chance = change.margin == 0 && n < ROUNDS_FOR_CONSTANT;
    return still || may_be_chance ? dc_change_between(from, to) : change;
}

static bool drifts(const struct dc_row *row)
{
    return row->verdict == DC_VERDICT_VARIABLE && dc_may_drift(row->series);
}

long double dc_unit_factor(const char *from, const char *to)
{
    if (dc_same(from, to))
        return 1;
    return dc_unit_ns(from) && dc_unit_ns(to) ? (long double)dc_unit_ns(from) / dc_unit_ns(to)
                                              : NAN;
}

const char *dc_row_flaw(const struct dc_row *row)
{
    switch (row->status) {
    case DC_STATUS_NOT_SUPPORTED:
        return "not supported";
    case DC_STATUS_NOT_PERMITTED:
        return "not permitted";
    case DC_STATUS_PARTIAL:
        return "only a partial sum";
    case DC_STATUS_NOT_COUNTED:
    case DC_STATUS_OK:
        break;
    }
    return row->runs ? NULL : "not counted in any run";
}

const char *dc_why_invalid(struct dc_pool *pool, const struct dc_row *from, const char *from_name,
                           const struct dc_row *to, bool of_error)
{
    const struct dc_row *rows[] = {to, from};
    for (size_t i = 0; i < DC_LENGTH(rows); i++) {
        const struct dc_row *row = rows[i];
        if (row && (row->invalid || (of_error && row->invalid_truth)))
            return dc_format(pool, "invalid %s%s%s (%s)", row->invalid ? "counts" : "truth",
                             i ? " in the " : "", i ? from_name : "",
                             (row->invalid ? row->invalid : row->invalid_truth)->code);
    }
    return NULL;
}

struct dc_change dc_change_of_count(struct dc_pool *pool, const struct dc_row *from,
                                    const struct dc_row *to)
{
    if (dc_row_flaw(to))
        return no_change(DC_CHANGE_NOT_COMPARABLE, dc_row_flaw(to));
    if (dc_row_flaw(from))
        return no_change(DC_CHANGE_NOT_COMPARABLE,
                         dc_format(pool, "the reference is %s", dc_row_flaw(from)));
    const char *from_unit = from->series->method.unit, *to_unit = to->series->method.unit;
    long double factor = dc_unit_factor(to_unit, from_unit);
    if (isnan(factor))
        return no_change(DC_CHANGE_NOT_COMPARABLE,
                         dc_format(pool, "the units differ, %s and %s",
                                   from_unit ? from_unit : "none", to_unit ? to_unit : "none"));
    struct dc_moments a = {from->runs, from->mean, from->stddev};
    struct dc_moments b = {to->runs, to->mean * factor, (double)(to->stddev * factor)};
    if (from->series->method.is_summary || to->series->method.is_summary)
        return bare_change(a, b, "perf stat -r hides its runs");

    struct dc_pool *scratch = dc_pool_new();
    struct dc_paired_values pairs = dc_pair_by_round(scratch, from, to);
    struct dc_change change;
    if (pairs.from.len >= 2 && factor == 1) {
        change = change_in_pairs(&pairs);
        change.pairs = pairs.from.len;
    } else if (drifts(from) || drifts(to)) {
        change = dc_change_between(dc_with_drift(a), dc_with_drift(b));
        change.drifts = !change.why;
    } else {
        change = dc_change_between(a, b);
    }
    dc_pool_free(scratch);
    return change;
}

struct dc_change dc_change_of_error(const struct dc_row *from, const struct dc_row *to)
{
    const struct dc_scaling_error *a = &from->error, *b = &to->error;
    if (!a->runs || !b->runs)
        return no_change(DC_CHANGE_NOT_COMPARABLE, "a side has no error");
    if (a->truth != b->truth)
        return no_change(DC_CHANGE_NOT_COMPARABLE, "the kinds of truth differ");
    struct dc_moments before = {a->runs, a->mean_abs, a->abs_stddev};
    struct dc_moments after = {b->runs, b->mean_abs, b->abs_stddev};
    if (from->series->method.is_summary || to->series->method.is_summary)
        return bare_change(before, after, "perf stat -r hides its runs");
    return dc_change_between(before, after);
}
