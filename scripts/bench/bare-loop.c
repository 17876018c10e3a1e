/* bare-loop N PROGRAM: the least that running a program N times can cost. */
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bool run(char **argv)
{
    int status;
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): the yardstick */
    if (pid == 0) {
        execv(argv[0], argv);
        _exit(127);
    }
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    for (long runs = strtol(argv[1], NULL, 10); runs > 0; runs--)
        if (!run(argv + 2))
            return 1;
    return 0;
}
