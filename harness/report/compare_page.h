/* The report of `compare`. */
#pragma once

#include "analysis/compare/compare.h"
#include "table/table.h"

/* Every field: a row for each line and side. */
struct dc_table *compare_table(struct dc_pool *pool, const struct dc_comparison *comparison);

struct dc_page compare_page(struct dc_pool *pool, const struct dc_comparison *comparison);
/* Its table of mean counts, or of mean estimates. */
struct dc_table *mean_changes(struct dc_pool *pool, const struct dc_comparison *comparison,
                              bool multiplexed);
