#include "base/map.h"

#include <string.h>

#include "base/text.h"

uint64_t dc_hash_number(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return hash ^ hash >> 32;
}

uint64_t dc_hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    const unsigned char *at = bytes;
    uint64_t word;
    size_t left = length;
    for (; left >= sizeof(word); left -= sizeof(word), at += sizeof(word)) {
        memcpy(&word, at, sizeof(word));
        hash = dc_hash_number(hash, word);
    }
    for (word = 0; left--;)
        word = word << 8 | at[left];
    return dc_hash_number(dc_hash_number(hash, word), length);
}

uint64_t dc_hash_text(uint64_t hash, const char *text)
{
    return dc_hash_bytes(hash, text, text ? strlen(text) : 0);
}

static uint64_t hash_number_key(const void *key)
{
    return dc_hash_number(0, *(const uint64_t *)key);
}

static bool is_same_number(const void *a, const void *b)
{
    return *(const uint64_t *)a == *(const uint64_t *)b;
}

const struct dc_map_type dc_number_map = {hash_number_key, is_same_number};

static uint64_t hash_of(const struct dc_map *map, const void *key)
{
    return map->type ? map->type->hash(key) : dc_hash_text(0, key);
}

/* The bucket that holds the key, or the empty one where it belongs. */
static uint32_t *bucket_of(const struct dc_map *map, const void *key, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        uint32_t *bucket = &map->buckets[at & (map->bucket_count - 1)];
        if (!*bucket)
            return bucket;
        const struct dc_map_entry *entry = &map->entries.at[*bucket - 1];
        if (entry->hash == hash &&
            (map->type ? map->type->equal(entry->key, key) : dc_same(entry->key, key)))
            return bucket;
    }
}

struct dc_map_entry *dc_map_find(const struct dc_map *map, const void *key)
{
    uint32_t found = map->entries.len ? *bucket_of(map, key, hash_of(map, key)) : 0;
    return found ? &map->entries.at[found - 1] : NULL;
}

void *dc_map_get(const struct dc_map *map, const void *key)
{
    const struct dc_map_entry *entry = dc_map_find(map, key);
    return entry ? entry->value : NULL;
}

static void grow(struct dc_pool *pool, struct dc_map *map)
{
    dc_release(map->buckets);
    map->bucket_count = DC_MAX(2 * map->bucket_count, 16);
    map->buckets = dc_new(pool, uint32_t, map->bucket_count);
    uint32_t number = 0;
    dc_each (entry, &map->entries)
        *bucket_of(map, entry->key, entry->hash) = ++number;
}

size_t dc_map_number(struct dc_pool *pool, struct dc_map *map, const void *key)
{
    if (2 * map->entries.len >= map->bucket_count)
        grow(pool, map);
    uint64_t hash = hash_of(map, key);
    uint32_t *bucket = bucket_of(map, key, hash);
    if (!*bucket) {
        dc_append(pool, &map->entries, {key, NULL, hash});
        *bucket = (uint32_t)map->entries.len;
    }
    return *bucket - 1;
}

struct dc_map_entry *dc_map_add(struct dc_pool *pool, struct dc_map *map, const void *key)
{
    size_t number = dc_map_number(pool, map, key);
    return &map->entries.at[number];
}

void dc_map_clear(struct dc_map *map)
{
    dc_release(map->entries.at);
    dc_release(map->buckets);
    *map = (struct dc_map){.type = map->type};
}
