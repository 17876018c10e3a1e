#include "backend/step/saved_state.h"

#include <signal.h>
#include <stdint.h>
#include <sys/ptrace.h>

#define TRAP_BIT (UINT64_C(1) << (SIGTRAP - 1))

void dc_disguise_pin(struct dc_disguise *disguise, pid_t tid, int cpu)
{
    cpu_set_t one, *own = &disguise->affinity;
    if (disguise->pinned || cpu < 0 || cpu >= CPU_SETSIZE ||
        sched_getaffinity(tid, sizeof(*own), own) || !CPU_ISSET(cpu, own) || CPU_COUNT(own) == 1)
        return;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    disguise->pinned = sched_setaffinity(tid, sizeof(one), &one) == 0;
}

void dc_disguise_unpin(struct dc_disguise *disguise, pid_t tid, int cpu)
{
    cpu_set_t now;
    /* If another thread has moved it meanwhile, that stands. */
    if (disguise->pinned && sched_getaffinity(tid, sizeof(now), &now) == 0 &&
        CPU_COUNT(&now) == 1 && CPU_ISSET(cpu, &now))
        sched_setaffinity(tid, sizeof(disguise->affinity), &disguise->affinity);
    disguise->pinned = false;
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

void dc_disguise_unblock(struct dc_disguise *disguise, pid_t tid)
{
    disguise->unblocked = disguise->unblocked || set_blocked(tid, false);
}

void dc_disguise_reblock(struct dc_disguise *disguise, pid_t tid)
{
    if (disguise->unblocked)
        set_blocked(tid, true);
    disguise->unblocked = false;
}
