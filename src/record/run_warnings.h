/* What went wrong in a number of runs, told the same way by every command. */
#pragma once

#include "base/finding.h"
#include "record/run.h"

enum dc_run_warning {
    DC_RUN_FAILED, /* an exit status other than 0 */
    DC_RUN_KILLED,
    DC_RUN_TIMED_OUT,
    DC_RUN_STOPPED,
    DC_RUN_LEFT_CHILDREN,
    DC_RUN_PREPARE_LEFT_CHILDREN,
    DC_RUN_LOST_COUNTERS,
    DC_RUN_UNWATCHED,
    DC_RUN_NEVER_ENABLED,
    DC_RUN_IGNORED_COMMANDS,
    DC_RUN_SKEWED,
    DC_RUN_UNATTACHED,
    DC_RUN_WARNINGS
};

/* Starts zeroed. */
struct dc_run_tally {
    uint64_t runs, with[DC_RUN_WARNINGS];
};

/*
 * `counted_ns` is the time for which counters followed the workload's tasks, or DC_NEVER where
 * that is not how it was measured. Gives a bit for each warning that the run has.
 */
unsigned dc_run_tally_add(struct dc_run_tally *tally, const struct dc_run *run,
                          uint64_t counted_ns);
/* Gives the finding, for the caller to name its rows; or NULL if no run has that warning. */
struct dc_finding *dc_run_tally_finding(struct dc_pool *pool, const struct dc_run_tally *tally,
                                        enum dc_run_warning warning, struct dc_findings *findings);
/* Adds them all, about every row. */
void dc_run_tally_findings(struct dc_pool *pool, const struct dc_run_tally *tally,
                           struct dc_findings *findings);

/* The longest time that one of the run's counters was enabled. */
uint64_t dc_run_counted_time(const struct dc_run *run);
