/* Tables whose first columns are the fields that identify a row of a summary. */
#pragma once

#include "record/dataset.h"
#include "report/cells.h"

/* `columns` follow those of the key. */
struct dc_table *keyed_table_new(struct dc_pool *pool, const struct dc_column *columns,
                                 size_t count);
/* Before any row: appends a column for each field with that role, unless one has its name. */
void keyed_table_add_fields(struct dc_table *table, unsigned role);
/* The row borrows from the key. NULL leaves its cells empty. */
void keyed_table_add_row(struct dc_table *table, const struct dc_key *key);

/* Sets cells of the last row. */
void keyed_table_set_fields(struct dc_table *table, unsigned role, const void *row);
