/* A finding for everything in a summary that might surprise or mislead. */
#pragma once

#include "analysis/summary/summary.h"

/* Gathers the dataset's findings, adds those of each row, and marks the rows that are invalid. */
void dc_summary_add_findings(struct dc_summary *summary);

/* Why a row can't be counted, or only in part, if it says so. This is known before any run. */
void dc_add_status_finding(struct dc_pool *pool, struct dc_findings *findings,
                           const struct dc_series *series);

/* An observation looks at one row. Rows that get the same words share one finding. */
struct dc_observer {
    struct dc_pool *scratch;
    struct dc_summary *summary;
    const struct dc_row *row;
};
typedef void dc_observation(const struct dc_observer *observer, const struct dc_row *row);
void dc_observe(const struct dc_observer *observer, enum dc_code code, const char *clause,
                const char *remedy);

/* What a rotation did to a count, and what to do instead: see advice.c. */
dc_observation dc_observe_turns, dc_observe_order, dc_observe_run_intervals;
/* Says where packed or shuffled had less error than Linux's rule, beyond the noise. */
void dc_advise_better_modes(struct dc_summary *summary);
