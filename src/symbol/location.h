/* Places where samples fall, named so that they are the same in every process and run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/map.h"

struct dc_location {
    const char *object; /* a file's name without its folder, or a word such as "[heap]" */
    const char *symbol; /* or NULL */
    bool has_offset;
    int64_t offset;
    uint64_t address; /* of the variable or page, if that was always the same; else 0 */
    size_t number;
};

/* Gives each location a number, from 0. Set `pool` and zero the rest. */
struct dc_locations {
    struct dc_pool *pool;
    size_t max_offsets; /* further ones are taken together, by object; 0 for no limit */
    DC_ARRAY(struct dc_location *) all;
    size_t offsets;
    struct dc_map numbers;
};

/* The location's strings must last as long as the pool. */
size_t dc_location_number(struct dc_locations *locations, struct dc_location location);

/* "main", "libz.so.1+0x3a10" or "[vdso]". Symbols are demangled. */
const char *dc_location_name(struct dc_pool *pool, const struct dc_location *location);
