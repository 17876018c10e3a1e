/*
 * The probes are debug registers, which each thread has for itself, so no code is changed. While a
 * thread is in a function, guards on the call take the place of the breakpoints on its entries:
 * recursion costs nothing.
 */
#include "backend/function/tracer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "workload/proc.h"

static struct dc_traced_thread *find(const struct dc_call_tracer *tracer, pid_t tid)
{
    dc_each (thread, &tracer->threads)
        if ((*thread)->tid == tid)
            return *thread;
    return NULL;
}

static struct dc_traced_thread *add_thread(struct dc_call_tracer *tracer, pid_t tid)
{
    struct dc_traced_thread *thread = dc_new(tracer->pool, struct dc_traced_thread, 1);
    thread->tid = tid;
    struct dc_pool *scratch = dc_pool_new();
    thread->pid = (pid_t)strtol(dc_task_status(scratch, tid, "Tgid"), NULL, 10);
    dc_pool_free(scratch);
    dc_append(tracer->pool, &tracer->threads, thread);
    return thread;
}

static void abandon_calls(struct dc_call_tracer *tracer, struct dc_traced_thread *thread)
{
    dc_each (call, &thread->calls)
        tracer->counts[call->function].abandoned++;
    thread->calls.len = 0;
}

/* Takes NULL. */
static void end_thread(struct dc_call_tracer *tracer, struct dc_traced_thread *thread)
{
    if (!thread)
        return;
    if (thread->is_started)
        tracer->observer.end(tracer->observer.context, thread);
    abandon_calls(tracer, thread);
    dc_each (each, &tracer->threads)
        if (*each == thread)
            *each = tracer->threads.at[--tracer->threads.len];
    dc_release(thread->calls.at);
    dc_release(thread);
}

int dc_call_tracer_start(struct dc_call_tracer *tracer, struct dc_error *error)
{
    tracer->counts = dc_new(tracer->pool, struct dc_call_counts, tracer->search.names->len);
    if (dc_trace(tracer->process))
        return 0;
    dc_fail(error, DC_CANNOT, "--function can't trace the workload: %s", strerror(errno));
    return dc_remedy(error, "That happens under a debugger or strace -f, with "
                            "kernel.yama.ptrace_scope above 1, and in some containers. dbi:: "
                            "events need no ptrace.");
}

/* Gives 0 if the thread was merely killed, as wait(2) will say. */
static int cannot(const char *what, struct dc_error *error)
{
    if (errno == ESRCH)
        return 0;
    dc_fail(error, DC_CANNOT, "--function can't %s: %s", what, strerror(errno));
    return dc_remedy(error, "It needs free debug registers, and on arm64 a 64-bit program. dbi:: "
                            "events need no such registers.");
}

static bool is_in(const struct dc_traced_thread *thread, size_t function)
{
    dc_each (call, &thread->calls)
        if (call->function == function)
            return true;
    return false;
}

static bool has_breakpoint(const struct dc_breakpoints *set, struct dc_breakpoint wanted)
{
    for (size_t i = 0; i < DC_MIN(set->len, DC_MAX_BREAKPOINTS); i++)
        if (set->at[i].address == wanted.address && set->at[i].is_data == wanted.is_data)
            return true;
    return false;
}

/* Beyond the room that there is, it only counts. */
static void want(struct dc_breakpoints *set, struct dc_breakpoint wanted)
{
    if (wanted.address && !has_breakpoint(set, wanted) && set->len++ < DC_MAX_BREAKPOINTS)
        set->at[set->len - 1] = wanted;
}

static struct dc_breakpoints breakpoints_for(const struct dc_traced_thread *thread)
{
    struct dc_breakpoints set = {0};
    struct dc_breakpoint guards[2];
    want(&set, (struct dc_breakpoint){thread->entries.loader, false});
    dc_each (entry, &thread->entries.functions)
        if (!is_in(thread, entry->function))
            want(&set, (struct dc_breakpoint){entry->start, false});
    dc_each (call, &thread->calls)
        for (size_t i = 0, count = dc_calls_guards(call, guards); i < count; i++)
            want(&set, guards[i]);
    return set;
}

