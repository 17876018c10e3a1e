#include "measure/window.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "workload/controls.h"

/* A pipe's usual capacity, so that one read cuts no command in two. */
#define MAX_COMMANDS_SIZE 65536

/* Its ends are above the numbers that the workload gets them as. */
static bool make_pipe(int ends[2])
{
    int low[2];
    if (pipe2(low, O_CLOEXEC))
        return false;
    for (size_t i = 0; i < 2; i++) {
        ends[i] = fcntl(low[i], F_DUPFD_CLOEXEC, DC_FIRST_PASSED_FD + 2);
        close(low[i]);
    }
    return ends[0] > 0 && ends[1] > 0;
}

/* Padded with slashes, since the size of the environment moves the stack. */
static const char *path_of(struct dc_pool *pool, int fd)
{
    const char *rest = dc_format(pool, "%d/fd/%d", (int)getpid(), fd);
    return dc_format(pool, "/proc%.*s%s", 20 - (int)strlen(rest), "////////////////", rest);
}

/* perf sets none. These are the ones that its clients look for. */
static const char *const *with_variables(struct dc_pool *pool, const struct dc_window *window)
{
    const char *const variables[] = {
        dc_format(pool, "PERF_CTL_FD=%d", DC_FIRST_PASSED_FD),
        dc_format(pool, "PERF_ACK_FD=%d", DC_FIRST_PASSED_FD + 1),
        dc_format(pool, "PERF_CTL_FD_ACK=%d", DC_FIRST_PASSED_FD + 1),
        dc_format(pool, "PERF_CTL_ACK_FD=%d", DC_FIRST_PASSED_FD + 1),
        dc_format(pool, "PERF_STAT_CTL_FIFO=%s", path_of(pool, window->commands[1])),
        dc_format(pool, "PERF_STAT_ACK_FIFO=%s", path_of(pool, window->acks[0])),
    };
    dc_strings environment = {0};
    for (const char *const *entry = window->launch.envp; *entry; entry++)
        dc_append(pool, &environment, *entry);
    for (size_t i = 0; i < DC_LENGTH(variables); i++)
        dc_environment_put(pool, &environment, variables[i]);
    dc_append(pool, &environment, NULL);
    return environment.at;
}

int dc_window_prepare(struct dc_window *window, struct dc_job *job, struct dc_error *error)
{
    *window = (struct dc_window){.job = job, .opens = DC_NEVER};
    job->is_paused = job->launch->workload.delay_ns;
    if (!job->launch->workload.has_control)
        return 0;
    if (dc_launch_find(job->launch, error))
        return -1;
    if (!make_pipe(window->commands) || !make_pipe(window->acks)) {
        dc_fail(error, DC_FAILURE, "can't make the pipes of --control: %s", strerror(errno));
        return dc_remedy(error, "Raise 'ulimit -n'.");
    }
    fcntl(window->commands[0], F_SETFL, O_NONBLOCK);
    fcntl(window->acks[1], F_SETFL, O_NONBLOCK);
    dc_append(job->pool, &job->polled, {.fd = window->commands[0], .events = POLLIN});
    window->launch = *job->launch;
    window->launch.envp = with_variables(job->pool, window);
    window->launch.passed[0] = window->commands[1];
    window->launch.passed[1] = window->acks[0];
    job->launch = &window->launch;
    return 0;
}

void dc_window_start(struct dc_window *window)
{
    const struct dc_job *job = window->job;
    uint64_t delay = job->launch->workload.delay_ns;
    window->closed = job->process.started;
    window->has_been_open = !delay;
    if (delay && delay != DC_NEVER)
        window->opens = job->process.started + delay;
}

static void set_open(struct dc_window *window, bool open, uint64_t now)
{
    struct dc_job *job = window->job;
    if (job->is_paused != open)
        return;
    job->paused_ns += open ? now - window->closed : 0;
    job->is_paused = !open;
    if (job->backend->pause)
        job->backend->pause(job);
    window->closed = now;
    window->has_been_open = true;
}

static void obey(struct dc_window *window, const char *command, uint64_t now)
{
    static const char ack[] = "ack\n"; /* perf sends its NUL too */
    if (dc_same(command, "enable") || dc_same(command, "disable")) {
        set_open(window, *command == 'e', now);
    } else if (!dc_same(command, "ping")) {
        window->ignored++;
        /* As perf does, answer a command about one event but not an unknown one. */
        if (!dc_starts_with(command, "enable") && !dc_starts_with(command, "disable"))
            return;
    }
    /* It fails only if the workload reads no answers. */
    (void)!write(window->acks[1], ack, sizeof(ack));
}

uint64_t dc_window_serve(struct dc_window *window, uint64_t now)
{
    static char commands[MAX_COMMANDS_SIZE + 1];
    uint64_t before = window->job->paused_ns;
    if (now >= window->opens) {
        window->opens = DC_NEVER;
        set_open(window, true, now);
    }
    ssize_t size = window->commands[0] ? read(window->commands[0], commands, MAX_COMMANDS_SIZE) : 0;
    commands[DC_MAX(size, 0)] = '\0';
    for (char *next = commands; next < commands + size; next += strlen(next) + 1) {
        next[strcspn(next, "\n")] = '\0';
        if (*next)
            obey(window, next, now);
    }
    return window->job->paused_ns - before;
}

void dc_window_finish(struct dc_window *window)
{
    struct dc_job *job = window->job;
    struct dc_run_outcome *outcome = &job->process.outcome;
    uint64_t end = job->process.exec_called + outcome->wall_ns;
    if (job->launch->workload.delay_ns)
        job->paused_ns += job->process.started - job->process.exec_called;
    if (job->is_paused)
        job->paused_ns += end - DC_MIN(window->closed, end);
    outcome->never_enabled = !window->has_been_open;
    outcome->ignored_commands = window->ignored;
}

void dc_window_close(const struct dc_window *window)
{
    for (size_t i = 0; i < 2; i++) {
        if (window->commands[i] > 0)
            close(window->commands[i]);
        if (window->acks[i] > 0)
            close(window->acks[i]);
    }
}
