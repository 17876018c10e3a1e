/* What multiplexing cost the workload in wall time. */
#pragma once

#include "analysis/summary/summary.h"

/* Sets the row's `slowdown`, against an unmultiplexed row of the same workload. */
void dc_measure_slowdown(struct dc_row *row, const struct dc_row *off);

/* Sets its `switch_ns` and `slices`. */
void dc_describe_turns(struct dc_row *row);
