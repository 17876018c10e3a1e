/*
 * The supervisor answers twice, each time with a struct dc_error: after --setup, and at its end.
 * A byte from us asks it for the cleanups, and the end of our input makes it end at once.
 */
#include "workload/setup.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "workload/outcome.h"
#include "workload/process.h"

#define GRACE (5 * DC_SECOND)
#define SIGNAL_CHECK_MS 50

/* Leaves what the command started running. Gives up if the socket has something to say. */
static int run_shell(int socket, const struct dc_launch *launch, const char *what,
                     const char *command, struct dc_error *error)
{
    struct dc_pool *pool = launch->pool;
    struct dc_launch shell = dc_launch_shell(pool, launch, command);
    struct dc_process process;
    dc_pollfds polled = {0};
    dc_append(pool, &polled, {.fd = socket, .events = POLLIN});
    int status = dc_process_hold(&process, &shell, error);
    if (!status)
        status = dc_process_release(&process, true, error);
    while (!status && !process.ended && !polled.at->revents)
        status = dc_process_wait(&process, pool, &polled, DC_NEVER, error);
    if (process.pid && !process.reaped)
        kill(-process.pid, SIGKILL);
    if (status)
        return -1;
    if (!process.ended)
        return dc_fail(error, DC_FAILURE, "%s was killed before its end", what);
    return dc_check_shell(what, &shell.workload, &process.outcome, error);
}

static bool await_request(int socket)
{
    char request;
    /* Nobody waits for a server's orphans meanwhile, so the kernel has to reap them. */
    signal(SIGCHLD, SIG_IGN);
    bool asked = recv(socket, &request, 1, 0) == 1;
    signal(SIGCHLD, SIG_DFL);
    return asked;
}

static _Noreturn void supervise(int socket, const struct dc_launch *launch,
                                const dc_strings *cleanups)
{
    struct dc_error of_setup = {0}, of_cleanups = {0};
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (launch->workload.setup)
        run_shell(socket, launch, "the --setup command", launch->workload.setup, &of_setup);
    send(socket, &of_setup, sizeof(of_setup), MSG_NOSIGNAL);
    if (await_request(socket))
        dc_each (cleanup, cleanups)
            run_shell(socket, launch, "the --cleanup command", *cleanup, &of_cleanups);
    dc_end_descendants(NULL);
    send(socket, &of_cleanups, sizeof(of_cleanups), MSG_NOSIGNAL);
    _exit(0);
}

/* As fork, but the new process is an orphan that we don't adopt. Its parent gets 1. */
static int fork_orphan(void)
{
    int status = -1;
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    pid_t child = fork();
    if (child == 0) {
        pid_t orphan = fork();
        if (orphan != 0)
            _exit(orphan < 0);
        return 0;
    }
    if (child > 0)
        waitpid(child, &status, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return status == 0 ? 1 : -1;
}

static bool has_answer(const struct dc_setup *setup)
{
    return poll(&(struct pollfd){.fd = setup->socket, .events = POLLIN}, 1, SIGNAL_CHECK_MS) > 0;
}

static int take_answer(struct dc_setup *setup, struct dc_error *error)
{
    struct dc_error answer;
    setup->answers_due--;
    if (recv(setup->socket, &answer, sizeof(answer), 0) != sizeof(answer)) {
        dc_fail(error, DC_FAILURE, "the process that runs --setup and --cleanup was killed");
        return dc_remedy(error, "Look for a server that --setup left running.");
    }
    if (!answer.fault)
        return 0;
    *error = answer;
    return -1;
}

int dc_setup_start(struct dc_setup *setup, const struct dc_launch *launch,
                   const dc_strings *cleanups, struct dc_error *error)
{
    int ends[2];
    *setup = (struct dc_setup){0};
    if (!launch->workload.setup && !cleanups->len)
        return 0;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) {
        dc_fail(error, DC_FAILURE, "can't run --setup or --cleanup: %s", strerror(errno));
        return dc_remedy(error, "Raise 'ulimit -n'.");
    }
    int forked = fork_orphan();
    close(ends[forked ? 1 : 0]);
    if (!forked)
        supervise(ends[1], launch, cleanups);
    if (forked < 0) {
        close(ends[0]);
        dc_fail(error, DC_FAILURE, "can't start a process for --setup or --cleanup");
        return dc_remedy(error, "Check 'ulimit -u' and the free memory.");
    }
    *setup = (struct dc_setup){.socket = ends[0], .answers_due = 2};
    while (!has_answer(setup))
        if (dc_check_interrupt(error))
            return -1;
    return take_answer(setup, error);
}

int dc_setup_end(struct dc_setup *setup, bool is_orphaned, struct dc_error *error)
{
    if (!setup->answers_due)
        return 0;
    uint64_t deadline = is_orphaned ? dc_now() + GRACE : DC_NEVER;
    struct dc_error ignored;
    int status = 0;
    send(setup->socket, "", 1, MSG_NOSIGNAL);
    while (setup->answers_due) {
        if (!status && dc_check_interrupt(error)) {
            status = -1;
            deadline = DC_MIN(deadline, dc_now() + GRACE);
        }
        if (dc_now() >= deadline)
            shutdown(setup->socket, SHUT_WR);
        if (!has_answer(setup))
            continue;
        /* An earlier answer is that of a --setup that was interrupted. */
        if (status || setup->answers_due > 1)
            take_answer(setup, &ignored);
        else
            status = take_answer(setup, error);
    }
    close(setup->socket);
    return status;
}
