#include "backend/step/stepper.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "backend/step/marker_reads.h"

/* Between looks at the clock and for Ctrl-C. */
#define ROUNDS_AT_A_TIME 256

/* A new thread's first stop may come before its parent's word of it, so any number is taken. */
static struct dc_tracee *find(struct dc_stepper *stepper, pid_t tid)
{
    dc_each (tracee, &stepper->tracees)
        if ((*tracee)->cursor.tid == tid)
            return *tracee;
    struct dc_tracee *tracee = dc_new(stepper->pool, struct dc_tracee, 1);
    tracee->cursor.tid = tid;
    tracee->cursor.wants_kinds = stepper->wants_kinds;
    tracee->cpu = stepper->cpu;
    dc_append(stepper->pool, &stepper->tracees, tracee);
    return tracee;
}

static void forget(struct dc_stepper *stepper, pid_t tid)
{
    dc_each (tracee, &stepper->tracees) {
        if ((*tracee)->cursor.tid == tid) {
            dc_stepped_calls_abandon(&stepper->calls, *tracee);
            dc_release(*tracee);
            *tracee = stepper->tracees.at[--stepper->tracees.len];
            return;
        }
    }
}

int dc_stepper_start(struct dc_stepper *stepper, struct dc_error *error)
{
    struct dc_process *process = stepper->process;
    const struct dc_launch *launch = process->launch;
    if (!dc_trace(process)) {
        dc_fail(error, DC_CANNOT, "can't trace the workload: %s", strerror(errno));
        return dc_remedy(error, "Count dbi::instructions, which needs no ptrace.");
    }
    stepper->cpu = launch->workload.controls.on[DC_PIN] ? launch->cpu : sched_getcpu();
    dc_saved_state_pin(&stepper->own, 0, stepper->cpu);
    find(stepper, process->pid)->state = DC_LOADING;
    return 0;
}

static void take_event(struct dc_stepper *stepper, struct dc_stop stop)
{
    int event = stop.status >> 16;
    unsigned long other;
    if (!event || event == PTRACE_EVENT_STOP || ptrace(PTRACE_GETEVENTMSG, stop.tid, NULL, &other))
        return;
    if (event != PTRACE_EVENT_EXEC)
        find(stepper, (pid_t)other);
    /* A thread that execs takes its leader's number, and no end is reported for its own. */
    else if ((pid_t)other != stop.tid)
        forget(stepper, (pid_t)other);
}

static int follow_calls(struct dc_stepper *stepper, struct dc_tracee *tracee, struct dc_stop stop,
                        struct dc_error *error)
{
    if (stop.status >> 16 == PTRACE_EVENT_EXEC)
        dc_stepped_calls_abandon(&stepper->calls, tracee);
    int is_in_loader = dc_stepped_calls_follow(&stepper->calls, tracee, error);
    for (size_t i = 0; is_in_loader > 0 && i < stepper->tracees.len; i++)
        stepper->tracees.at[i]->calls.has_entries = false;
    return DC_MIN(is_in_loader, 0);
}

static int take(struct dc_stepper *stepper, struct dc_stop stop, struct dc_error *error)
{
    if (!WIFSTOPPED(stop.status)) {
        forget(stepper, stop.tid);
        return 0;
    }
    take_event(stepper, stop);
    struct dc_tracee *tracee = find(stepper, stop.tid);
    const struct dc_totals before = stepper->retired;
    if (dc_tracee_advance(tracee, stop.status, &stepper->retired, error))
        return -1;
    dc_tracee_serve_markers(tracee, &before, &stepper->retired);
    return stepper->calls.search.names->len ? follow_calls(stepper, tracee, stop, error) : 0;
}

/* All that have stopped, before any goes on: or one that spins could starve the others. */
static void gather(struct dc_stepper *stepper)
{
    struct dc_stop stop;
    stepper->stops.len = 0;
    while (stepper->stops.len < DC_MAX(stepper->tracees.len, 1) &&
           dc_next_stop(stepper->process, &stop))
        dc_append(stepper->pool, &stepper->stops, stop);
}

int dc_stepper_advance(struct dc_stepper *stepper, struct dc_error *error)
{
    for (int round = 0; round < ROUNDS_AT_A_TIME && !stepper->process->ended; round++) {
        gather(stepper);
        if (!stepper->stops.len)
            break;
        dc_each (stop, &stepper->stops)
            if (take(stepper, *stop, error))
                return -1;
    }
    return 0;
}

void dc_stepper_end(struct dc_stepper *stepper)
{
    dc_saved_state_unpin(&stepper->own, 0, stepper->cpu);
}
