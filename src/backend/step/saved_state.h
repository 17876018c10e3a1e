/*
 * Two things are changed about a thread while it is stepped, and put back whenever it could look:
 * in system calls, and as a signal handler starts.
 */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

/* Starts zeroed. */
struct dc_saved_state {
    /* A step takes half the time when the thread and its tracer share a CPU. */
    bool pinned;
    cpu_set_t affinity;
    /* A step's trap would reset the handler of a SIGTRAP that is blocked. */
    bool unblocked;
};

/* Each of these does nothing if it has been done. Pinning keeps within the thread's own CPUs. */
void dc_saved_state_pin(struct dc_saved_state *saved_state, pid_t tid, int cpu);
void dc_saved_state_unpin(struct dc_saved_state *saved_state, pid_t tid, int cpu);
void dc_saved_state_unblock(struct dc_saved_state *saved_state, pid_t tid);
void dc_saved_state_reblock(struct dc_saved_state *saved_state, pid_t tid);
