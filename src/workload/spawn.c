/*
 * The child shares our memory until it execs, as after vfork, which saves copying page tables for
 * every run. Unlike vfork, we go on meanwhile and open its counters. They share errno too, so while
 * the child is at work we only wait.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "workload/controls.h"
#include "workload/process.h"

/* After the controls, by number. */
enum { STEP_DIRECTORY = DC_CONTROLS, STEP_INPUT, STEP_OUTPUT, STEP_EXEC, STEP_NONE };

#define CHILD_CODE __attribute__((no_sanitize("address")))

static void wait_while(atomic_int *word, int value)
{
    while (atomic_load(word) == value)
        syscall(SYS_futex, word, FUTEX_WAIT, value, NULL, NULL, 0);
}

static bool redirect(const char *path, int flags, int first, int last)
{
    int fd = open(path, flags);
    for (int target = first; fd >= 0 && target <= last; target++)
        if (dup2(fd, target) < 0)
            return false;
    return fd >= 0 && ((fd >= first && fd <= last) || close(fd) == 0);
}

/* Gives the step that failed. */
CHILD_CODE static int become_workload(struct dc_process *process)
{
    const struct dc_launch *launch = process->launch;
    const struct dc_workload *workload = &launch->workload;
    /* A group of its own: Ctrl-C is ours to pass on, and its `kill 0` is not our end. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int control = dc_controls_apply(launch);
    if (control >= 0 || !launch->path)
        return control >= 0 ? control : STEP_NONE;
    if (!redirect(workload->input ? workload->input : "/dev/null", O_RDONLY, 0, 0))
        return STEP_INPUT;
    /* Even shown output goes to stderr, so that a report on stdout stays whole. */
    if (workload->show_output ? dup2(2, 1) < 0 : !redirect("/dev/null", O_WRONLY, 1, 2))
        return STEP_OUTPUT;
    for (int i = 0; i < 2 && launch->passed[i]; i++)
        if (dup2(launch->passed[i], DC_FIRST_PASSED_FD + i) < 0)
            return STEP_EXEC;
    if (workload->directory && chdir(workload->directory))
        return STEP_DIRECTORY;

    struct rlimit files;
    if (launch->file_limit && getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = launch->file_limit;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    sigset_t none;
    sigemptyset(&none);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    signal(SIGTTOU, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    process->exec_called = dc_now();
    execve(launch->path, (char *const *)workload->argv, (char *const *)launch->envp);
    return STEP_EXEC;
}

CHILD_CODE static int child_main(void *argument)
{
    struct dc_process *process = argument;
    wait_while(&process->released, 0);
    process->failed_step = become_workload(process);
    process->failed_errno = errno;
    return 127;
}

static int hold(struct dc_process *process, const struct dc_launch *launch, struct dc_error *error)
{
    /* Only one child at a time is short of its exec. */
    static _Alignas(max_align_t) char stack[256 << 10];
    *process = (struct dc_process){.launch = launch, .holding = 1, .failed_step = STEP_NONE};
    dc_interrupting_signals(&process->watched);
    sigaddset(&process->watched, SIGCHLD);
    if (launch->workload.attach.duration_ns)
        return 0;
    /* The kernel clears `holding` and wakes us when the child execs or dies. */
    process->pid =
        clone(child_main, stack + sizeof(stack), CLONE_VM | CLONE_CHILD_CLEARTID | SIGCHLD, process,
              NULL, NULL, &process->holding);
    if (process->pid > 0)
        return 0;
    process->pid = 0;
    dc_fail(error, DC_FAILURE, "can't start a process: %s", strerror(errno));
    return dc_remedy(error, "Check 'ulimit -u' and the free memory.");
}

int dc_process_hold(struct dc_process *process, struct dc_launch *launch, struct dc_error *error)
{
    *process = (struct dc_process){.launch = launch};
    if (dc_launch_find(launch, error) || hold(process, launch, error))
        return -1;
    /* Otherwise a real-time workload could keep us from its time-out. */
    if (launch->workload.controls.on[DC_FIFO])
        dc_process_raise_priority(process);
    return 0;
}

int dc_process_check_start(const struct dc_process *process, struct dc_error *error)
{
    const struct dc_workload *workload = &process->launch->workload;
    int step = process->failed_step, cause = process->failed_errno;
    if (step == STEP_NONE)
        return 0;
    if (step < DC_CONTROLS)
        return dc_controls_blame((enum dc_control)step, cause, error);
    const char *what = step == STEP_DIRECTORY                  ? workload->directory
                       : step == STEP_EXEC                     ? workload->argv[0]
                       : step == STEP_INPUT && workload->input ? workload->input
                                                               : "/dev/null";
    dc_fail(error, DC_FAILURE, "can't %s '%s': %s", step == STEP_EXEC ? "run" : "open", what,
            strerror(cause));
    if (step == STEP_EXEC && (cause == ENOEXEC || cause == ENOENT))
        return dc_remedy(error, "A script needs a #! line with an interpreter that exists, and a "
                                "program must be built for this machine.");
    return dc_remedy(error, "Check that it exists and that you may use it.");
}

int dc_process_release(struct dc_process *process, bool waits, struct dc_error *error)
{
    /* This one is a property of memory, so the child's change is ours as well. */
    bool sets_thp = process->launch->workload.controls.on[DC_NO_THP];
    int thp = sets_thp ? prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) : 0;
    process->exec_called = process->started = dc_now();
    atomic_store(&process->released, 1);
    syscall(SYS_futex, &process->released, FUTEX_WAKE, 1, NULL, NULL, 0);
    if (!process->pid || (!waits && !sets_thp))
        return 0;

    wait_while(&process->holding, 1);
    process->started = dc_now();
    if (sets_thp && thp == 0)
        prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
    return dc_process_check_start(process, error);
}

int dc_process_try_controls(struct dc_launch *launch, struct dc_error *error)
{
    bool any = false;
    for (int control = 0; control < DC_CONTROLS; control++)
        any |= launch->workload.controls.on[control];
    if (!any)
        return 0;
    struct dc_launch pathless = dc_launch_other(launch, launch->workload.argv);
    struct dc_process process;
    int status = hold(&process, &pathless, error) ? -1 : dc_process_release(&process, true, error);
    dc_process_end(&process);
    return status;
}
