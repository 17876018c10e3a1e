/*
 * A system call is not stepped but followed from its entry to its exit. That counts a call that
 * never returns, and shows which calls are made again only because tracing interrupted them.
 */
#include "backend/step/tracee.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "machine/sysfs.h"
#include "workload/tracing.h"

#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)

/* The kernel's own results, which a program never sees: ERESTARTSYS to ERESTART_RESTARTBLOCK. */
static bool asks_restart(long result)
{
    return result <= -512 && result >= -516 && result != -515;
}

/* It fails only if the thread was killed, and then wait(2) will say so. */
static int resume(const struct dc_tracee *tracee, long signal)
{
    enum dc_tracee_state state = tracee->state;
    ptrace(state == DC_STEPPING || state == DC_HANDLING ? PTRACE_SINGLESTEP
           : state == DC_LOADING                        ? PTRACE_CONT
                                                        : PTRACE_SYSCALL,
           tracee->cursor.tid, NULL, signal);
    return 0;
}

/* Gives 0 if the thread was merely killed. */
static int lost(struct dc_error *error)
{
    if (errno == ESRCH)
        return 0;
    dc_fail(error, DC_CANNOT, "can't read a stepped thread's registers: %s", strerror(errno));
    return dc_remedy(error, "On arm64, only 64-bit programs can be stepped.");
}

static int cannot_leap(const struct dc_cursor *cursor, struct dc_error *error)
{
    dc_fail(error, DC_CANNOT,
            "the code at %#" PRIx64 " takes hardware breakpoints to step through, and this machine "
            "gives none that work",
            cursor->pc);
    return dc_remedy(error, "Count dbi::instructions instead.");
}

/* The thread has been located at an instruction. Sends it on. */
static int proceed(struct dc_tracee *tracee, bool stepped, struct dc_error *error)
{
    struct dc_cursor *cursor = &tracee->cursor;
    dc_isa_decode(cursor);
    int has_breakpoint = dc_isa_set_breakpoint(cursor, stepped);
    if (has_breakpoint < 0)
        return errno == ESRCH ? 0 : cannot_leap(cursor, error);
    if (cursor->class == DC_SYSTEM_CALL) {
        dc_saved_state_reblock(&tracee->saved_state, cursor->tid);
        tracee->state = DC_CALLING;
    } else {
        tracee->state = has_breakpoint ? DC_RUNNING_TO_BREAKPOINT : DC_STEPPING;
    }
    return resume(tracee, 0);
}

/* The same, for a thread that comes from the kernel. */
static int set_out(struct dc_tracee *tracee, bool unblock, struct dc_error *error)
{
    dc_saved_state_pin(&tracee->saved_state, tracee->cursor.tid, tracee->cpu);
    if (unblock)
        dc_saved_state_unblock(&tracee->saved_state, tracee->cursor.tid);
    return proceed(tracee, false, error);
}

static int at_system_call(struct dc_tracee *tracee, struct dc_totals *retired,
                          struct dc_error *error)
{
    if (tracee->state == DC_RUNNING_TO_BREAKPOINT)
        return cannot_leap(&tracee->cursor, error);
    if (tracee->state != DC_RETURNING) {
        retired->of[DC_INSTRUCTIONS] += tracee->state == DC_CALLING;
        dc_saved_state_unpin(&tracee->saved_state, tracee->cursor.tid, tracee->cpu);
        tracee->state = DC_RETURNING;
        return resume(tracee, 0);
    }
    if (!dc_isa_locate(&tracee->cursor))
        return lost(error);
    long result = dc_isa_result(&tracee->cursor);
    if (asks_restart(result)) {
        tracee->state = DC_RECALLING;
        return resume(tracee, 0);
    }
    /* The mask of a call like epoll_pwait must stay until its signal has been delivered. */
    return set_out(tracee, result != -EINTR, error);
}

static bool has_handler(pid_t tid, int signal)
{
    struct dc_pool *pool = dc_pool_new();
    const char *status = dc_sysfs_text(pool, "/proc/%d/status", (int)tid);
    const char *line = status ? strstr(status, "\nSigCgt:") : NULL;
    bool has = line && strtoull(strchr(line, ':') + 1, NULL, 16) >> (signal - 1) & 1;
    dc_pool_free(pool);
    return has;
}

