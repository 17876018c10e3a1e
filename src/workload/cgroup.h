/* Finding the cgroup that -G names. */
#pragma once

#include "workload/target.h"

/* The name is a path, or is relative to the hierarchy that perf_event uses. */
int dc_cgroup_open(struct dc_target *target, struct dc_error *error);
