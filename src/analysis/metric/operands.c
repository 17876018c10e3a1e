#include "analysis/metric/operands.h"

#include <string.h>

#include "base/number.h"

bool dc_is_derived(const struct dc_series *series)
{
    return dc_same(series->method.source, DC_SOURCE_DERIVED);
}

dc_series_list dc_series_called(struct dc_event_index *index, const struct dc_formula *formula,
                                const char *event)
{
    struct dc_pool *pool = index->pool;
    struct dc_map *lists = &index->lists[formula->metric != NULL];
    for (size_t *count = &index->counts[formula->metric != NULL];
         *count < index->dataset->series.len; ++*count) {
        struct dc_series *series = index->dataset->series.at[*count];
        struct dc_map_entry *entry =
            dc_map_add(pool, lists, dc_operand_key(pool, formula, series->key.event));
        if (!entry->value)
            entry->value = dc_new(pool, dc_series_list, 1);
        dc_append(pool, (dc_series_list *)entry->value, series);
    }
    const dc_series_list *list = dc_map_get(lists, dc_operand_key(pool, formula, event));
    return list ? *list : (dc_series_list){0};
}

static dc_series_list find(struct dc_event_index *index, struct dc_pool *pool,
                           const struct dc_formula *formula, const struct dc_operand *operand)
{
    dc_series_list candidates = dc_series_called(index, formula, operand->event), found = {0};
    bool names_formula = false;
    dc_each (series, &candidates)
        names_formula |= dc_is_derived(*series) && dc_same((*series)->key.event, operand->event);
    /* A formula's name is no alias of anything, and a metric's other metrics are compiled in. */
    names_formula &= !formula->metric;
    dc_each (series, &candidates)
        if ((!operand->is_narrowed || (*series)->key.privilege == operand->privilege) &&
            (names_formula ? dc_same((*series)->key.event, operand->event)
                           : !dc_is_derived(*series)))
            dc_append(pool, &found, *series);
    return found;
}

static int refuse(const struct dc_dataset *dataset, struct dc_pool *pool,
                  const struct dc_operand *operand, struct dc_error *error)
{
    struct dc_nearest nearest = {.word = operand->event};
    dc_each (series, &dataset->series)
        dc_nearest_offer(&nearest, (*series)->key.event);
    dc_fail(error, DC_USAGE, "no event is called '%.300s'%s", operand->text,
            operand->column ? dc_format(pool, " (column %zu)", operand->column) : "");
    if (dc_same(nearest.best, operand->event))
        return dc_remedy(error, "It was not measured at that privilege. Add %.300s to --events.",
                         operand->text);
    if (!operand->column)
        return dc_remedy(error, "Measure with -M, which counts the events that a metric needs.");
    if (nearest.best && !dc_operand_hint(operand))
        return dc_remedy(error, "Did you mean '%.300s'?", nearest.best);
    return dc_remedy(error, "Name it as the report does, or add it to --events.%s",
                     dc_operand_hint(operand) ? dc_operand_hint(operand) : "");
}

int dc_find_operands(struct dc_event_index *index, struct dc_pool *pool,
                     const struct dc_formula *formula, dc_series_list *lists,
                     struct dc_error *error)
{
    bool knows_time = index->dataset->run_index && formula->operands.len > 1;
    dc_each (operand, &formula->operands) {
        *lists = find(index, pool, formula, operand);
        if (!lists++->len && !(knows_time && dc_same(operand->event, "duration_time")))
            return refuse(index->dataset, pool, operand, error);
    }
    return 0;
}

long double dc_operand_factor(const struct dc_formula *formula, const struct dc_operand *operand,
                              const struct dc_series *series)
{
    if (!formula->metric)
        return 1;
    long double ns = series ? dc_unit_ns(series->method.unit) : 0;
    if (dc_is_time_name(operand->event))
        return (ns ? ns : 1) / DC_SECOND;
    if (!series)
        return 1;
    return ns ? ns : 1 / (long double)series->method.scale;
}
