/* One run of a workload: held until its counters are open, then watched to its end. */
#pragma once

#include <poll.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "record/run.h"
#include "workload/launch.h"
#include "workload/supervise.h"

typedef DC_ARRAY(struct pollfd) dc_pollfds;

/* It must stay at one address from dc_process_hold to dc_process_end. */
struct dc_process {
    pid_t pid;
    uint64_t started; /* dc_now() at exec */
    bool is_traced;   /* a back end takes the children's statuses itself */
    bool ended;
    struct dc_run_outcome outcome;

    const struct dc_launch *launch;
    bool reaped;
    sigset_t watched;
    int signals; /* a signalfd for those, once one is needed; else 0 */
    uint64_t stopped_at;
    struct dc_scheduling *scheduling; /* ours, from before dc_process_raise_priority */
    /* Shared with the child, which has our memory until it execs. */
    atomic_int released, holding;
    int failed_step, failed_errno;
    _Atomic uint64_t exec_called; /* the wall time starts here */
};

/*
 * Makes the child, which waits. Call dc_supervise first, and dc_process_end whatever happens. With
 * --duration there is no child, and the run ends when that time is up.
 */
int dc_process_hold(struct dc_process *process, struct dc_launch *launch, struct dc_error *error);

/*
 * Lets it exec. If this `waits` for that, counters that are enabled on exec may still start a
 * little after it returns. If not, the child shares errno, so do nothing but dc_process_wait.
 */
int dc_process_release(struct dc_process *process, bool waits, struct dc_error *error);
/* Fails if the child never became the workload. The two beside this one call it. */
int dc_process_check_start(const struct dc_process *process, struct dc_error *error);
/*
 * Waits for a child, for one of `polled` (which is in `pool`), or until dc_now() is `until`, which
 * may be DC_NEVER. Enforces the time-out. Fails if a signal interrupts.
 */
int dc_process_wait(struct dc_process *process, struct dc_pool *pool, dc_pollfds *polled,
                    uint64_t until, struct dc_error *error);
/* For a tracer: takes in a status that wait(2) gave for `pid`. */
void dc_process_note_status(struct dc_process *process, int status);
void dc_process_note_usage(struct dc_process *process, const struct rusage *usage);

/* Makes this thread wake on time while the run lasts, even on a CPU that the workload keeps busy.
 */
void dc_process_raise_priority(struct dc_process *process);
/*
 * While its priority is raised: real-time, if that is permitted, or not. It then wakes on the CPU
 * that it had, even if the workload is there. That doubles a turn's cost, but an idle CPU can be
 * slow to wake.
 */
void dc_process_set_real_time(struct dc_process *process, bool real_time);

/* Kills whatever is left of its tree, and counts that in the outcome. Read the counters first. */
void dc_process_end(struct dc_process *process);

/* Applies the controls in a child that then exits. */
int dc_process_try_controls(struct dc_launch *launch, struct dc_error *error);
