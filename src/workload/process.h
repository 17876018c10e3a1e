/* One run of a workload: held until its counters are open, then watched to its end. */
#pragma once

#include <stdatomic.h>

#include "record/run.h"
#include "workload/launch.h"
#include "workload/supervise.h"

/* It must stay at one address from dc_process_hold to dc_process_end. */
struct dc_process {
    pid_t pid;
    uint64_t started; /* dc_now() at exec */
    bool ended;
    struct dc_run_outcome outcome;

    const struct dc_launch *launch;
    bool reaped;
    sigset_t watched;
    uint64_t stopped_at;
    struct dc_scheduling *scheduling; /* ours, from before dc_process_raise_priority */
    /* Shared with the child, which has our memory until it execs. */
    atomic_int released, holding;
    int failed_step, failed_errno;
    _Atomic uint64_t exec_called; /* the wall time starts here */
};

/* Makes the child, which waits. Call dc_supervise first, and dc_process_end whatever happens. */
int dc_process_hold(struct dc_process *process, struct dc_launch *launch, struct dc_error *error);

/* Lets it exec. Counters that are enabled on exec may start a little after this returns. */
int dc_process_release(struct dc_process *process, struct dc_error *error);

/*
 * Lets it exec and waits for its end, as dc_process_release and dc_process_wait do, but without
 * being woken in between, which is a tenth of the time of a short run.
 */
int dc_process_see_through(struct dc_process *process, struct dc_error *error);

/*
 * Waits until it has `ended`, or until dc_now() is `until` (DC_NEVER: no limit). Enforces the
 * time-out. Fails only if a signal interrupts.
 */
int dc_process_wait(struct dc_process *process, uint64_t until, struct dc_error *error);

/* For a caller that waits itself: takes in a status that wait(2) gave for `pid`. */
void dc_process_note_status(struct dc_process *process, int status);
/* For such a caller too: has it `ended` once it has timed out, or stayed stopped too long. */
void dc_process_check_time(struct dc_process *process);

/* Makes this thread wake on time while the run lasts, even on a CPU that the workload keeps busy.
 */
void dc_process_raise_priority(struct dc_process *process);
/*
 * While hurrying: real-time, if that is permitted, or not. It then wakes on the CPU that it had,
 * even if the workload is there. That doubles a turn's cost, but an idle CPU can be slow to wake.
 */
void dc_process_set_real_time(struct dc_process *process, bool real_time);

/* Kills whatever is left of its tree, and counts that in the outcome. Read the counters first. */
void dc_process_end(struct dc_process *process);

/* All of the above, for a run without counters. */
int dc_process_run(struct dc_launch *launch, struct dc_run_outcome *outcome,
                   struct dc_error *error);
/* Runs the launch's --prepare command, if it has one. That must succeed. */
int dc_process_prepare(const struct dc_launch *launch, struct dc_error *error);
/* Fails, saying what happened, unless the run succeeded or the workload ignores failure. */
int dc_finish_check(const struct dc_workload *workload, const struct dc_run_outcome *outcome,
                    struct dc_error *error);

/* Applies the controls in a child that then exits. */
int dc_process_try_controls(struct dc_launch *launch, struct dc_error *error);
