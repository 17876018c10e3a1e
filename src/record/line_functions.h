/* A run's "functions": {"OBJECT": {"SYMBOL": [a count for each row of the pass]}}. */
#pragma once

#include <jansson.h>

#include "record/run.h"

/* NULL if no row has any. */
json_t *dc_functions_pack(const struct dc_run *run);
/* Into the entries that the run has. False if it has another shape. */
bool dc_functions_unpack(struct dc_pool *pool, json_t *objects, struct dc_run *run);
