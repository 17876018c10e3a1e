/* What rotating did to the workload itself, which a twin shares and so can't show. */
#pragma once

#include "analysis/summary/findings.h"

/* Compares a row's twin with the `off` row of its event. */
void dc_measure_disturbance(struct dc_row *row, const struct dc_row *off);

/* Marks the rows whose disturbance is likely, though their runs have not shown it. */
void dc_suspect_disturbance(struct dc_summary *summary);

/* It is beyond the noise, and matters beside the error. */
bool dc_is_disturbed(const struct dc_scaling_error *error);

dc_observation dc_observe_disturbance;
/* What the probes of --function did to the row, or that they were never reached. */
void dc_observe_probes(const struct dc_observer *observer, const struct dc_row *row);
