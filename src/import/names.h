/* Numbers byte strings from 0 in the order they come, so that arrays can be indexed by them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

/* A zeroed one is empty. */
struct dc_names {
    size_t count;
    char *bytes; /* the names end to end, and then the one being spelt */
    size_t length, room;
    dc_indexes ends;
    uint32_t *slots; /* a hash table of numbers, each plus 1 */
    size_t slot_count;
};

/* These add a part to the name being spelt. NULL is the same as "". */
void dc_names_add_bytes(struct dc_pool *pool, struct dc_names *names, const void *bytes,
                        size_t length);
void dc_names_add_text(struct dc_pool *pool, struct dc_names *names, const char *text);

/* Ends the name and gives its number. True if it is new. */
bool dc_names_finish(struct dc_pool *pool, struct dc_names *names, size_t *number);

/* Gives the memory back before its pool goes, and leaves it empty. */
void dc_names_release(struct dc_names *names);
