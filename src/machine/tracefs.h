/* Finds tracefs, where the kernel lists its tracepoints. */
#pragma once

#include "base/terms.h"
#include "machine/machine.h"

struct dc_tracefs {
    const char *path; /* NULL if it can't be read */
    int mount;        /* the descriptor that holds a private mount, or -1 */
    /* Without a path: why not, as a clause, and the command that would fix it, if any. */
    enum dc_status status;
    const char *cause, *command;
};

/* Where none is mounted, root gets a detached mount that no other process sees. */
struct dc_tracefs dc_tracefs_open(struct dc_pool *pool, const struct dc_machine *machine);
/* Its command as a sentence, or NULL. */
const char *dc_tracefs_remedy(struct dc_pool *pool, const struct dc_tracefs *tracefs);
void dc_tracefs_close(struct dc_tracefs *tracefs);
