/* Tables whose first columns are the fields that identify a row of a summary. */
#pragma once

#include "record/dataset.h"
#include "table/table.h"

/* `columns` follow those of the key. */
struct dc_table *keyed_table_new(struct dc_pool *pool, const struct dc_column *columns,
                                 size_t count);
/* Before any row: appends a column for each field with that role, unless one has its name. */
void keyed_table_add_fields(struct dc_table *table, unsigned role);
/* The row borrows from the key. NULL leaves its cells empty. */
void keyed_table_add_row(struct dc_table *table, const struct dc_key *key);

/* These set cells of the last row. */
void keyed_table_set_fields(struct dc_table *table, unsigned role, const void *row);

static inline void set_text(struct dc_table *table, const char *column, const char *text)
{
    dc_table_set(table, column, dc_text_cell(text));
}

static inline void set_number(struct dc_table *table, const char *column, long double number)
{
    dc_table_set(table, column, dc_number_cell(number));
}
