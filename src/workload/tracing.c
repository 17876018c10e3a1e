#include "workload/tracing.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPTIONS                                                                                    \
    (PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |      \
     PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL)

int dc_tracing_obstacle(void)
{
    pid_t child = fork();
    if (child < 0)
        return errno;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (;;)
            pause();
    }
    int cause = ptrace(PTRACE_SEIZE, child, NULL, (long)OPTIONS) ? errno : 0;
    kill(child, SIGKILL);
    waitpid(child, NULL, __WALL);
    return cause;
}

bool dc_trace(struct dc_process *process)
{
    process->is_traced = ptrace(PTRACE_SEIZE, process->pid, NULL, (long)OPTIONS) == 0;
    return process->is_traced;
}

bool dc_is_group_stop(int status)
{
    return status >> 16 == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
}

bool dc_next_stop(struct dc_process *process, struct dc_stop *stop)
{
    struct rusage usage;
    stop->tid = wait4(-1, &stop->status, __WALL | WNOHANG, &usage);
    if (stop->tid == process->pid) {
        process->stopped_at = 0;
        if (!WIFSTOPPED(stop->status) || dc_is_group_stop(stop->status))
            dc_process_note_status(process, stop->status);
        dc_process_note_usage(process, &usage);
    }
    return stop->tid > 0;
}
