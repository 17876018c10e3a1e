/* Waiting for a workload, and judging how it ended. */
#include "workload/process.h"

#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

/* Long enough for whoever stopped a workload on purpose to continue it. */
#define STOP_PATIENCE (5 * DC_SECOND)

/* The start of the kernel's struct sched_attr, which glibc's headers lack, and the timer slack. */
struct dc_scheduling {
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attr;
    int slack;
};

static bool schedule(const struct dc_scheduling *wanted)
{
    return syscall(SYS_sched_setattr, 0, &wanted->attr, 0) == 0;
}

void dc_process_set_real_time(struct dc_process *process, bool real_time)
{
    const struct dc_scheduling *before = process->scheduling;
    if (!before)
        return;
    struct dc_scheduling wanted = *before;
    wanted.attr.policy = SCHED_FIFO;
    wanted.attr.priority = DC_MAX(before->attr.priority + 1, 2);
    wanted.attr.runtime = 0;
    real_time |= process->launch->workload.controls.on[DC_FIFO] || before->attr.priority;
    if (real_time && schedule(&wanted))
        return;
    /* Since Linux 6.12, a task that asks for a short slice preempts sooner. Anyone may. */
    wanted = *before;
    wanted.attr.runtime = 100 * DC_US;
    wanted.attr.nice = -20;
    if (schedule(&wanted))
        return;
    wanted.attr.nice = before->attr.nice;
    schedule(&wanted);
}

void dc_process_raise_priority(struct dc_process *process)
{
    if (process->scheduling)
        return;
    struct dc_scheduling *before = dc_new(process->launch->pool, struct dc_scheduling, 1);
    if (syscall(SYS_sched_getattr, 0, &before->attr, sizeof(before->attr), 0)) {
        dc_release(before);
        return;
    }
    process->scheduling = before;
    before->slack = prctl(PR_GET_TIMERSLACK);
    prctl(PR_SET_TIMERSLACK, 1);
    dc_process_set_real_time(process, false);
}

static void restore_priority(struct dc_process *process)
{
    struct dc_scheduling *before = process->scheduling;
    if (!before)
        return;
    /* 0 asks for the default slice again; any other would be inherited by the next workload. */
    if (before->attr.policy != SCHED_DEADLINE)
        before->attr.runtime = 0;
    schedule(before);
    prctl(PR_SET_TIMERSLACK, before->slack);
    dc_release(before);
    process->scheduling = NULL;
}

static void set_ending(struct dc_process *process, enum dc_ending ending, int code)
{
    process->ended = true;
    process->outcome.ending = ending;
    process->outcome.code = (uint64_t)code;
    process->outcome.wall_ns = dc_now() - process->exec_called;
}

void dc_process_note_status(struct dc_process *process, int status)
{
    process->stopped_at = WIFSTOPPED(status) ? dc_now() : 0;
    if (WIFEXITED(status))
        set_ending(process, DC_EXITED, WEXITSTATUS(status));
    else if (WIFSIGNALED(status))
        set_ending(process, DC_KILLED, WTERMSIG(status));
    process->reaped = WIFEXITED(status) || WIFSIGNALED(status);
}

/* Adopted orphans too, or a fork storm would fill the process table. */
static void reap(struct dc_process *process)
{
    struct rusage usage;
    int status;
    for (pid_t pid; !process->ended &&
                    (pid = wait4(-1, &status, WNOHANG | WUNTRACED | WCONTINUED, &usage)) > 0;) {
        if (pid != process->pid)
            continue;
        dc_process_note_status(process, status);
        process->outcome.user_ns =
            (uint64_t)usage.ru_utime.tv_sec * DC_SECOND + (uint64_t)usage.ru_utime.tv_usec * DC_US;
    }
}

void dc_process_check_time(struct dc_process *process)
{
    uint64_t timeout = process->launch->workload.timeout_ns, now = dc_now();
    if (process->ended)
        return;
    if (timeout && now >= process->started + timeout)
        set_ending(process, DC_TIMED_OUT, 1);
    else if (process->stopped_at && now >= process->stopped_at + STOP_PATIENCE)
        set_ending(process, DC_STOPPED, 1);
}

