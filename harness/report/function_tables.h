/* Counts by function: cells with all of them, for scripts, and tables of the first, for people. */
#pragma once

#include "analysis/profile/functions.h"
#include "analysis/summary/summary.h"
#include "table/table.h"

/* A cell is empty, and a table NULL, where there is nothing of the kind. Rows may be NULL. */

struct dc_cell functions_cell(struct dc_pool *pool, const struct dc_row *row);
struct dc_table *top_functions(struct dc_pool *pool, const struct dc_row *row);

struct dc_cell varying_functions_cell(struct dc_pool *pool,
                                      const struct dc_function_profile *profile);
struct dc_table *varying_functions(struct dc_pool *pool, const struct dc_function_profile *profile);

struct dc_cell changed_functions_cell(struct dc_pool *pool, const struct dc_row *from,
                                      const struct dc_row *to);
/* The labels head the columns of the two sides. */
struct dc_table *changed_functions(struct dc_pool *pool, const struct dc_row *from,
                                   const char *from_label, const struct dc_row *to,
                                   const char *to_label);
