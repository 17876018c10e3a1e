#include "io/guard.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload/supervise.h"

static _Noreturn void watch(pid_t worker, const sigset_t *signals, const dc_pids *inherited)
{
    for (;;) {
        int status, number = sigwaitinfo(signals, NULL);
        if (number == SIGTSTP) {
            kill(worker, SIGSTOP);
            raise(SIGSTOP);
            kill(worker, SIGCONT);
        } else if (number > 0 && number != SIGCHLD) {
            kill(worker, number);
        } else if (waitpid(worker, &status, WNOHANG) == worker) {
            if (WIFSIGNALED(status))
                dc_end_descendants(inherited);
            _exit(WIFSIGNALED(status) ? DC_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status));
        }
    }
}

void guard_start(void)
{
    /* A shell that execs us may leave us children, which are not ours to end. */
    struct dc_pool *pool = dc_pool_new();
    dc_pids inherited = dc_children(pool);
    struct dc_supervision supervision;
    sigset_t signals;
    dc_supervise(&supervision);
    dc_interrupting_signals(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTSTP);
    sigprocmask(SIG_BLOCK, &signals, NULL);

    pid_t parent = getpid(), worker = fork();
    if (worker > 0)
        watch(worker, &signals, &inherited);
    /* A group of its own, so that killing ours leaves it time to clean up. */
    if (worker == 0) {
        signal(SIGTTOU, SIG_IGN);
        signal(DC_SIGNAL_ORPHANED, SIG_DFL);
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, DC_SIGNAL_ORPHANED);
        if (getppid() != parent)
            _exit(DC_FAILURE);
    }
    sigprocmask(SIG_SETMASK, &supervision.mask, NULL);
    dc_pool_free(pool);
}
