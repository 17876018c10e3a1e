/* The count of an event whose turns came in random order, and its 95% per-run interval. */
#pragma once

#include "record/dataset.h"
#include "record/turn_log.h"

/*
 * The reading comes with the plain ratio as its value, in raw counts, which is corrected for
 * stalls. `time_doubt` is the share by which the time that it was scaled to may be off.
 */
struct dc_run_interval dc_estimate_shuffled(struct dc_reading *reading,
                                            const struct dc_turn_sums *sums, double time_doubt);