static int arm(struct dc_traced_thread *thread, const struct dc_breakpoints *wanted,
               struct dc_error *error)
{
    size_t capacity = dc_calls_capacity(thread->tid);
    if (wanted->len > capacity) {
        dc_fail(error, DC_CANNOT,
                "--function needs %zu debug registers, and this processor has %zu", wanted->len,
                capacity);
        return dc_remedy(error, "Each function, overload and instance of a template takes one, and "
                                "libraries one more. Name fewer at a time, give a name its "
                                "parameters, or count dbi:: events, which have no such limit.");
    }
    bool is_same = wanted->len == thread->armed.len;
    for (size_t i = 0; i < wanted->len; i++)
        is_same &= has_breakpoint(&thread->armed, wanted->at[i]);
    if (!is_same && !dc_calls_arm(thread->tid, &thread->armed, wanted))
        return cannot("set a breakpoint", error);
    thread->armed = is_same ? thread->armed : *wanted;
    return 0;
}

/* `trapped_at` is where a breakpoint has stopped it, or 0. */
static int resume(struct dc_traced_thread *thread, uint64_t trapped_at, long signal,
                  struct dc_error *error)
{
    struct dc_breakpoints wanted = breakpoints_for(thread);
    thread->is_stepping = dc_calls_need_step && trapped_at &&
                          has_breakpoint(&wanted, (struct dc_breakpoint){trapped_at, false});
    if (thread->is_started &&
        arm(thread, thread->is_stepping ? &(struct dc_breakpoints){0} : &wanted, error))
        return -1;
    ptrace(thread->is_stepping ? PTRACE_SINGLESTEP : PTRACE_CONT, thread->tid, NULL, signal);
    return 0;
}

/* The other threads can't know the new addresses before this one goes on, and by then they stop. */
static int follow_loader(struct dc_call_tracer *tracer, struct dc_traced_thread *thread,
                         struct dc_error *error)
{
    struct dc_process_entries entries;
    if (dc_process_entries_find(&tracer->search, thread->tid, &entries, error))
        return -1;
    const dc_function_entries *now = &entries.functions, *before = &thread->entries.functions;
    if (now->len == before->len &&
        (!now->len || memcmp(now->at, before->at, now->len * sizeof(*now->at)) == 0))
        return 0;
    dc_each (other, &tracer->threads) {
        if ((*other)->pid != thread->pid)
            continue;
        (*other)->entries = entries;
        if (*other != thread)
            ptrace(PTRACE_INTERRUPT, (*other)->tid, NULL, NULL);
    }
    return 0;
}

static void follow_calls(struct dc_call_tracer *tracer, struct dc_traced_thread *thread,
                         const struct dc_position *position)
{
    for (size_t i = thread->calls.len; i--;) {
        struct dc_call *call = &thread->calls.at[i];
        enum dc_call_state state = dc_calls_state(position, &thread->armed, call);
        tracer->counts[call->function].returned += state == DC_CALL_RETURNED;
        tracer->counts[call->function].abandoned += state == DC_CALL_ABANDONED;
        if (state != DC_CALL_GOES_ON)
            *call = thread->calls.at[--thread->calls.len];
    }
    dc_each (entry, &thread->entries.functions)
        if (entry->start == position->pc && !is_in(thread, entry->function))
            dc_append(tracer->pool, &thread->calls,
                      {entry->function, entry->start, entry->size, position->sp,
                       dc_calls_return_address(position)});
}

static int start_thread(struct dc_call_tracer *tracer, struct dc_traced_thread *thread,
                        struct dc_error *error)
{
    const struct dc_traced_thread *leader = find(tracer, thread->pid);
    if (leader && leader->is_started)
        thread->entries = leader->entries;
    else if (dc_process_entries_find(&tracer->search, thread->tid, &thread->entries, error))
        return -1;
    if (tracer->observer.start(tracer->observer.context, thread, error))
        return -1;
    thread->is_started = true;
    return 0;
}

