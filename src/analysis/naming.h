/* Names for rows in sentences: as short as will tell them apart. */
#pragma once

#include "record/dataset.h"

/* What differs among some rows. Start from zero, and add each row's key. */
struct dc_naming {
    const struct dc_key *first;
    bool workloads, sets;
};
void dc_naming_add(struct dc_naming *naming, const struct dc_key *key);

/* "cycles:u", or "cycles:u (gcc, level=2, emulated)". */
char *dc_row_name(struct dc_pool *pool, const struct dc_naming *naming, const struct dc_key *key);
