#include "workload/supervise.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload/proc.h"

void dc_interrupting_signals(sigset_t *signals)
{
    struct sigaction hangup;
    sigemptyset(signals);
    sigaddset(signals, SIGINT);
    sigaddset(signals, SIGTERM);
    sigaddset(signals, SIGQUIT);
    sigaddset(signals, DC_SIGNAL_ORPHANED);
    if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
        sigaddset(signals, SIGHUP);
}

void dc_supervise(struct dc_supervision *supervision)
{
    sigset_t signals;
    dc_interrupting_signals(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGCONT);
    /* If our parent ignored it, the kernel would throw exit statuses away. */
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &supervision->mask);
    prctl(PR_GET_CHILD_SUBREAPER, &supervision->was_subreaper);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void dc_supervise_end(const struct dc_supervision *supervision)
{
    /* One that came too late to stop anything must not stop the report. */
    struct dc_error late;
    while (!sigismember(&supervision->mask, SIGINT) && dc_check_interrupt(&late))
        continue;
    prctl(PR_SET_CHILD_SUBREAPER, supervision->was_subreaper);
    sigprocmask(SIG_SETMASK, &supervision->mask, NULL);
}

int dc_interrupted(int signal, struct dc_error *error)
{
    return dc_fail(error, DC_SIGNAL + signal, "interrupted by signal %d (%s)", signal,
                   strsignal(signal));
}

int dc_check_interrupt(struct dc_error *error)
{
    const struct timespec now = {0};
    sigset_t signals;
    dc_interrupting_signals(&signals);
    int signal = sigtimedwait(&signals, NULL, &now);
    return signal > 0 ? dc_interrupted(signal, error) : 0;
}

bool dc_was_suspended(void)
{
    const struct timespec now = {0};
    sigset_t continued;
    sigemptyset(&continued);
    sigaddset(&continued, SIGCONT);
    return sigtimedwait(&continued, NULL, &now) == SIGCONT;
}

dc_pids dc_children(struct dc_pool *pool)
{
    return dc_children_of(pool, getpid());
}

static bool is_among(const dc_pids *pids, pid_t wanted)
{
    if (pids)
        dc_each (pid, pids)
            if (*pid == wanted)
                return true;
    return false;
}

/* Kills this generation, whose children then become ours. Gives how many there were. */
static size_t end_children(const dc_pids *spared, uint64_t *living)
{
    struct dc_pool *pool = dc_pool_new();
    dc_pids children = dc_children(pool), killed = {0};
    size_t ended = 0;
    dc_each (child, &children) {
        if (is_among(spared, *child))
            continue;
        /* A traced child also reports that it has stopped. */
        int status;
        if (waitpid(*child, &status, WNOHANG | __WALL) == *child && !WIFSTOPPED(status)) {
            ended++;
            continue;
        }
        ++*living;
        /* Its own group, if it leads one, at once: a fork storm could outrun us otherwise. */
        kill(-*child, SIGKILL);
        /* A set-uid child may be beyond us, and then waiting would never end. */
        if (kill(*child, SIGKILL) == 0)
            dc_append(pool, &killed, *child);
    }
    /* A traced thread must be reaped before its leader can be, so take whatever ends. */
    if (killed.len && !spared)
        waitpid(-1, NULL, __WALL);
    else
        dc_each (child, &killed)
            waitpid(*child, NULL, __WALL);
    ended += killed.len;
    dc_pool_free(pool);
    return ended;
}

uint64_t dc_end_descendants(const dc_pids *spared)
{
    uint64_t living = 0, later = 0;
    for (uint64_t *tally = &living;; tally = &later) {
        pid_t reaped = 0;
        while (!spared && (reaped = waitpid(-1, NULL, WNOHANG | __WALL)) > 0)
            continue;
        if (reaped < 0 || !end_children(spared, tally))
            return living;
    }
}
