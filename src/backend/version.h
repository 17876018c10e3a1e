/* For a back end's `version`, where another program does the counting. */
#pragma once

#include "base/pool.h"

/* The first line that the command prints, or NULL. `argv` ends with NULL. */
const char *dc_first_line_of(struct dc_pool *pool, const char *const *argv);
