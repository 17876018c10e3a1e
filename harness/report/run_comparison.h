/* What `run` adds to its report when it compares several commands. */
#pragma once

#include "analysis/compare/compare.h"
#include "table/table.h"

/* Puts the changes first on the page, and all of them in JSON's "comparison". */
void add_comparison(struct dc_pool *pool, struct dc_page *page,
                    const struct dc_comparison *comparison);
