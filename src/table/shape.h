/* What a user can ask of a table: some columns, another order, a pivot. */
#pragma once

#include "table/table.h"

/*
 * A view in which each column of pairs is followed by a column for each of its names:
 * `parameters` by `parameters.size`, which is titled "size".
 */
struct dc_table *dc_table_spread(const struct dc_table *table);

/*
 * Adds the columns that a user means by `name`, unless they are there already. That is a column's
 * name, its last part ("size", "bias"), or its first ("error", for all of those).
 */
int dc_table_resolve(const struct dc_table *table, const char *name, dc_indexes *columns,
                     struct dc_error *error);

/* A view of the named columns. */
struct dc_table *dc_table_select(const struct dc_table *table, const dc_strings *names,
                                 struct dc_error *error);

/*
 * A copy sorted by the named columns, where "-mean" descends. Ties keep their order, and missing
 * values come last either way. A view may be sorted by the columns of its source.
 */
struct dc_table *dc_table_sort(const struct dc_table *table, const dc_strings *keys,
                               struct dc_error *error);

/* Gives each row the number of its group of rows that agree in `columns`, counted as they appear.
 */
struct dc_groups {
    size_t *of_row;
    dc_indexes firsts; /* the first row of each */
};
struct dc_groups dc_table_group(const struct dc_table *table, const dc_indexes *columns);

/*
 * Puts the key columns `across` along the top, with the `values` in the cells (none: the mean).
 * The other keys that vary stay down the side, so each row fills a cell of its own. What the
 * result no longer shows is told in its title and in `findings`. The table must be spread.
 */
struct dc_table *dc_table_pivot(const struct dc_table *table, const dc_strings *across,
                                const dc_strings *values, struct dc_findings *findings,
                                struct dc_error *error);
