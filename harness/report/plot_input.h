/* What the plot script reads. It has every number and table ready, so the script works none out. */
#pragma once

#include "analysis/summary/summary.h"
#include "table/table.h"

/* A table with a row for each source: the files that are drawn as one. */
struct dc_table *plot_sources_new(struct dc_pool *pool);
/* The table borrows from the summary's dataset. */
void plot_sources_add(struct dc_table *sources, const char *label,
                      const struct dc_summary *summary);
