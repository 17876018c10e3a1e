#include "workload/thread_trace.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "workload/proc.h"

#define OPTIONS                                                                                    \
    (PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |         \
     PTRACE_O_EXITKILL)
/* Between looks at the clock and for Ctrl-C. */
#define STATUSES_AT_A_TIME 8

static struct dc_task *find(const struct dc_task_set *set, pid_t tid)
{
    dc_each (task, &set->tasks)
        if ((*task)->id == tid)
            return *task;
    return NULL;
}

static void update_name(struct dc_task *task)
{
    struct dc_task_stat stat = dc_task_stat(task->id);
    if (stat.state)
        memcpy(task->name, stat.name, sizeof(stat.name));
}

static int add(struct dc_task_set *set, pid_t tid, enum dc_task_kind kind, struct dc_error *error)
{
    struct dc_task *task;
    int status = dc_task_set_add(set, (struct dc_task){tid, -1, .kind = kind}, &task);
    if (!status && !dc_can_see_tasks())
        status = -EMFILE;
    if (!status)
        update_name(task);
    if (!status || status == -ESRCH)
        return 0;
    dc_fail(error, DC_CANNOT,
            "can't open counters on a thread of the workload, beside %zu others: %s",
            set->tasks.len, strerror(-status));
    return dc_remedy(error, status == -EMFILE
                                ? "Count fewer events, or raise 'ulimit -Hn'."
                                : "Leave out --per-thread, so that threads inherit the counters.");
}

int dc_thread_trace_start(struct dc_process *process, struct dc_task_set *set,
                          struct dc_error *error)
{
    if (ptrace(PTRACE_SEIZE, process->pid, NULL, (long)OPTIONS)) {
        dc_fail(error, DC_CANNOT, "--per-thread can't trace the workload: %s", strerror(errno));
        return dc_remedy(error,
                         "That happens under a debugger, with kernel.yama.ptrace_scope above "
                         "1, and in some containers. Start the program yourself and use -p.");
    }
    process->is_traced = true;
    return add(set, process->pid, DC_TASK_BEFORE_EXEC, error);
}

static int add_newborn(struct dc_task_set *set, pid_t tid, struct dc_error *error)
{
    /* Should it exec, its leader's name can't be read any more. */
    struct dc_task *leader = find(set, dc_process_of(tid));
    if (leader)
        update_name(leader);
    return add(set, tid, DC_TASK_ALONE, error);
}

/* A thread that execs takes the number of its leader, whose end is not reported. */
static void follow_exec(struct dc_task_set *set, pid_t tid)
{
    unsigned long former;
    if (ptrace(PTRACE_GETEVENTMSG, tid, NULL, &former) || (pid_t)former == tid)
        return;
    struct dc_task *leader = find(set, tid), *thread = find(set, (pid_t)former);
    if (leader)
        dc_task_set_finish(set, leader);
    if (thread)
        thread->id = tid;
}

static int take_stop(struct dc_process *process, struct dc_task_set *set, pid_t tid, int status,
                     struct dc_error *error)
{
    int event = status >> 16, signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_EXEC)
        follow_exec(set, tid);
    struct dc_task *task = find(set, tid);
    if (task && event)
        update_name(task);
    if (!task && add_newborn(set, tid, error))
        return -1;
    bool stays_stopped = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    if (tid == process->pid && stays_stopped)
        dc_process_note_status(process, status);
    else if (tid == process->pid)
        process->stopped_at = 0;
    ptrace(stays_stopped ? PTRACE_LISTEN : PTRACE_CONT, tid, NULL, event ? 0L : (long)signal);
    return 0;
}

int dc_thread_trace_serve(struct dc_process *process, struct dc_task_set *set, bool *has_more,
                          struct dc_error *error)
{
    for (int i = 0; i < STATUSES_AT_A_TIME && !process->ended; i++) {
        /* Only a look, since a task's name goes when it is reaped. */
        siginfo_t next = {0};
        waitid(P_ALL, 0, &next, WEXITED | WNOHANG | WNOWAIT | __WALL);
        *has_more = next.si_pid;
        if (!*has_more)
            break;
        pid_t tid = next.si_pid;
        struct dc_task *task = find(set, tid);
        if (task && next.si_code != CLD_TRAPPED)
            update_name(task);
        struct rusage usage;
        int status;
        if (wait4(tid, &status, WNOHANG | __WALL, &usage) != tid)
            continue;
        if (WIFSTOPPED(status)) {
            if (take_stop(process, set, tid, status, error))
                return -1;
            continue;
        }
        if (task)
            dc_task_set_finish(set, task);
        if (tid == process->pid) {
            dc_process_note_status(process, status);
            dc_process_note_usage(process, &usage);
            dc_each (left, &set->tasks)
                update_name(*left);
        }
    }
    return 0;
}
