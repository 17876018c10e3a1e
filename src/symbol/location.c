#include "symbol/location.h"

#include <inttypes.h>
#include <search.h>
#include <string.h>

static int text_order(const char *a, const char *b)
{
    return a == b ? 0 : !a || !b ? !b - !a : strcmp(a, b);
}

static int spot_order(const void *a, const void *b)
{
    const struct dc_spot *x = a, *y = b;
    if (x->offset != y->offset)
        return x->offset < y->offset ? -1 : 1;
    if (x->has_offset != y->has_offset)
        return x->has_offset - y->has_offset;
    int order = text_order(x->symbol, y->symbol);
    return order ? order : text_order(x->object, y->object);
}

size_t dc_spot_number(struct dc_spots *spots, struct dc_spot spot)
{
    struct dc_spot **found = tfind(&spot, &spots->tree, spot_order);
    if (found) {
        if ((*found)->address != spot.address)
            (*found)->address = 0;
        return (*found)->number;
    }
    if (spot.has_offset && spots->most_offsets && spots->offsets == spots->most_offsets)
        return dc_spot_number(spots,
                              (struct dc_spot){spot.object, .symbol = "[further addresses]"});
    struct dc_spot *added = dc_new(spots->pool, struct dc_spot, 1);
    *added = spot;
    added->number = spots->all.len;
    spots->offsets += spot.has_offset;
    dc_append(spots->pool, &spots->all, added);
    if (!tsearch(added, &spots->tree, spot_order))
        dc_out_of_memory();
    return added->number;
}

void dc_leave_to_pool(void *item)
{
    (void)item;
}

void dc_spots_close(struct dc_spots *spots)
{
    tdestroy(spots->tree, dc_leave_to_pool);
    spots->tree = NULL;
}

const char *dc_spot_name(struct dc_pool *pool, const struct dc_spot *spot)
{
    if (!spot->has_offset)
        return spot->symbol ? spot->symbol : spot->object;
    uint64_t offset = (uint64_t)spot->offset;
    return dc_format(pool, "%s%c0x%" PRIx64, spot->object, spot->offset < 0 ? '-' : '+',
                     spot->offset < 0 ? -offset : offset);
}