static int at_trap(struct dc_call_tracer *tracer, struct dc_traced_thread *thread,
                   struct dc_error *error)
{
    struct dc_position position = {.tid = thread->tid};
    if (!dc_calls_locate(&position))
        return cannot("read a thread's registers", error);
    if (thread->is_calibrating) {
        int more = tracer->observer.calibrate(tracer->observer.context, thread->tid, error);
        if (more > 0) {
            dc_calls_repeat_trap(thread->tid);
            return resume(thread, 0, 0, error);
        }
        thread->is_calibrating = false;
        if (more < 0 || start_thread(tracer, thread, error))
            return -1;
    } else {
        tracer->observer.trap(tracer->observer.context, thread);
    }
    if (position.pc == thread->entries.loader && follow_loader(tracer, thread, error))
        return -1;
    follow_calls(tracer, thread, &position);
    return resume(thread, position.pc, 0, error);
}

static int begin_calibration(struct dc_traced_thread *thread, struct dc_error *error)
{
    struct dc_position position = {.tid = thread->tid};
    if (!dc_calls_locate(&position))
        return cannot("read a thread's registers", error);
    thread->is_calibrating = true;
    if (arm(thread, &(struct dc_breakpoints){{{position.pc, false}}, 1}, error))
        return -1;
    return resume(thread, 0, 0, error);
}

static int at_exec(struct dc_call_tracer *tracer, pid_t tid, struct dc_error *error)
{
    unsigned long former;
    if (ptrace(PTRACE_GETEVENTMSG, tid, NULL, &former))
        return 0;
    /* A thread that execs takes its leader's number, and no end is reported for the leader. */
    if ((pid_t)former != tid)
        end_thread(tracer, find(tracer, tid));
    struct dc_traced_thread *thread = find(tracer, (pid_t)former);
    if (!thread)
        return begin_calibration(add_thread(tracer, tid), error);
    thread->tid = tid;
    thread->armed.len = 0;
    abandon_calls(tracer, thread);
    if (dc_process_entries_find(&tracer->search, tid, &thread->entries, error))
        return -1;
    return resume(thread, 0, 0, error);
}

static bool is_our_trap(const struct dc_traced_thread *thread)
{
    siginfo_t cause;
    return ptrace(PTRACE_GETSIGINFO, thread->tid, NULL, &cause) == 0 &&
           (cause.si_code == TRAP_HWBKPT || (thread->is_stepping && cause.si_code == TRAP_TRACE));
}

static int take(struct dc_call_tracer *tracer, struct dc_stop stop, struct dc_error *error)
{
    struct dc_traced_thread *thread = find(tracer, stop.tid);
    int event = stop.status >> 16, signal = event ? 0 : WSTOPSIG(stop.status);
    if (!WIFSTOPPED(stop.status)) {
        end_thread(tracer, thread);
        return 0;
    }
    if (event == PTRACE_EVENT_EXEC)
        return at_exec(tracer, stop.tid, error);
    if (dc_is_group_stop(stop.status)) {
        ptrace(PTRACE_LISTEN, stop.tid, NULL, NULL);
        return 0;
    }
    /* Nothing counts before the command's first exec. */
    if (!thread && stop.tid == tracer->process->pid) {
        ptrace(PTRACE_CONT, stop.tid, NULL, (long)signal);
        return 0;
    }
    if (!thread && start_thread(tracer, thread = add_thread(tracer, stop.tid), error))
        return -1;
    if (signal == SIGTRAP && is_our_trap(thread))
        return at_trap(tracer, thread, error);
    return resume(thread, 0, signal, error);
}

/* All are gathered before any goes on, so whichever stops later sends a SIGCHLD of its own. */
int dc_call_tracer_advance(struct dc_call_tracer *tracer, struct dc_error *error)
{
    tracer->stops.len = 0;
    for (struct dc_stop stop; dc_next_stop(tracer->process, &stop);)
        dc_append(tracer->pool, &tracer->stops, stop);
    dc_each (stop, &tracer->stops)
        if (take(tracer, *stop, error))
            return -1;
    return 0;
}

void dc_call_tracer_finish(struct dc_call_tracer *tracer)
{
    while (tracer->threads.len)
        end_thread(tracer, tracer->threads.at[0]);
}
