/* Sorting rows, and grouping them by sorting. */
#include <stdlib.h>

#include "table/cell.h"
#include "table/shape.h"

struct ordering {
    const struct dc_table *table;
    dc_indexes columns;
    DC_ARRAY(bool) descending; /* follows `columns`, and may stop short */
};

static int row_order(const struct ordering *ordering, size_t first, size_t second)
{
    for (size_t i = 0; i < ordering->columns.len; i++) {
        const struct dc_cell *a = &ordering->table->rows.at[first][ordering->columns.at[i]];
        const struct dc_cell *b = &ordering->table->rows.at[second][ordering->columns.at[i]];
        if (dc_cell_is_empty(a) != dc_cell_is_empty(b))
            return dc_cell_is_empty(a) ? 1 : -1;
        bool descending = i < ordering->descending.len && ordering->descending.at[i];
        int order = descending ? dc_cell_order(b, a) : dc_cell_order(a, b);
        if (order)
            return order;
    }
    return 0;
}

static int stable_order(const void *a, const void *b, void *ordering)
{
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    int order = row_order(ordering, first, second);
    return order ? order : (first > second) - (first < second);
}

static size_t *sorted_rows(struct ordering *ordering)
{
    size_t count = ordering->table->rows.len;
    size_t *rows = dc_new(ordering->table->pool, size_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = i;
    qsort_r(rows, count, sizeof(*rows), stable_order, ordering);
    return rows;
}

static int parse_keys(struct ordering *ordering, const dc_strings *keys, struct dc_error *error)
{
    dc_each (key, keys) {
        bool descending = **key == '-';
        if (dc_table_resolve(ordering->table, *key + descending, &ordering->columns, error))
            return -1;
        while (ordering->descending.len < ordering->columns.len)
            dc_append(ordering->table->pool, &ordering->descending, descending);
    }
    return 0;
}

/* The view's rows with all the columns that they had at first. */
static struct dc_table *widen(const struct dc_table *view)
{
    struct dc_table *wide = dc_new(view->pool, struct dc_table, 1);
    *wide = *view;
    if (!view->source || view->source_rows.len != view->rows.len)
        return wide;
    const struct dc_table *source = widen(view->source);
    wide = dc_table_new(view->pool, source->columns.at, source->columns.len);
    dc_each (row, &view->source_rows)
        dc_append(view->pool, &wide->rows, source->rows.at[*row]);
    return wide;
}

struct dc_table *dc_table_sort(const struct dc_table *table, const dc_strings *keys,
                               struct dc_error *error)
{
    struct ordering ordering = {.table = dc_table_spread(widen(table))};
    if (parse_keys(&ordering, keys, error))
        return NULL;
    const size_t *rows = sorted_rows(&ordering);
    struct dc_table *sorted = dc_table_new(table->pool, table->columns.at, table->columns.len);
    sorted->title = table->title;
    for (size_t i = 0; i < table->rows.len; i++)
        dc_append(table->pool, &sorted->rows, table->rows.at[rows[i]]);
    return sorted;
}

struct dc_groups dc_table_group(const struct dc_table *table, const dc_indexes *columns)
{
    struct ordering ordering = {.table = table, .columns = *columns};
    const size_t *rows = sorted_rows(&ordering);
    size_t *first_alike = dc_new(table->pool, size_t, table->rows.len);
    for (size_t i = 0; i < table->rows.len; i++) {
        bool goes_on = i && row_order(&ordering, rows[i - 1], rows[i]) == 0;
        first_alike[rows[i]] = goes_on ? first_alike[rows[i - 1]] : rows[i];
    }
    struct dc_groups groups = {.of_row = dc_new(table->pool, size_t, table->rows.len)};
    for (size_t i = 0; i < table->rows.len; i++) {
        groups.of_row[i] = first_alike[i] == i ? groups.firsts.len : groups.of_row[first_alike[i]];
        if (first_alike[i] == i)
            dc_append(table->pool, &groups.firsts, i);
    }
    return groups;
}
