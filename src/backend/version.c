#include "backend/version.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_MS 5000

const char *dc_first_line_of(struct dc_pool *pool, const char *const *argv)
{
    int ends[2];
    pid_t pid;
    posix_spawn_file_actions_t files;
    if (pipe2(ends, O_CLOEXEC))
        return NULL;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    bool started = posix_spawnp(&pid, argv[0], &files, NULL, (char *const *)argv, environ) == 0;
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);

    char text[256] = "";
    struct pollfd output = {.fd = ends[0], .events = POLLIN};
    ssize_t got;
    for (size_t length = 0; poll(&output, 1, PATIENCE_MS) > 0 &&
                            (got = read(ends[0], text + length, sizeof(text) - 1 - length)) > 0;)
        length += (size_t)got;
    close(ends[0]);
    if (started) {
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
    size_t length = strcspn(text, "\n");
    return length ? dc_strndup(pool, text, length) : NULL;
}
