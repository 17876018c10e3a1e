/* Asking the installed perf. */
#pragma once

#include "machine/machine.h"

enum dc_perf_outcome {
    DC_PERF_ANSWERED,
    DC_PERF_REFUSED,  /* it ended with an error, as an older one does at an option that it lacks */
    DC_PERF_UNUSABLE, /* it is missing or does not end, so asking again is of no use */
};

/*
 * Runs the perf on PATH with these arguments, which end with NULL, and gives what it printed.
 * It sees the machine's sysfs and processor, whatever our own environment says.
 */
enum dc_perf_outcome dc_perf_ask(struct dc_pool *pool, const struct dc_machine *machine,
                                 const char *const *arguments, char **output,
                                 struct dc_error *error);
