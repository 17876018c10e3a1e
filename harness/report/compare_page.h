/* The report of `compare`. */
#pragma once

#include "analysis/compare/compare.h"
#include "table/table.h"

/* Every field: a row for each line and side. */
struct dc_table *compare_table(struct dc_pool *pool, const struct dc_comparison *comparison);

struct dc_page compare_page(struct dc_pool *pool, const struct dc_comparison *comparison);

/* For `run`: puts the unmultiplexed changes first on the page, and all in JSON's "comparison". */
void add_comparison(struct dc_pool *pool, struct dc_page *page,
                    const struct dc_comparison *comparison);
