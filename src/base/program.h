/* Asking another program, such as perf or Valgrind. Workloads are the runner's to start. */
#pragma once

#include "base/error.h"
#include "base/pool.h"

enum dc_program_outcome {
    DC_PROGRAM_ANSWERED,
    DC_PROGRAM_REFUSED,  /* it ended with an error, as an older one does at an option that it lacks
                          */
    DC_PROGRAM_UNUSABLE, /* it is missing or does not end, so asking again is of no use */
};

/* Looks on PATH, and gives what it printed. `argv` ends with NULL. */
enum dc_program_outcome dc_program_output(struct dc_pool *pool, const char *const *argv,
                                          char *const *envp, char **output, struct dc_error *error);
/* The first line that it prints, or NULL. */
const char *dc_first_line_of(struct dc_pool *pool, const char *const *argv);
