/* The names of addresses within one ELF file, or within the kernel. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

struct dc_symbol {
    uint64_t start, size;
    const char *name; /* NULL for a function that only the unwind table knows */
};
typedef DC_ARRAY(struct dc_symbol) dc_symbols; /* ascending */

struct dc_code_name {
    uint64_t start, size; /* 0 for a function that the file imports */
    const char *name;
    bool is_indirect; /* an IFUNC */
};

struct dc_segment {
    uint64_t address, offset, file_size, size;
    bool executable;
};

/* Addresses are the file's own, as nm and addr2line have them. */
struct dc_image {
    DC_ARRAY(struct dc_segment) segments; /* none if it could not be read */
    dc_symbols functions, variables;
    dc_symbols frames;                   /* the bounds of functions, which stripping leaves */
    DC_ARRAY(struct dc_code_name) names; /* of functions, with every alias, in no order */
    bool has_symbol_table;
};

/* Symbols come from the file and from its debug file, found by build id. */
struct dc_image dc_image_read(struct dc_pool *pool, const char *path);
/* From a file like /proc/kallsyms. Empty if it hides the addresses. */
struct dc_image dc_image_of_kernel(struct dc_pool *pool, const char *path);

/* What to take from an address in a mapping of its code to get the file's. False if unknown. */
bool dc_image_bias(const struct dc_image *image, uint64_t start, uint64_t offset, uint64_t *bias);
const struct dc_segment *dc_image_segment(const struct dc_image *image, uint64_t address);
/* The symbol that covers the address, or NULL. */
const struct dc_symbol *dc_symbol_at(const dc_symbols *symbols, uint64_t address);
