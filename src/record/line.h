/* A run as one line of JSON. Not through jansson, whose integers end at 2^63. */
#pragma once

#include "base/error.h"
#include "record/run.h"

/* With its newline. */
char *dc_line_write(struct dc_pool *pool, const struct dc_run *run);

/* `run` starts zeroed; passing it again reuses its memory. */
int dc_line_read(struct dc_pool *pool, const char *line, struct dc_run *run,
                 struct dc_error *error);
