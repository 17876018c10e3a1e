#include "symbol/location.h"

#include <inttypes.h>
#include <search.h>
#include <string.h>

static int text_order(const char *a, const char *b)
{
    return a == b ? 0 : !a || !b ? !b - !a : strcmp(a, b);
}

static int location_order(const void *a, const void *b)
{
    const struct dc_location *x = a, *y = b;
    if (x->offset != y->offset)
        return x->offset < y->offset ? -1 : 1;
    if (x->has_offset != y->has_offset)
        return x->has_offset - y->has_offset;
    int order = text_order(x->symbol, y->symbol);
    return order ? order : text_order(x->object, y->object);
}

size_t dc_location_number(struct dc_locations *locations, struct dc_location location)
{
    struct dc_location **found = tfind(&location, &locations->tree, location_order);
    if (found) {
        if ((*found)->address != location.address)
            (*found)->address = 0;
        return (*found)->number;
    }
    if (location.has_offset && locations->most_offsets &&
        locations->offsets == locations->most_offsets)
        return dc_location_number(
            locations, (struct dc_location){location.object, .symbol = "[further addresses]"});
    struct dc_location *added = dc_new(locations->pool, struct dc_location, 1);
    *added = location;
    added->number = locations->all.len;
    locations->offsets += location.has_offset;
    dc_append(locations->pool, &locations->all, added);
    if (!tsearch(added, &locations->tree, location_order))
        dc_out_of_memory();
    return added->number;
}

void dc_leave_to_pool(void *item)
{
    (void)item;
}

void dc_locations_close(struct dc_locations *locations)
{
    tdestroy(locations->tree, dc_leave_to_pool);
    locations->tree = NULL;
}

const char *dc_location_name(struct dc_pool *pool, const struct dc_location *location)
{
    if (!location->has_offset)
        return location->symbol ? location->symbol : location->object;
    uint64_t offset = (uint64_t)location->offset;
    return dc_format(pool, "%s%c0x%" PRIx64, location->object, location->offset < 0 ? '-' : '+',
                     location->offset < 0 ? -offset : offset);
}
