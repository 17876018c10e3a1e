#include "symbol/location.h"

#include <inttypes.h>

#include "base/demangle.h"
#include "base/text.h"

static uint64_t hash_location(const void *key)
{
    const struct dc_location *location = key;
    return dc_hash_text(dc_hash_text((uint64_t)location->offset, location->object),
                        location->symbol);
}

static bool is_same_location(const void *first, const void *second)
{
    const struct dc_location *a = first, *b = second;
    return a->offset == b->offset && a->has_offset == b->has_offset &&
           dc_same(a->symbol, b->symbol) && dc_same(a->object, b->object);
}

size_t dc_location_number(struct dc_locations *locations, struct dc_location location)
{
    static const struct dc_map_type by_name = {hash_location, is_same_location};
    locations->numbers.type = &by_name;
    struct dc_location *found = dc_map_get(&locations->numbers, &location);
    if (found) {
        if (found->address != location.address)
            found->address = 0;
        return found->number;
    }
    if (location.has_offset && locations->max_offsets &&
        locations->offsets == locations->max_offsets)
        return dc_location_number(
            locations, (struct dc_location){location.object, .symbol = "[further addresses]"});
    struct dc_location *added = dc_new(locations->pool, struct dc_location, 1);
    *added = location;
    added->number = locations->all.len;
    locations->offsets += location.has_offset;
    dc_append(locations->pool, &locations->all, added);
    dc_map_add(locations->pool, &locations->numbers, added)->value = added;
    return added->number;
}

const char *dc_location_name(struct dc_pool *pool, const struct dc_location *location)
{
    if (!location->has_offset)
        return location->symbol ? dc_demangle(pool, location->symbol) : location->object;
    uint64_t offset = (uint64_t)location->offset;
    return dc_format(pool, "%s%c0x%" PRIx64, location->object, location->offset < 0 ? '-' : '+',
                     location->offset < 0 ? -offset : offset);
}
