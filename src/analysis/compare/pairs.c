#include "analysis/compare/pairs.h"

#include <math.h>
#include <stdlib.h>

#include "record/run_index.h"

struct round_value {
    uint64_t round;
    long double value;
};
typedef DC_ARRAY(struct round_value) round_values;

static int by_round(const void *a, const void *b)
{
    const struct round_value *x = a, *y = b;
    return (x->round > y->round) - (x->round < y->round);
}

static round_values values_of(struct dc_pool *pool, const struct dc_row *row)
{
    round_values values = {0};
    dc_each (reading, &row->series->readings) {
        uint64_t round = dc_round_of(row->run_index, reading->run);
        if (round && !isnan(reading->value))
            dc_append(pool, &values, {round, reading->value});
    }
    if (values.len)
        qsort(values.at, values.len, sizeof(*values.at), by_round);
    return values;
}

struct dc_paired_values dc_pair_by_round(struct dc_pool *pool, const struct dc_row *from,
                                         const struct dc_row *to)
{
    struct dc_paired_values pairs = {0};
    /* Each --setup has rounds of its own. */
    if (!from->run_index || from->run_index != to->run_index ||
        !dc_same(from->series->method.setup, to->series->method.setup))
        return pairs;
    round_values ours = values_of(pool, from), theirs = values_of(pool, to);
    for (size_t i = 0, j = 0; i < ours.len && j < theirs.len;) {
        int order = by_round(&ours.at[i], &theirs.at[j]);
        if (order == 0) {
            dc_append(pool, &pairs.from, ours.at[i].value);
            dc_append(pool, &pairs.to, theirs.at[j].value);
        }
        i += order <= 0;
        j += order >= 0;
    }
    return pairs.from.len * 2 > DC_MIN(from->runs, to->runs) ? pairs : (struct dc_paired_values){0};
}
