/* How a cell compares and reads, for every renderer alike. */
#pragma once

#include "table/table.h"

/* No value, or a collection of none. */
bool dc_cell_is_empty(const struct dc_cell *cell);
/* Like strcmp; 0 only for the same contents. Numbers in text go by their value: 2 before 10. */
int dc_cell_order(const struct dc_cell *a, const struct dc_cell *b);

/* For people, and not yet escaped: "1,234", "12.3%", "-". */
const char *dc_cell_text(struct dc_pool *pool, const struct dc_cell *cell, enum dc_style style);
/* A count with all its digits, or a time to three of them: "337 ms". The unit may be NULL. */
const char *dc_amount_text(struct dc_pool *pool, long double amount, const char *unit);
bool dc_is_time_unit(const char *unit);
/* For programs: every digit of a whole number, else the shortest text that gives the double. */
char *dc_exact_text(struct dc_pool *pool, long double number);

/* Whether a column holds numbers, which line up on the right. */
bool dc_column_is_numeric(const struct dc_table *table, size_t column);
