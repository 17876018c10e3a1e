/* Users' text stays text in every output. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/pool.h"

/* Safe for a terminal: control characters and bytes that aren't UTF-8 become \n, \x1b and so on. */
char *dc_visible(struct dc_pool *pool, const char *text);

/* One step through text that may not be UTF-8. */
struct dc_character {
    uint32_t code; /* the byte itself where it is not valid */
    size_t length; /* in bytes; 1 where it is not valid */
    bool valid;
};
struct dc_character dc_character_at(const char *text);

/* Whether it steers a terminal or reorders the text around it: C0, C1, bidi and line controls. */
bool dc_is_control(uint32_t code);
