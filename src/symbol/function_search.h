/* Where the functions of --function begin, in the files that a run maps. */
#pragma once

#include "base/error.h"
#include "symbol/address_maps.h"

struct dc_function_entry {
    size_t function; /* its name's index */
    uint64_t start;  /* an offset in the file */
    uint64_t size;
};
typedef DC_ARRAY(struct dc_function_entry) dc_function_entries;

/* For one run. Set the first three and zero the rest. */
struct dc_function_search {
    struct dc_pool *pool;
    struct dc_object_cache *objects;
    const dc_strings *names;
    struct dc_map files; /* what was found in each, by its image */
};

/*
 * Appends the entries in one of the files that `program` maps, which may be itself. A library is
 * searched only for the names that the program lacks. Fails if a name is not of one plain function.
 */
int dc_function_search_in(struct dc_function_search *search, const char *program, const char *path,
                          dc_function_entries *entries, struct dc_error *error);
/* After the run: fails if a name was in none of its files. */
int dc_function_search_check(const struct dc_function_search *search, struct dc_error *error);

/* The offset in the file of the function with just that symbol, or 0. */
uint64_t dc_symbol_offset(struct dc_object_cache *objects, const char *path, const char *symbol);
