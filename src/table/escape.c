#include "table/escape.h"

#include <stdio.h>
#include <string.h>

char *dc_visible(struct dc_pool *pool, const char *text)
{
    char *visible = dc_alloc(pool, 4 * strlen(text) + 1, 1), *end = visible;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        end += sprintf(end, *byte < ' ' || *byte > '~' ? "\\x%02x" : "%c", *byte);
    return visible;
}
