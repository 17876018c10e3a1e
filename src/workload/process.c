/* Waiting for a workload, and ending it. */
#include "workload/process.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "workload/outcome.h"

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

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * DC_SECOND + (uint64_t)time.tv_usec * DC_US;
}

void dc_process_note_usage(struct dc_process *process, const struct rusage *usage)
{
    process->outcome.user_ns = nanoseconds(usage->ru_utime);
    process->outcome.system_ns = nanoseconds(usage->ru_stime);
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
        dc_process_note_usage(process, &usage);
    }
}

static uint64_t time_out_of(const struct dc_process *process)
{
    const struct dc_workload *workload = &process->launch->workload;
    uint64_t timeout =
        process->pid ? workload->timeout_ns : workload->delay_ns + workload->attach.duration_ns;
    return timeout ? process->started + timeout : DC_NEVER;
}

static uint64_t stop_limit_of(const struct dc_process *process)
{
    return process->stopped_at ? process->stopped_at + DC_MAX_STOPPED_TIME : DC_NEVER;
}

/* Returns when a signal is pending too, and leaves it so: 1 if one may be, 0 if not, or -1. */
static int poll_with_signals(struct dc_process *process, struct dc_pool *pool, dc_pollfds *polled,
                             const struct timespec *longest, struct dc_error *error)
{
    if (process->signals <= 0)
        process->signals = signalfd(-1, &process->watched, SFD_CLOEXEC);
    if (process->signals < 0) {
        dc_fail(error, DC_FAILURE, "can't watch the workload: %s", strerror(errno));
        return dc_remedy(error, "Raise 'ulimit -n'.");
    }
    dc_append(pool, polled, {.fd = process->signals, .events = POLLIN});
    return ppoll(polled->at, polled->len--, longest, NULL) != 0;
}

int dc_process_wait(struct dc_process *process, struct dc_pool *pool, dc_pollfds *polled,
                    uint64_t until, struct dc_error *error)
{
    static const struct timespec at_once;
    uint64_t wake = DC_MIN(until, DC_MIN(time_out_of(process), stop_limit_of(process)));
    uint64_t now = wake == DC_NEVER ? 0 : dc_now();
    struct timespec left = dc_timespec(wake - DC_MIN(wake, now));
    const struct timespec *longest = wake == DC_NEVER ? NULL : &left;
    int pending = polled->len ? poll_with_signals(process, pool, polled, longest, error) : 1;
    if (pending < 0)
        return -1;
    int signal =
        pending ? sigtimedwait(&process->watched, NULL, polled->len ? &at_once : longest) : 0;
    if (signal > 0 && signal != SIGCHLD)
        return dc_interrupted(signal, error);
    if (signal == SIGCHLD && !process->is_traced)
        reap(process);

    if (!process->ended && dc_now() >= time_out_of(process))
        set_ending(process, process->pid ? DC_TIMED_OUT : DC_EXITED, process->pid > 0);
    else if (!process->ended && dc_now() >= stop_limit_of(process))
        set_ending(process, DC_STOPPED, 1);
    /* What it wrote just before its end must be seen too. */
    if (process->ended && polled->len)
        ppoll(polled->at, polled->len, &at_once, NULL);
    return process->reaped ? dc_process_check_start(process, error) : 0;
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
    if (process->signals > 0)
        close(process->signals);
    process->pid = process->signals = 0;
    restore_priority(process);
}
