/* What the plot script reads. It has every number and table ready, so the script works none out. */
#pragma once

#include "analysis/summary/summary.h"
#include "table/table.h"

/* The rows to draw. An empty list of patterns or modes means all. */
struct plot_filter {
    dc_strings events;
    dc_strings modes;
};

/* A table with a row for each source: the files that are drawn as one. */
struct dc_table *plot_sources_new(struct dc_pool *pool);
/* The table borrows from the summary's dataset. Gives the number of rows that the filter kept. */
size_t plot_sources_add(struct dc_table *sources, const char *label,
                        const struct dc_summary *summary, const struct plot_filter *filter);
