/* Whether unmultiplexed runs can show the error of multiplexed ones. */
#pragma once

#include "record/dataset.h"

/* The workload of a file that names none, so that such files pool. */
#define DC_UNNAMED "unnamed"

/* Whether the workload is what perf's heading names for -a or -C. */
bool dc_workload_is_system_wide(const char *workload);
/* The same, or what it names for -p or -t: any stretch of time, and not one command's run. */
bool dc_workload_is_watched(const char *workload);

/* Whether its time enabled says how long the run was. */
bool dc_reading_has_length(const struct dc_reading *reading);
/* Whether some of the time that it did not count may have been spent on another core type. */
bool dc_series_left_core_type(const struct dc_series *series);
/* False where the two rows of one workload would differ without any multiplexing. */
bool dc_series_can_be_truth(const struct dc_series *off, const struct dc_series *multiplexed);
