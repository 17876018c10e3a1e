#include "analysis/metric/findings.h"

#include "analysis/naming.h"
#include "analysis/stats.h"
#include "base/number.h"

enum { MAX_SPREADS = 8 };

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
    return dc_format(
        pool,
        "%s: subtracting %s %s the spread of %s over %zu runs: standard deviation "
        "from %s to %s, range from %s to %s.",
        name, dc_key_label(pool, &result->right->key), after == before ? "did not change" : effect,
        dc_key_label(pool, &result->left->key), runs, dc_count_text(pool, before),
        dc_count_text(pool, after), dc_count_text(pool, range_of(result->before.at, runs)),
        dc_count_text(pool, range_of(result->after.at, runs)));
}

/* Multiplexing adds a spread of its own, so those rows are used only where there are no others. */
static void add_spreads(struct dc_dataset *dataset, const struct dc_formula *formula,
                        const dc_derived_list *results)
{
    struct dc_pool *pool = dataset->pool;
    struct dc_naming naming = {0};
    bool any_whole = false;
    dc_each (result, results) {
        dc_naming_add(&naming, &result->series->key);
        any_whole |= result->series->key.mux == DC_MUX_OFF && result->after.len > 1;
    }
    size_t rows = 0;
    dc_each (result, results) {
        const struct dc_key *key = &result->series->key;
        if (result->after.len < 2 || (any_whole && key->mux != DC_MUX_OFF))
            continue;
        const char *text =
            ++rows <= MAX_SPREADS
                ? spread_text(pool, result, dc_row_name(pool, &naming, key))
                : dc_format(pool, "For the other rows of %s, compare their stddev with that of %s.",
                            formula->name, formula->left);
        dc_finding_cover(
            pool, dc_finding_add(pool, &dataset->findings, DC_CODE_SPREAD_CHANGED, text, NULL),
            key);
    }
}

void dc_note_derived(struct dc_dataset *dataset, const struct dc_formula *formula,
                     const dc_derived_list *results)
{
    struct dc_pool *pool = dataset->pool;
    if (formula->operation == '-')
        add_spreads(dataset, formula, results);
    /* One count for all the rows that have any, or a sweep would get a finding for each row. */
    size_t negative = 0, negative_of = 0, by_zero = 0, by_zero_of = 0;
    dc_each (result, results) {
        negative += result->negative_estimates;
        negative_of += result->negative_estimates ? result->series->readings.len : 0;
        by_zero += result->by_zero;
        by_zero_of += result->by_zero ? result->series->readings.len : 0;
    }
    const char *negative_text =
        dc_format(pool,
                  "negative in %zu of %zu run%s, and kept so. It is a difference of multiplexed "
                  "estimates, whose errors may exceed it.",
                  negative, negative_of, dc_plural(negative_of));
    const char *by_zero_text = dc_format(
        pool, "no value in %zu of %zu run%s, since %s was 0. Such runs are shown as uncounted.",
        by_zero, by_zero_of, dc_plural(by_zero_of), formula->right);
    dc_each (result, results) {
        const struct dc_key *key = &result->series->key;
        const char *left = result->left->method.unit, *right = result->right->method.unit;
        if (result->negative_estimates)
            dc_finding_add_row(pool, &dataset->findings, DC_CODE_NEGATIVE_ESTIMATE, key,
                               negative_text, "Put both events in one {group}, or use --mux off.");
        if (result->by_zero)
            dc_finding_add_row(pool, &dataset->findings, DC_CODE_DIVIDED_BY_ZERO, key, by_zero_text,
                               NULL);
        if (formula->operation == '-' && !dc_same(left, right))
            dc_finding_add_row(pool, &dataset->findings, DC_CODE_UNITS_DIFFER, key,
                               dc_format(pool, "%s is in %s and %s in %s. Neither was converted.",
                                         formula->left, left ? left : "counts", formula->right,
                                         right ? right : "counts"),
                               NULL);
    }
}
