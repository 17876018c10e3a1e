/*
 * Notices a process that leaves the count at an exec. The kernel takes its counters away if the
 * program changes its privileges or can't be read, and says nothing.
 */
#pragma once

#include "machine/machine.h"
#include "workload/process.h"

/*
 * Watching takes an event for each CPU, which every fork must copy. So a machine with more CPUs
 * than this watches only the first run of each command, and takes it to stand for the others.
 */
#define DC_MAX_WATCHED_CPUS 8

struct dc_exec_watch;

struct dc_exec_watch *dc_exec_watch_new(const struct dc_machine *machine);
/* Takes NULL. */
void dc_exec_watch_free(struct dc_exec_watch *watch);

/* Before the workload's process is made. */
void dc_exec_watch_begin(struct dc_exec_watch *watch, const struct dc_workload *workload);
/*
 * Appends the descriptors that are readable when it is time to drain. Gives the dc_now() at which
 * to ask again, or DC_NEVER.
 */
uint64_t dc_exec_watch_poll(const struct dc_exec_watch *watch, struct dc_pool *pool,
                            dc_pollfds *polled);
void dc_exec_watch_drain(struct dc_exec_watch *watch);
/* Once the workload has exited, and before the rest of its tree is killed. */
void dc_exec_watch_end(struct dc_exec_watch *watch, struct dc_run_outcome *outcome);
