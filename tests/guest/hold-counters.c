/* hold-counters N COMMAND...: runs the command while N counters of CPU 0 are pinned, as one is by
 * the NMI watchdog. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: hold-counters N COMMAND...");
    struct perf_event_attr attr = {
        .size = sizeof(attr),
        .type = PERF_TYPE_HARDWARE,
        .config = PERF_COUNT_HW_INSTRUCTIONS,
        .pinned = 1,
    };
    for (long held = strtol(argv[1], NULL, 10); held > 0; held--)
        if (syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC) < 0)
            err(1, "perf_event_open");
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        err(127, "%s", argv[2]);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(1, "can't run %s", argv[2]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
