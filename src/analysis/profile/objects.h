/* Which file of one build is which of another: ./old and ./new, libz.so.1.2 and libz.so.1.3. */
#pragma once

#include "record/functions.h"

/* A map from the name of each object that only `from` has to its name in `to`, if it has one. */
struct dc_map dc_pair_objects(struct dc_pool *pool, const struct dc_function_profile *from,
                              const struct dc_function_profile *to);
