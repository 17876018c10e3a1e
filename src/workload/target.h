/* Processes, threads or a cgroup that detcount did not start. It only ever looks at them. */
#pragma once

#include "counter/counter.h"
#include "machine/machine.h"
#include "plan/experiment.h"
#include "workload/supervise.h"

struct dc_target {
    struct dc_pool *pool;
    const struct dc_machine *machine;
    const struct dc_attach_to *wanted;
    dc_pids ids;
    dc_fds folders;         /* in /proc, for each of `ids`; or the cgroup's. Empty until opened */
    dc_strings start_times; /* which tell them from others with the same numbers */
    const char *executable; /* a path to the first one's, or NULL */
    bool holds_detcount;    /* a cgroup does */
};

/* Finds it and tries whether it may be counted, unless that has been done. Set the first three. */
int dc_target_open(struct dc_target *target, struct dc_error *error);
/* Takes NULL. */
void dc_target_close(struct dc_target *target);

/* Fails if any of it has gone. */
int dc_target_check(const struct dc_target *target, struct dc_error *error);

/* Fails with the reason why counters can't be opened on one of its tasks. `cause` is an errno. */
int dc_target_blame(const struct dc_target *target, pid_t tid, int cause, struct dc_error *error);
