#include "analysis/metric/findings.h"

#include <math.h>

#include "analysis/naming.h"
#include "analysis/stats.h"
#include "base/number.h"

enum { MAX_SPREADS = 8 };
/* Counters don't start together, so a share may be off by what rounds away, in percent. */
#define SHARE_SLACK 0.05

static long double range_of(const long double *values, size_t count)
{
    long double least = values[0], most = values[0];
    for (size_t i = 1; i < count; i++) {
        least = DC_MIN(least, values[i]);
        most = DC_MAX(most, values[i]);
    }
    return most - least;
}

static const char *spread_text(struct dc_pool *pool, const struct dc_derived *result,
                               const char *name)
{
    size_t runs = result->after.len;
    double before = dc_moments_of(result->before.at, runs).stddev;
    double after = dc_moments_of(result->after.at, runs).stddev;
    const char *effect = after < before ? "narrowed" : "widened";
    return dc_format(pool,
                     "%s: subtracting %s %s the spread of %s over %zu runs: standard deviation "
                     "from %s to %s, range from %s to %s.",
                     name, dc_key_label(pool, &result->inputs.at[1]->key),
                     after == before ? "did not change" : effect,
                     dc_key_label(pool, &result->inputs.at[0]->key), runs,
                     dc_count_text(pool, before), dc_count_text(pool, after),
                     dc_count_text(pool, range_of(result->before.at, runs)),
                     dc_count_text(pool, range_of(result->after.at, runs)));
}

/* Multiplexing adds a spread of its own, so those rows are used only where there are no others. */
static void add_spreads(struct dc_dataset *dataset, const struct dc_formula *formula,
                        const dc_derived_list *results)
{
    struct dc_pool *pool = dataset->pool;
    struct dc_naming naming = {0};
    bool any_whole = false;
    dc_each (each, results) {
        const struct dc_derived *result = *each;
        dc_naming_add(&naming, &result->series->key);
        any_whole |= result->series->key.mux == DC_MUX_OFF && result->after.len > 1;
    }
    size_t rows = 0;
    dc_each (each, results) {
        const struct dc_derived *result = *each;
        const struct dc_key *key = &result->series->key;
        if (result->after.len < 2 || (any_whole && key->mux != DC_MUX_OFF))
            continue;
        const char *text =
            ++rows <= MAX_SPREADS
                ? spread_text(pool, result, dc_row_name(pool, &naming, key))
                : dc_format(pool, "For the other rows of %s, compare their stddev with that of %s.",
                            formula->name, formula->operands.at->text);
        dc_finding_cover(
            pool, dc_finding_add(pool, &dataset->findings, DC_CODE_SPREAD_CHANGED, text, NULL),
            key);
    }
}

/* One count for all the rows that have any, or a sweep would get a finding for each row. */
static void add_counted(struct dc_dataset *dataset, const dc_derived_list *results, size_t offset,
                        enum dc_code code, const char *format, const char *remedy)
{
    size_t runs = 0, of = 0;
    dc_each (result, results) {
        size_t count = *(const size_t *)((const char *)*result + offset);
        runs += count;
        of += count ? (*result)->series->readings.len : 0;
    }
    const char *text = dc_format(dataset->pool, format, runs, of, dc_plural(of));
    dc_each (result, results)
        if (*(const size_t *)((const char *)*result + offset))
            dc_finding_add_row(dataset->pool, &dataset->findings, code, &(*result)->series->key,
                               text, remedy);
}

/* Why no workload could give the value, or NULL. Over a time, a share may be of several CPUs. */
static const char *impossibility(const struct dc_formula *formula, long double value)
{
    const struct dc_metric *metric = formula->metric;
    bool is_share = dc_metric_is_share(metric), has_time = false;
    dc_each (operand, &formula->operands)
        has_time |= dc_is_time_name(operand->event);
    if (value < -SHARE_SLACK && (is_share || !dc_same(metric->from, DC_FROM_FILE)))
        return "below 0";
    if (is_share && (metric->is_top_down || !has_time) && value > 100 + SHARE_SLACK)
        return "above 100%";
    return metric->most && value > metric->most ? "more than any processor can do" : NULL;
}

static void check_values(struct dc_dataset *dataset, const struct dc_formula *formula,
                         const struct dc_derived *result)
{
    const struct dc_series *series = result->series;
    const char *why = NULL;
    for (size_t i = 0; !why && i < series->readings.len; i++)
        why = impossibility(formula, series->readings.at[i].value);
    if (why)
        dc_finding_add_row(
            dataset->pool, &dataset->findings, DC_CODE_IMPLAUSIBLE, &series->key,
            dc_format(dataset->pool, "%s in at least one run, which is impossible. It is kept so.",
                      why),
            series->key.mux != DC_MUX_OFF
                ? "Its events may have seen different parts of the run. Compare with --mux off."
            : result->is_combined
                ? "Its events come from runs that may have differed."
                : "The formula or a counter is wrong for this processor or workload.");
}

static void check_units(struct dc_dataset *dataset, const struct dc_formula *formula,
                        const struct dc_derived *result)
{
    struct dc_pool *pool = dataset->pool;
    const struct dc_key *key = &result->series->key;
    if (result->clash.name)
        dc_finding_add_row(
            pool, &dataset->findings, DC_CODE_UNITS_DIFFER, key,
            dc_format(pool, "one operand is in %s and another in %s. Neither was converted.",
                      result->clash.name, result->clash.value),
            NULL);
    if (!formula->metric)
        return;
    dc_each (input, &result->inputs) {
        const struct dc_method *method = &(*input)->method;
        if (method->unit && method->scale == 1 && !dc_unit_ns(method->unit))
            dc_finding_add_row(
                pool, &dataset->findings, DC_CODE_UNITS_DIFFER, key,
                dc_format(pool, "perf's formulas take raw counts, but %s is known only in %s.",
                          (*input)->key.event, method->unit),
                "Measure with 'detcount run -M'.");
    }
    if (!formula->metric->scale)
        dc_finding_add_row(pool, &dataset->findings, DC_CODE_SCALE_UNKNOWN, key,
                           "the value is the formula's own. A perf before 6.2 does not list the "
                           "factor and unit with which it prints some metrics.",
                           NULL);
}

void dc_note_derived(struct dc_dataset *dataset, const struct dc_formula *formula,
                     const dc_derived_list *results)
{
    if (dc_formula_is_difference(formula) && !formula->metric)
        add_spreads(dataset, formula, results);
    add_counted(dataset, results, offsetof(struct dc_derived, negative_estimates),
                DC_CODE_NEGATIVE_ESTIMATE,
                "negative in %zu of %zu run%s, and kept so. It is a difference of multiplexed "
                "estimates, whose errors may exceed it.",
                "Put its events in one {group}, or use --mux off.");
    add_counted(dataset, results, offsetof(struct dc_derived, by_zero), DC_CODE_DIVIDED_BY_ZERO,
                "no value in %zu of %zu run%s, in which the formula divided by 0. Such runs are "
                "shown as uncounted.",
                NULL);
    dc_each (result, results) {
        if ((*result)->is_combined)
            dc_finding_add_row(dataset->pool, &dataset->findings, DC_CODE_RUNS_COMBINED,
                               &(*result)->series->key,
                               "its events were not counted in one pass, so each value combines "
                               "the runs of one round. That holds only as far as runs repeat.",
                               "See whether its events' own rows vary.");
        check_units(dataset, formula, *result);
        if (formula->metric)
            check_values(dataset, formula, *result);
    }
}
