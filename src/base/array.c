#include "base/array.h"

#include <string.h>

void *dc_grow(struct dc_pool *pool, void *at, size_t len, size_t *cap, size_t size)
{
    if (len == *cap) {
        *cap = len + len / 2 + 4;
        at = dc_resize(pool, at, *cap, size);
    }
    memset((char *)at + len * size, 0, size);
    return at;
}
