#include "backend/step/saved_state.h"

#include <signal.h>
#include <stdint.h>
#include <sys/ptrace.h>

#define TRAP_BIT (UINT64_C(1) << (SIGTRAP - 1))

void dc_saved_state_pin(struct dc_saved_state *saved_state, pid_t tid, int cpu)
{
    cpu_set_t one, *own = &saved_state->affinity;
    if (saved_state->pinned || cpu < 0 || cpu >= CPU_SETSIZE ||
        sched_getaffinity(tid, sizeof(*own), own) || !CPU_ISSET(cpu, own) || CPU_COUNT(own) == 1)
        return;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    saved_state->pinned = sched_setaffinity(tid, sizeof(one), &one) == 0;
}

void dc_saved_state_unpin(struct dc_saved_state *saved_state, pid_t tid, int cpu)
{
    cpu_set_t now;
    /* If another thread has moved it meanwhile, that stands. */
    if (saved_state->pinned && sched_getaffinity(tid, sizeof(now), &now) == 0 &&
        CPU_COUNT(&now) == 1 && CPU_ISSET(cpu, &now))
        sched_setaffinity(tid, sizeof(saved_state->affinity), &saved_state->affinity);
    saved_state->pinned = false;
}

/* True if that changed the mask. */
static bool set_blocked(pid_t tid, bool blocked)
{
    uint64_t mask;
    if (ptrace(PTRACE_GETSIGMASK, tid, sizeof(mask), &mask) || ((mask & TRAP_BIT) != 0) == blocked)
        return false;
    mask ^= TRAP_BIT;
    return ptrace(PTRACE_SETSIGMASK, tid, sizeof(mask), &mask) == 0;
}

void dc_saved_state_unblock(struct dc_saved_state *saved_state, pid_t tid)
{
    saved_state->unblocked = saved_state->unblocked || set_blocked(tid, false);
}

void dc_saved_state_reblock(struct dc_saved_state *saved_state, pid_t tid)
{
    if (saved_state->unblocked)
        set_blocked(tid, true);
    saved_state->unblocked = false;
}
