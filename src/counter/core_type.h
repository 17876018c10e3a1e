/* The core types of a hybrid machine, each of which has its own PMU. */
#pragma once

#include <sched.h>

#include "counter/fd_set.h"

/*
 * Moves this thread to a core PMU's CPUs, the only place where its counters can be tried. False if
 * it may use none. Otherwise give `before` to dc_move_back.
 */
bool dc_move_to_type(const struct dc_pmu *pmu, cpu_set_t *before);
void dc_move_back(const cpu_set_t *before);

/* The time that a workload spends on one core type, from a descriptor for each of its CPUs. */
struct dc_type_clock {
    const struct dc_pmu *pmu;
    struct dc_fd_group fds;
};
typedef DC_ARRAY(struct dc_type_clock) dc_type_clocks;

/* Opens those that the events need. 0, or minus the errno. */
int dc_type_clocks_open(struct dc_fd_set *set, const dc_planned_events *events,
                        dc_type_clocks *clocks);
/* `running` is the time on the event's core types, and `enabled` the time on any. */
struct dc_count dc_type_clocks_read(const dc_type_clocks *clocks,
                                    const struct dc_planned_event *planned);
