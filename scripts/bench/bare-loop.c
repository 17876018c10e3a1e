/* bare-loop N PROGRAM: the least that running a program N times can cost. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    for (long runs = strtol(argv[1], NULL, 10); runs > 0; runs--) {
        int status;
        pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): the yardstick */
        if (pid == 0) {
            execv(argv[2], argv + 2);
            _exit(127);
        }
        if (pid < 0 || waitpid(pid, &status, 0) != pid || status)
            return 1;
    }
    return 0;
}
