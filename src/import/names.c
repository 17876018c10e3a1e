#include "import/names.h"

#include <string.h>

void dc_names_add_bytes(struct dc_pool *pool, struct dc_names *names, const void *bytes,
                        size_t length)
{
    if (names->length + length >= names->room) {
        names->room = 2 * (names->length + length) + 64;
        names->bytes = dc_resize(pool, names->bytes, names->room, 1);
    }
    memcpy(names->bytes + names->length, bytes, length);
    names->length += length;
}

void dc_names_add_text(struct dc_pool *pool, struct dc_names *names, const char *text)
{
    dc_names_add_bytes(pool, names, text ? text : "", text ? strlen(text) + 1 : 1);
}

static size_t start_of(const struct dc_names *names, size_t number)
{
    return number ? names->ends.at[number - 1] : 0;
}

static uint64_t hash_bytes(const char *bytes, size_t length)
{
    uint64_t hash = length;
    for (size_t at = 0; at < length; at += sizeof(hash)) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, DC_MIN(sizeof(word), length - at));
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static uint32_t *find_slot(const struct dc_names *names, size_t start, size_t end)
{
    const char *bytes = names->bytes + start;
    for (size_t at = hash_bytes(bytes, end - start);; at++) {
        uint32_t *slot = &names->slots[at & (names->slot_count - 1)];
        if (!*slot)
            return slot;
        size_t other = start_of(names, *slot - 1);
        if (names->ends.at[*slot - 1] - other == end - start &&
            memcmp(names->bytes + other, bytes, end - start) == 0)
            return slot;
    }
}

static void grow_slots(struct dc_pool *pool, struct dc_names *names)
{
    dc_release(names->slots);
    names->slot_count = DC_MAX(2 * names->slot_count, 64);
    names->slots = dc_new(pool, uint32_t, names->slot_count);
    for (size_t i = 0; i < names->count; i++)
        *find_slot(names, start_of(names, i), names->ends.at[i]) = (uint32_t)i + 1;
}

bool dc_names_finish(struct dc_pool *pool, struct dc_names *names, size_t *number)
{
    if (2 * names->count >= names->slot_count)
        grow_slots(pool, names);
    size_t start = start_of(names, names->count);
    uint32_t *slot = find_slot(names, start, names->length);
    bool is_new = !*slot;
    if (is_new) {
        dc_append(pool, &names->ends, names->length);
        *slot = (uint32_t)++names->count;
    } else {
        names->length = start;
    }
    *number = *slot - 1;
    return is_new;
}

void dc_names_release(struct dc_names *names)
{
    dc_release(names->bytes);
    dc_release(names->ends.at);
    dc_release(names->slots);
    *names = (struct dc_names){0};
}
