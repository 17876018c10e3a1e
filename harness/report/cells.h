/* Shorthand for filling in the last row of a table, and for putting tables on a page. */
#pragma once

#include <math.h>

#include "table/table.h"

static inline void set_text(struct dc_table *table, const char *column, const char *text)
{
    dc_table_set(table, column, dc_text_cell(text));
}

static inline void set_number(struct dc_table *table, const char *column, long double number)
{
    dc_table_set(table, column, dc_number_cell(number));
}

static inline void set_table(struct dc_table *table, const char *column,
                             const struct dc_table *inner)
{
    dc_table_set(table, column, (struct dc_cell){.kind = DC_CELL_TABLE, .table = inner});
}

/* For where 0 stands for none. */
static inline struct dc_cell positive_cell(long double number)
{
    return dc_number_cell(number > 0 ? number : NAN);
}

/* Adds a top-level field to the page's JSON. */
static inline void add_extra(struct dc_pool *pool, struct dc_page *page, const char *name,
                             struct dc_cell cell)
{
    const struct dc_table *old = page->extra;
    size_t count = old ? old->columns.len : 0;
    page->extra = dc_table_new(pool, old ? old->columns.at : NULL, count);
    dc_append(pool, &page->extra->columns, {.name = name});
    struct dc_cell *cells = dc_table_add_row(page->extra);
    for (size_t i = 0; i < count; i++)
        cells[i] = old->rows.at[0][i];
    cells[count] = cell;
}

static inline void add_section(struct dc_page *page, struct dc_table *table, const char *title)
{
    table->title = title;
    dc_append(table->pool, &page->sections, table);
}
