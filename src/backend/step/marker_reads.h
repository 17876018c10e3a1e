/* Answers the reads of markers: see backend/marker_read.h. */
#pragma once

#include "backend/step/tracee.h"

/* After dc_tracee_advance, with the workload's totals from before and after that. */
void dc_tracee_serve_markers(struct dc_tracee *tracee, const struct dc_totals *before,
                             const struct dc_totals *after);
