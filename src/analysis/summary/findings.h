/* A note, with its remedy, for everything in a summary that might surprise or mislead. */
#pragma once

#include "analysis/summary/summary.h"

void dc_write_notes(struct dc_summary *summary);

/* A note about one row, or NULL. Rows that get the same words share one note. */
typedef const char *dc_observation(struct dc_pool *pool, const struct dc_row *row);

/* What a rotation did to a count, and what to do instead: see advice.c. */
dc_observation dc_advise_on_turns, dc_advise_on_order, dc_advise_on_run_intervals;
