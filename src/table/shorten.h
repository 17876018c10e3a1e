/* Functions' names, which templates can make longer than any line. */
#pragma once

#include "base/pool.h"

/* In `width` bytes, which is 20 or more. What is deepest in brackets goes first, then the middle.
 */
const char *dc_shorten(struct dc_pool *pool, const char *name, size_t width);
