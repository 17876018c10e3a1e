/* Asking the installed perf. */
#pragma once

#include "base/program.h"
#include "machine/machine.h"

/*
 * Runs the perf on PATH with these arguments, which end with NULL, and gives what it printed.
 * It sees the machine's sysfs and processor, whatever our own environment says.
 */
enum dc_program_outcome dc_perf_ask(struct dc_pool *pool, const struct dc_machine *machine,
                                    const char *const *arguments, char **output,
                                    struct dc_error *error);
