/* From a symbol to the name that its programmer knows. */
#pragma once

#include <stdbool.h>

#include "base/pool.h"

/* A C++ or Rust name, the latter without its hash. Any other symbol is copied as it is. */
char *dc_demangle(struct dc_pool *pool, const char *symbol);

/* The same without suffixes such as .constprop.0 and .cold, which change from build to build. */
char *dc_source_function(struct dc_pool *pool, const char *symbol);
/* And without a return type. */
char *dc_source_name(struct dc_pool *pool, const char *symbol, bool with_parameters);
