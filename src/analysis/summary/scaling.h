/* How wrong the multiplexed counts are. */
#pragma once

#include "analysis/summary/summary.h"

/* Finds each row's truth, and fills in its error and any overcount against a stepped count. */
void dc_judge_scaling(struct dc_summary *summary);

/* Against a separate truth, an error that the workload's own variation would give anyway. */
bool dc_error_undetectable(const struct dc_scaling_error *error);
