/* Everything about starting a workload that is the same for each of its runs. */
#pragma once

#include "machine/machine.h"
#include "plan/experiment.h"
#include "record/dataset.h"

/* A shell can name descriptors up to 9. */
#define DC_FIRST_PASSED_FD 8

struct dc_launch {
    struct dc_pool *pool;
    struct dc_workload workload; /* with any time-out that a control requires */
    const char *path;            /* of the program; NULL until it is found */
    const char *const *envp;
    uint64_t shell_timeout_ns; /* the user's own */
    int cpu;                   /* to pin it to, or -1 */
    uint64_t file_limit;       /* on open files, to put back for it; 0 leaves ours */
    int passed[2];             /* descriptors for it to have from DC_FIRST_PASSED_FD on; or 0 */
    struct dc_target *target;  /* where the workload attaches; else NULL */

    /* workload/identity.h sets these. The paths are from our own folder. */
    const char *program, *interpreter;
    struct dc_identity identity;
};

/*
 * Checks the input, builds the environment and, unless --setup or --prepare may yet make it, finds
 * the program. Tries the controls. Call dc_supervise first.
 */
int dc_launch_init(struct dc_pool *pool, struct dc_launch *launch, const struct dc_machine *machine,
                   const struct dc_workload *workload, struct dc_error *error);

/* A path of the workload's, as seen from our own folder. */
const char *dc_launch_from_here(const struct dc_launch *launch, const char *path);

/* Sets `path`, from PATH and then the bundled workloads. */
int dc_launch_find(struct dc_launch *launch, struct dc_error *error);

/* The same launch for another command, such as one that wraps the workload. */
struct dc_launch dc_launch_other(const struct dc_launch *launch, const char *const *argv);

/* For --setup, --prepare and --cleanup, which are under none of the workload's controls. */
struct dc_launch dc_launch_shell(struct dc_pool *pool, const struct dc_launch *launch,
                                 const char *command);

/* Whether the program is set-uid, set-gid or has capabilities: counters can't follow those. */
bool dc_launch_is_privileged(const struct dc_launch *launch);
