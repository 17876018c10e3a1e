#include "analysis/metric/findings.h"

#include "analysis/naming.h"
#include "analysis/stats.h"
#include "base/number.h"

enum { MAX_SPREAD_NOTES = 8, MAX_NAMES = 4 };

static long double range_of(const long double *values, size_t count)
{
    long double least = values[0], most = values[0];
    for (size_t i = 1; i < count; i++) {
        least = DC_MIN(least, values[i]);
        most = DC_MAX(most, values[i]);
    }
    return most - least;
}

static const char *spread_note(struct dc_pool *pool, const struct dc_derived *result,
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

/* Multiplexing adds a spread of its own, so those rows speak only where there are no others. */
static void note_spreads(struct dc_dataset *dataset, const struct dc_formula *formula,
                         const dc_derived_list *results, const struct dc_naming *naming)
{
    struct dc_pool *pool = dataset->pool;
    bool any_whole = false;
    dc_each (result, results)
        any_whole |= result->series->key.mux == DC_MUX_OFF && result->after.len > 1;
    size_t rows = 0;
    dc_each (result, results) {
        const struct dc_key *key = &result->series->key;
        if (result->after.len < 2 || (any_whole && key->mux != DC_MUX_OFF))
            continue;
        if (++rows <= MAX_SPREAD_NOTES)
            dc_add_once(pool, &dataset->notes, "%s",
                        spread_note(pool, result, dc_row_name(pool, naming, key)));
    }
    if (rows > MAX_SPREAD_NOTES)
        dc_add_once(pool, &dataset->notes,
                    "For the other rows of %s, compare their stddev with that of %s.",
                    formula->name, formula->left);
}

static void note_rows(struct dc_dataset *dataset, const dc_strings *rows, const char *text)
{
    if (rows->len)
        dc_add_once(dataset->pool, &dataset->notes, "%s: %s",
                    dc_join_prose(dataset->pool, rows, MAX_NAMES), text);
}

void dc_note_derived(struct dc_dataset *dataset, const struct dc_formula *formula,
                     const dc_derived_list *results)
{
    struct dc_pool *pool = dataset->pool;
    struct dc_naming naming = {0};
    dc_each (result, results)
        dc_naming_add(&naming, &result->series->key);
    if (formula->operation == '-')
        note_spreads(dataset, formula, results, &naming);

    dc_strings negative = {0}, by_zero = {0};
    dc_each (result, results) {
        const char *name = dc_row_name(pool, &naming, &result->series->key);
        size_t runs = result->series->readings.len;
        if (result->negative_estimates)
            dc_append(pool, &negative,
                      dc_format(pool, "%s in %zu of %zu run%s", name, result->negative_estimates,
                                runs, dc_plural(runs)));
        if (result->by_zero)
            dc_append(pool, &by_zero,
                      dc_format(pool, "%s in %zu of %zu run%s", name, result->by_zero, runs,
                                dc_plural(runs)));
        const char *left = result->left->method.unit, *right = result->right->method.unit;
        if (formula->operation == '-' && !dc_same(left, right))
            dc_add_once(pool, &dataset->notes,
                        "%s subtracts different units: %s is in %s and %s in %s. Neither was "
                        "converted.",
                        formula->name, formula->left, left ? left : "counts", formula->right,
                        right ? right : "counts");
    }
    note_rows(dataset, &negative,
              "negative, and kept so. It is a difference of multiplexed estimates, whose errors "
              "may exceed it. Put both events in one {group}, or use --mux off.");
    note_rows(dataset, &by_zero,
              dc_format(pool, "no value, since %s was 0. Such runs are shown as uncounted.",
                        formula->right));
}
