/* The "parts" of a run's line: a list of objects, each with the number of its row in the pass. */
#pragma once

#include <jansson.h>

#include "record/run.h"

/* NULL if the run has none. */
json_t *dc_parts_pack(const struct dc_run *run);
/* Gives each of the run's entries its parts, in the pool. False if they are damaged. */
bool dc_parts_unpack(struct dc_pool *pool, json_t *list, struct dc_run *run);
/* Gives back what that took, so that a long file is read in little memory. */
void dc_parts_release(struct dc_entry *entry);
