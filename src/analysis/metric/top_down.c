#include "analysis/metric/top_down.h"

#include <math.h>

#include "formula/metric.h"

typedef DC_ARRAY(const struct dc_row *) sibling_rows;

enum figure { ESTIMATE, TWIN, OTHER_RUN };

static const struct dc_series *series_for(const struct dc_row *row, enum figure figure)
{
    return figure == OTHER_RUN ? row->error.truth_series : row->series;
}

/* Which sibling is largest in its reading of that index; their number if that can't be told. */
static size_t largest(const sibling_rows *siblings, enum figure figure, size_t reading)
{
    size_t best = siblings->len;
    long double most = -INFINITY;
    for (size_t i = 0; i < siblings->len; i++) {
        const struct dc_series *series = series_for(siblings->at[i], figure);
        if (!series || reading >= series->readings.len)
            return siblings->len;
        long double value =
            figure == TWIN ? dc_series_truth(series, reading) : series->readings.at[reading].value;
        if (isnan(value))
            return siblings->len;
        best = value > most ? i : value == most ? siblings->len : best;
        most = DC_MAX(most, value);
    }
    return best;
}

static size_t commonest(const size_t *counts, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = counts[i] > counts[best] ? i : best;
    return best;
}

/* Against other runs, only a category that is largest in none of them counts as a change. */
static void check(struct dc_summary *summary, struct dc_pool *pool, const sibling_rows *siblings)
{
    size_t count = siblings->len, runs = 0, changed = 0, other_runs = 0;
    size_t *seen = dc_new(pool, size_t, count + 1), *real = dc_new(pool, size_t, count + 1);
    const struct dc_row *first = siblings->at[0];
    const struct dc_series *off = first->error.truth_series;
    for (size_t i = 0; off && i < off->readings.len; i++)
        real[largest(siblings, OTHER_RUN, i)]++;
    for (size_t i = 0; i < count; i++)
        other_runs += real[i];
    for (size_t i = 0; i < first->series->readings.len; i++) {
        size_t estimate = largest(siblings, ESTIMATE, i), truth = largest(siblings, TWIN, i);
        if (estimate == count || (off ? !other_runs : truth == count))
            continue;
        runs++;
        if (off ? real[estimate] > 0 : estimate == truth)
            continue;
        changed++;
        seen[estimate]++;
        real[truth] += !off;
    }
    if (!changed)
        return;
    const char *clause =
        dc_format(pool,
                  "multiplexing (%s) changed which of these is largest in %zu of %zu run%s: it "
                  "shows %s where the truth is %s.",
                  dc_mux_names[first->series->key.mux], changed, runs, dc_plural(runs),
                  siblings->at[commonest(seen, count)]->series->key.event,
                  siblings->at[commonest(real, count)]->series->key.event);
    dc_each (row, siblings)
        dc_finding_add_row(summary->dataset->pool, &summary->findings, DC_CODE_LARGEST_CHANGED,
                           &(*row)->series->key, clause, "Take the diagnosis from --mux off.");
}

void dc_note_largest_changed(struct dc_summary *summary)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_map families = {.type = &dc_key_map};
    dc_each (row, &summary->rows) {
        const struct dc_metric *metric = row->series->method.metric;
        if (!metric || !metric->is_top_down || !row->multiplexed)
            continue;
        struct dc_key *key = dc_new(pool, struct dc_key, 1);
        *key = row->series->key;
        key->event = metric->parent;
        struct dc_map_entry *entry = dc_map_add(pool, &families, key);
        if (!entry->value)
            entry->value = dc_new(pool, sibling_rows, 1);
        dc_append(pool, (sibling_rows *)entry->value, row);
    }
    dc_each (family, &families.entries)
        check(summary, pool, family->value);
    dc_pool_free(pool);
}
