#include "workload/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/number.h"
#include "workload/controls.h"
#include "workload/process.h"

/* A real-time task that spins can freeze a CPU, so `fifo` never runs without a limit. */
#define FIFO_TIMEOUT (60 * DC_SECOND)

const char *dc_launch_from_here(const struct dc_launch *launch, const char *path)
{
    const char *directory = launch->workload.directory;
    return directory && *path != '/' ? dc_format(launch->pool, "%s/%s", directory, path) : path;
}

/* 0, or the errno that exec would give. */
static int obstacle(const struct dc_launch *launch, const char *path)
{
    struct stat status;
    path = dc_launch_from_here(launch, path);
    if (stat(path, &status))
        return errno;
    return !S_ISREG(status.st_mode) ? EISDIR : access(path, X_OK) ? errno : 0;
}

int dc_launch_find(struct dc_launch *launch, struct dc_error *error)
{
    const char *name = launch->workload.argv[0], *search = getenv("PATH");
    int cause = ENOENT;
    if (launch->path || !name)
        return 0;
    if (strchr(name, '/')) {
        cause = obstacle(launch, name);
        launch->path = cause ? NULL : name;
    } else if (*name) {
        dc_strings folders = dc_split(launch->pool, search ? search : DC_FIXED_PATH, ':');
        if (launch->workload.bundled)
            dc_append(launch->pool, &folders, launch->workload.bundled);
        dc_each (folder, &folders) {
            const char *path = dc_format(launch->pool, "%s/%s", **folder ? *folder : ".", name);
            if (!launch->path && !obstacle(launch, path))
                launch->path = path;
        }
    }
    if (launch->path)
        return 0;
    dc_fail(error, DC_FAILURE, "can't run '%s': %s", name,
            cause == ENOENT ? "program not found" : strerror(cause));
    if (cause == ENOENT && strchr(name, ' ') && launch->workload.argv[1])
        return dc_remedy(error, "To compare commands, write detcount run --command 'A' --command "
                                "'B'. For one command, give each word separately after --.");
    if (cause == ENOENT && strpbrk(name, " |><="))
        return dc_remedy(error, "No shell is involved. Give each word separately after --, or ask "
                                "for a shell: -- sh -c 'COMMAND'.");
    if (cause == ENOENT && !strchr(name, '/') && !obstacle(launch, name))
        return dc_remedy(error, "It is not on PATH; write ./%s.", name);
    return dc_remedy(error, cause == EACCES ? "Make it executable with chmod +x."
                                            : "Check its spelling and PATH, or give its path.");
}

static bool may_make_files(const struct dc_workload *workload)
{
    return workload->setup || workload->prepare;
}

static int check_input(const struct dc_workload *workload, struct dc_error *error)
{
    struct stat status;
    if (!workload->input || (may_make_files(workload) && access(workload->input, F_OK)))
        return 0;
    if (stat(workload->input, &status) || access(workload->input, R_OK)) {
        dc_fail(error, DC_USAGE, "--input: can't read %s: %s", workload->input, strerror(errno));
        return dc_remedy(error, "Give a file for the workload's standard input.");
    }
    if (S_ISREG(status.st_mode) || S_ISCHR(status.st_mode))
        return 0;
    dc_fail(error, DC_USAGE, "--input: %s is not a file that every run can read anew",
            workload->input);
    return dc_remedy(error, "Save the input to a file first.");
}

int dc_launch_init(struct dc_pool *pool, struct dc_launch *launch, const struct dc_machine *machine,
                   const struct dc_workload *workload, struct dc_error *error)
{
    *launch = (struct dc_launch){
        .pool = pool, .workload = *workload, .shell_timeout_ns = workload->timeout_ns};
    if (workload->controls.on[DC_FIFO] && !workload->timeout_ns)
        launch->workload.timeout_ns = FIFO_TIMEOUT;
    if (check_input(workload, error) || dc_controls_prepare(launch, machine, error) ||
        (!may_make_files(workload) && dc_launch_find(launch, error)))
        return -1;
    return dc_process_try_controls(launch, error);
}

struct dc_launch dc_launch_other(const struct dc_launch *launch, const char *const *argv)
{
    struct dc_launch other = *launch;
    other.workload.argv = argv;
    other.path = other.program = other.interpreter = NULL;
    other.identity = (struct dc_identity){0};
    return other;
}

struct dc_launch dc_launch_shell(struct dc_pool *pool, const struct dc_launch *launch,
                                 const char *command)
{
    const char *const words[] = {"sh", "-c", command, NULL};
    struct dc_launch shell =
        dc_launch_other(launch, memcpy(dc_alloc(pool, 1, sizeof(words)), words, sizeof(words)));
    shell.workload.input = NULL;
    shell.workload.delay_ns = 0;
    shell.workload.has_control = false;
    shell.workload.attach = (struct dc_attach_to){0};
    shell.target = NULL;
    shell.workload.controls = (struct dc_controls){0};
    shell.workload.timeout_ns = launch->shell_timeout_ns;
    shell.path = "/bin/sh";
    shell.envp = (const char *const *)environ;
    return shell;
}

bool dc_launch_is_privileged(const struct dc_launch *launch)
{
    struct stat status;
    if (!launch->path)
        return false;
    const char *path = dc_launch_from_here(launch, launch->path);
    return stat(path, &status) == 0 &&
           (status.st_mode & (S_ISUID | S_ISGID) ||
            (geteuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}
