/* Whether a run ended well, and if not, what to tell the user. */
#pragma once

#include "plan/experiment.h"
#include "record/run.h"

/* Long enough for whoever stopped a workload on purpose to continue it. */
#define DC_MAX_STOPPED_TIME (5 * DC_SECOND)

/* Fails, saying what happened, unless the run succeeded or the workload ignores failure. */
int dc_check_outcome(const struct dc_workload *workload, const struct dc_run_outcome *outcome,
                     struct dc_error *error);
/* The same for a shell command, which must succeed. `what` is "the --prepare command", say. */
int dc_check_shell(const char *what, const struct dc_workload *shell,
                   const struct dc_run_outcome *outcome, struct dc_error *error);
