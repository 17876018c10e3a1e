/* Runs the plot script under a Python that has matplotlib. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* The script's statuses besides 0; scripts/plot has the same. */
enum { SCRIPT_NOTHING_TO_DRAW = 4, SCRIPT_NO_MATPLOTLIB = 69 };

/* An unnamed file that the script can take as its input or output. NULL on failure. */
FILE *python_file(struct dc_error *error);

/* Gives the script's status: 0 or SCRIPT_NOTHING_TO_DRAW. Any other end is an error. */
int python_plot(struct dc_pool *pool, const char *kind, FILE *input, FILE *output,
                struct dc_error *error);
