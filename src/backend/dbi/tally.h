/* Adds up the tool's blocks: decodes their instructions, and finds the function of each. */
#pragma once

#include "backend/reference.h"
#include "symbol/address_maps.h"

/* Set the first three and zero the rest. */
struct dc_dbi_tally {
    struct dc_pool *pool;
    bool wants_kinds;
    struct dc_object_cache *objects; /* NULL unless functions are wanted */
    struct dc_totals totals;
    struct dc_map functions;
    const char *undecoded; /* where an instruction could not be decoded, or NULL */
};

/* Takes the blocks of one message. False if they are malformed. */
bool dc_dbi_tally_add(struct dc_dbi_tally *tally, const char *path, const uint8_t *blocks,
                      size_t size);
dc_function_counts dc_dbi_tally_functions(const struct dc_dbi_tally *tally,
                                          enum dc_quantity quantity);
