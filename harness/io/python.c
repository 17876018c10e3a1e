#include "io/python.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "io/assets.h"

/* What a version manager's stand-in for a missing Python exits with. */
enum { NOT_RUNNABLE = 126, NOT_FOUND = 127 };

FILE *python_file(struct dc_error *error)
{
    int descriptor = memfd_create("detcount-plot", MFD_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (file)
        return file;
    dc_fail(error, DC_FAILURE, "can't make a file in memory: %s", strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

/* The first on PATH is often a virtual environment's, without the distribution's packages. */
static dc_strings candidates(struct dc_pool *pool, const char *chosen)
{
    dc_strings pythons = {0};
    if (chosen) {
        dc_append(pool, &pythons, chosen);
        return pythons;
    }
    const char *path = getenv("PATH");
    dc_strings folders = dc_split(pool, dc_format(pool, "%s:/usr/bin", path ? path : ""), ':');
    dc_each (folder, &folders)
        if (**folder == '/')
            dc_add_once(pool, &pythons, "%s/python3", *folder);
    return pythons;
}

/* Gives the status as a shell would. */
static int run_script(const char *const *argv, FILE *input, FILE *output)
{
    lseek(fileno(input), 0, SEEK_SET);
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        return DC_FAILURE;
    if (child == 0) {
        /* It ends with us, however we end. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() == parent && dup2(fileno(input), STDIN_FILENO) >= 0 &&
            dup2(fileno(output), STDOUT_FILENO) >= 0)
            execvp(argv[0], (char *const *)argv);
        _exit(NOT_FOUND);
    }
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return DC_FAILURE;
    return WIFEXITED(status) ? WEXITSTATUS(status) : DC_SIGNAL + WTERMSIG(status);
}

int python_plot(struct dc_pool *pool, const char *kind, FILE *input, FILE *output,
                struct dc_error *error)
{
    const char *folder = asset_folder(pool, ASSET_SCRIPTS);
    const char *script = folder ? dc_format(pool, "%s/plot", folder) : NULL;
    if (!script || access(script, R_OK)) {
        dc_fail(error, DC_FAILURE, "can't find the plot script");
        return dc_remedy(error, "Run detcount from its build folder, or install it with make.");
    }
    const char *chosen = getenv("DETCOUNT_PYTHON");
    chosen = chosen && *chosen ? chosen : NULL;
    dc_strings pythons = candidates(pool, chosen);
    dc_each (python, &pythons) {
        int status = run_script((const char *[]){*python, "-B", script, kind, NULL}, input, output);
        if (status == 0 || status == SCRIPT_NOTHING_TO_DRAW)
            return status;
        if (status != SCRIPT_NO_MATPLOTLIB && status != NOT_RUNNABLE && status != NOT_FOUND) {
            dc_fail(error, DC_FAILURE, "%s %s ended with status %d", *python, script, status);
            return dc_remedy(error, "Draw less with --events, or set DETCOUNT_PYTHON to another.");
        }
    }
    dc_fail(error, DC_CANNOT, "plots need Python 3.9 and matplotlib 3.4 or later, and %s",
            chosen ? dc_format(pool, "DETCOUNT_PYTHON (%s) is not that", chosen)
                   : "no python3 on PATH has them");
    return dc_remedy(error, "Install the package python3-matplotlib, or run 'python3 -m pip "
                            "install matplotlib'. DETCOUNT_PYTHON names the Python to use.");
}