int dc_process_wait(struct dc_process *process, uint64_t until, struct dc_error *error)
{
    uint64_t timeout = process->launch->workload.timeout_ns;
    while (!process->ended) {
        uint64_t time_out = timeout ? process->started + timeout : DC_NEVER;
        uint64_t give_up = process->stopped_at ? process->stopped_at + STOP_PATIENCE : DC_NEVER;
        uint64_t wake = DC_MIN(until, DC_MIN(time_out, give_up));
        uint64_t now = wake == DC_NEVER ? 0 : dc_now();
        struct timespec left = dc_timespec(wake - DC_MIN(wake, now));
        int signal = sigtimedwait(&process->watched, NULL, wake == DC_NEVER ? NULL : &left);
        if (signal > 0 && signal != SIGCHLD)
            return dc_interrupted(signal, error);
        if (signal == SIGCHLD)
            reap(process);
        dc_process_check_time(process);
        if (dc_now() >= until)
            break;
    }
    return 0;
}

void dc_process_end(struct dc_process *process)
{
    if (process->pid && !process->reaped) {
        kill(-process->pid, SIGKILL);
        kill(process->pid, SIGKILL);
    }
    /* Stopping the group halts a fork storm. Its number is still ours while we have a child in it.
     */
    siginfo_t any;
    bool has_children = waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
    if (process->pid && has_children) {
        bool group_lives = process->reaped && waitid(P_PGID, (id_t)process->pid, &any,
                                                     WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
        if (group_lives)
            kill(-process->pid, SIGSTOP);
        process->outcome.left_running = dc_end_descendants(NULL);
    }
    process->pid = 0;
    restore_priority(process);
}

int dc_process_run(struct dc_launch *launch, struct dc_run_outcome *outcome, struct dc_error *error)
{
    struct dc_process process;
    bool failed =
        dc_process_hold(&process, launch, error) || dc_process_see_through(&process, error);
    dc_process_end(&process);
    *outcome = process.outcome;
    return failed ? -1 : 0;
}

static int describe_failure(const char *what, const char *otherwise,
                            const struct dc_workload *workload,
                            const struct dc_run_outcome *outcome, struct dc_error *error)
{
    struct dc_pool *pool = dc_pool_new();
    const char *remedy = "See why with --show-output";
    if (outcome->ending == DC_EXITED) {
        dc_fail(error, DC_FAILURE, "%s exited with status %" PRIu64, what, outcome->code);
    } else if (outcome->ending == DC_KILLED) {
        dc_fail(error, DC_FAILURE, "%s was killed by signal %" PRIu64 " (%s)", what, outcome->code,
                strsignal((int)outcome->code));
    } else if (outcome->ending == DC_TIMED_OUT) {
        dc_fail(error, DC_FAILURE, "%s timed out after %s, and its processes were killed", what,
                dc_time_text(pool, workload->timeout_ns));
        remedy = "Raise --timeout";
    } else {
        dc_fail(error, DC_FAILURE, "%s was stopped by a signal for %s, so it was killed", what,
                dc_time_text(pool, STOP_PATIENCE));
        remedy = "If it reads the terminal, give it --input";
    }
    dc_pool_free(pool);
    return dc_remedy(error, "%s%s.", remedy, otherwise);
}

int dc_process_prepare(const struct dc_launch *launch, struct dc_error *error)
{
    const struct dc_workload *workload = &launch->workload;
    if (!workload->prepare)
        return 0;
    struct dc_launch shell = *launch;
    struct dc_run_outcome outcome;
    shell.workload.argv = (const char *const[]){"sh", "-c", workload->prepare, NULL};
    shell.workload.input = NULL;
    shell.workload.controls = (struct dc_controls){0};
    shell.path = "/bin/sh";
    shell.envp = (const char *const *)environ;
    if (dc_process_run(&shell, &outcome, error))
        return -1;
    if (outcome.ending == DC_EXITED && outcome.code == 0)
        return 0;
    return describe_failure("the --prepare command", "", workload, &outcome, error);
}

int dc_finish_check(const struct dc_workload *workload, const struct dc_run_outcome *outcome,
                    struct dc_error *error)
{
    if (workload->ignore_failure || (outcome->ending == DC_EXITED && outcome->code == 0))
        return 0;
    struct dc_pool *pool = dc_pool_new();
    const char *what =
        dc_format(pool, "the workload (%.200s)", dc_quote_command(pool, workload->argv));
    describe_failure(what, ", or go on regardless with --ignore-failure", workload, outcome, error);
    dc_pool_free(pool);
    return -1;
}
