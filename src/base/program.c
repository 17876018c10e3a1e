#include "base/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

/* perf takes well under a second, and prints a few megabytes for the largest servers. */
enum { PATIENCE_SECONDS = 10, MAX_OUTPUT_MB = 256, CHUNK = 1 << 16 };

/* What it writes to stdout or stderr. */
struct stream {
    int pipe[2];
    char *text;
    size_t length, room;
};

/* 0, or the errno. It leads a process group, since it may be a script with children. */
static int start(const char *const *argv, char *const *envp, struct stream streams[2], pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (pipe2(streams[0].pipe, O_CLOEXEC) || pipe2(streams[1].pipe, O_CLOEXEC))
        return errno;
    if (posix_spawn_file_actions_init(&actions) || posix_spawnattr_init(&attributes) ||
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP) ||
        posix_spawn_file_actions_adddup2(&actions, streams[0].pipe[1], STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, streams[1].pipe[1], STDERR_FILENO) ||
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0))
        dc_out_of_memory();
    int failure = posix_spawnp(child, argv[0], &actions, &attributes, (char *const *)argv, envp);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static void close_end(struct stream *stream, int end)
{
    if (stream->pipe[end] >= 0)
        close(stream->pipe[end]);
    stream->pipe[end] = -1;
}

static void read_some(struct dc_pool *pool, struct stream *stream)
{
    if (stream->room <= stream->length + CHUNK) {
        stream->room = 2 * (stream->length + CHUNK);
        stream->text = dc_resize(pool, stream->text, stream->room, 1);
    }
    ssize_t got = read(stream->pipe[0], stream->text + stream->length, CHUNK);
    if (got > 0)
        stream->length += (size_t)got;
    else if (got == 0 || errno != EINTR)
        close_end(stream, 0);
    stream->text[stream->length] = '\0';
}

/* Reads until it has ended. Gives NULL, or why it had to be killed. */
static const char *collect(struct dc_pool *pool, pid_t child, struct stream streams[2], int *status)
{
    uint64_t deadline = dc_now() + PATIENCE_SECONDS * DC_SECOND;
    const char *fault = NULL;
    while (!fault) {
        struct pollfd ready[] = {{streams[0].pipe[0], POLLIN, 0}, {streams[1].pipe[0], POLLIN, 0}};
        bool is_drained = ready[0].fd < 0 && ready[1].fd < 0;
        if (is_drained && waitpid(child, status, WNOHANG) != 0)
            return NULL;
        poll(ready, 2, is_drained ? 1 : 100);
        for (int i = 0; i < 2; i++)
            if (ready[i].revents)
                read_some(pool, &streams[i]);
        if (dc_now() > deadline)
            fault = dc_format(pool, "did not end within %d seconds", PATIENCE_SECONDS);
        if ((streams[0].length + streams[1].length) >> 20 >= MAX_OUTPUT_MB)
            fault = dc_format(pool, "printed more than %d MB", MAX_OUTPUT_MB);
    }
    kill(-child, SIGKILL);
    while (waitpid(child, status, 0) < 0 && errno == EINTR)
        continue;
    return fault;
}

static void explain_status(const char *command, int status, const char *said,
                           struct dc_error *error)
{
    enum { MAX_QUOTED = 200 };
    said += strspn(said, " \t\r\n");
    dc_error_set(error, DC_CANNOT, "'%s' ended with %s %d%s%.*s", command,
                 WIFEXITED(status) ? "status" : "signal",
                 WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), *said ? ": " : "",
                 (int)DC_MIN(strcspn(said, "\r\n"), MAX_QUOTED), said);
}

enum dc_program_outcome dc_program_output(struct dc_pool *pool, const char *const *argv,
                                          char *const *envp, char **output, struct dc_error *error)
{
    const char *command = dc_quote_command(pool, argv);
    struct stream streams[2] = {{.pipe = {-1, -1}}, {.pipe = {-1, -1}}};
    pid_t child = 0;
    int status = 0, failure = start(argv, envp, streams, &child);
    for (int i = 0; i < 2; i++)
        close_end(&streams[i], 1);
    const char *fault = failure ? NULL : collect(pool, child, streams, &status);
    for (int i = 0; i < 2; i++)
        close_end(&streams[i], 0);
    *output = streams[0].text;

    if (failure == ENOENT)
        dc_error_set(error, DC_CANNOT, "%s is not on PATH", *argv);
    else if (failure)
        dc_error_set(error, DC_CANNOT, "%s can't be run: %s", *argv, strerror(failure));
    else if (fault)
        dc_error_set(error, DC_CANNOT, "'%s' %s", command, fault);
    else if (status)
        explain_status(command, status, streams[1].text, error);
    return failure || fault ? DC_PROGRAM_UNUSABLE
           : status         ? DC_PROGRAM_REFUSED
                            : DC_PROGRAM_ANSWERED;
}

const char *dc_first_line_of(struct dc_pool *pool, const char *const *argv)
{
    struct dc_error ignored;
    char *output;
    dc_program_output(pool, argv, environ, &output, &ignored);
    size_t length = output ? strcspn(output, "\n") : 0;
    return length ? dc_strndup(pool, output, length) : NULL;
}
