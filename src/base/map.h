/* The one hash map. Entries stay in the order they came, so an entry's index numbers its key. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

struct dc_map_type {
    uint64_t (*hash)(const void *key);
    bool (*equal)(const void *a, const void *b);
};

/* For keys that are a uint64_t. */
extern const struct dc_map_type dc_number_map;

struct dc_map_entry {
    const void *key;
    void *value;
    uint64_t hash;
};

/* Zeroed, it is an empty map whose keys are strings. It borrows its keys. */
struct dc_map {
    const struct dc_map_type *type;
    DC_ARRAY(struct dc_map_entry) entries;
    uint32_t *buckets; /* each an entry's index plus 1 */
    size_t bucket_count;
};

/* NULL if the key is absent. Entries move when one is added. */
struct dc_map_entry *dc_map_find(const struct dc_map *map, const void *key);
/* The key's value, or NULL. */
void *dc_map_get(const struct dc_map *map, const void *key);
/* Finds the entry, or adds it with a NULL value. The caller may then point `key` at a copy. */
struct dc_map_entry *dc_map_add(struct dc_pool *pool, struct dc_map *map, const void *key);
/* The index of the key's entry, which is added if it is new. */
size_t dc_map_number(struct dc_pool *pool, struct dc_map *map, const void *key);
/* Gives the memory back before its pool goes, and leaves the map empty. */
void dc_map_clear(struct dc_map *map);

/* Each mixes more into a hash, which starts at 0. The text may be NULL. */
uint64_t dc_hash_number(uint64_t hash, uint64_t number);
uint64_t dc_hash_bytes(uint64_t hash, const void *bytes, size_t length);
uint64_t dc_hash_text(uint64_t hash, const char *text);