static int deliver(struct dc_tracee *tracee, int signal, struct dc_totals *retired,
                   struct dc_error *error)
{
    struct dc_cursor *cursor = &tracee->cursor;
    if (tracee->state == DC_LOADING || !has_handler(cursor->tid, signal))
        return resume(tracee, signal);
    if (tracee->state == DC_RUNNING_TO_BREAKPOINT) {
        if (!dc_isa_locate(cursor))
            return lost(error);
        if (dc_isa_reach_breakpoint(cursor))
            dc_totals_add(retired, cursor->kinds, 1);
    }
    dc_saved_state_reblock(&tracee->saved_state, cursor->tid);
    tracee->state = DC_HANDLING;
    return resume(tracee, signal);
}

static int retire(struct dc_tracee *tracee, bool moved, struct dc_totals *retired,
                  struct dc_error *error)
{
    const struct dc_cursor *cursor = &tracee->cursor;
    if (cursor->class == DC_UNREADABLE) {
        dc_fail(error, DC_CANNOT, "can't read or decode the instruction before %#" PRIx64,
                cursor->pc);
        return dc_remedy(error, "A program that hides its memory can be stepped only by root, and "
                                "one that is newer than Zydis only for step::instructions.");
    }
    if (moved || cursor->class != DC_REPEATED)
        dc_totals_add(retired, cursor->kinds, 1);
    return proceed(tracee, true, error);
}

/* It is ours, or the program's own. */
static int at_trap(struct dc_tracee *tracee, struct dc_totals *retired, struct dc_error *error)
{
    struct dc_cursor *cursor = &tracee->cursor;
    uint64_t before = cursor->pc;
    siginfo_t cause;
    if (!dc_isa_locate(cursor))
        return lost(error);
    bool moved = cursor->pc != before;
    if (tracee->state == DC_STEPPING && moved && cursor->class != DC_TRAPPING)
        return retire(tracee, moved, retired, error);
    if (ptrace(PTRACE_GETSIGINFO, cursor->tid, NULL, &cause))
        return lost(error);
    /* A program that restores its flags keeps the trap flag, and steps even when it runs freely. */
    if (tracee->state == DC_RUNNING_TO_BREAKPOINT &&
        (cause.si_code == TRAP_HWBKPT || cause.si_code == TRAP_TRACE)) {
        if (dc_isa_reach_breakpoint(cursor))
            dc_totals_add(retired, cursor->kinds, 1);
        return proceed(tracee, false, error);
    }
    if (tracee->state == DC_HANDLING && cause.si_code == SIGTRAP)
        return set_out(tracee, true, error);
    if (cause.si_code == TRAP_TRACE)
        return retire(tracee, moved, retired, error);
    retired->of[DC_INSTRUCTIONS] += tracee->state == DC_STEPPING && moved;
    return deliver(tracee, SIGTRAP, retired, error);
}

int dc_tracee_advance(struct dc_tracee *tracee, int status, struct dc_totals *retired,
                      struct dc_error *error)
{
    int event = status >> 16, signal = WSTOPSIG(status);
    if (dc_is_group_stop(status)) {
        ptrace(PTRACE_LISTEN, tracee->cursor.tid, NULL, NULL);
        return 0;
    }
    if (tracee->state == DC_STARTING)
        return dc_isa_locate(&tracee->cursor) ? set_out(tracee, true, error) : lost(error);
    if (event == PTRACE_EVENT_EXEC) {
        /* It may be another thread that now has this one's number. */
        tracee->saved_state = (struct dc_saved_state){0};
        tracee->state = DC_RETURNING;
    }
    if (event)
        return resume(tracee, 0);
    if (signal == SYSTEM_CALL_STOP)
        return at_system_call(tracee, retired, error);
    if (signal == SIGTRAP && tracee->state != DC_LOADING)
        return at_trap(tracee, retired, error);
    return deliver(tracee, signal, retired, error);
}
