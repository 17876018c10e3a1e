/* Users' text stays text in every output. */
#pragma once

#include "base/pool.h"

/* Safe for a terminal: control characters and bytes that aren't UTF-8 become \n, \x1b and so on. */
char *dc_visible(struct dc_pool *pool, const char *text);
