/* Single descriptors. This is the only caller of perf_event_open. */
#pragma once

#include <sys/types.h>

#include "base/random.h"
#include "event/event.h"
#include "record/run.h"

/* Long, so that a probe takes no sample; and within what every PMU accepts. */
#define DC_PROBE_PERIOD (1 << 20)

typedef DC_ARRAY(int) dc_fds;

/* The encoding at a privilege, to be read with dc_counter_read. It starts enabled. */
struct perf_event_attr dc_counter_attr(const struct dc_encoding *encoding,
                                       enum dc_privilege privilege);
/* An event that counts nothing and so only keeps time. Anyone who may count at all may open it. */
extern const struct dc_encoding dc_dummy_encoding;

/* A descriptor that closes on exec, or minus the errno. It may adapt `attr` to the PMU. */
int dc_counter_open(struct perf_event_attr *attr, pid_t pid, int cpu, int leader);
/* The same for the tasks of a cgroup, whose folder is open. */
int dc_counter_open_cgroup(struct perf_event_attr *attr, int cgroup, int cpu, int leader);
/* All 0 if it can't be read, as with a pinned event that did not fit. */
struct dc_count dc_counter_read(int fd);

/* In user mode, and long enough for a counter on this thread to show whether it runs. */
void dc_work_a_moment(void);

void dc_counters_enable(const dc_fds *fds);
void dc_counters_disable(const dc_fds *fds);

/*
 * Ends the turn of some group leaders and begins that of others. Events are lost in a gap and
 * counted twice in an overlap, so where both fit at once, pass `random` to leave it to chance
 * which there is; otherwise NULL.
 */
void dc_counters_switch(const dc_fds *off, const dc_fds *on, struct dc_random *random);

/* Points a disabled breakpoint elsewhere. Only the address, length and type may differ. */
int dc_breakpoint_move(int fd, struct perf_event_attr attr);
