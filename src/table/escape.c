#include "table/escape.h"

#include <stdio.h>
#include <string.h>

struct dc_character dc_character_at(const char *text)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    struct dc_character byte = {.code = bytes[0], .length = 1, .valid = bytes[0] < 0x80};
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return byte;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return byte;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < least[length] || code > 0x10ffff || surrogate)
        return byte;
    return (struct dc_character){.code = code, .length = length, .valid = true};
}

bool dc_is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e ||
           code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfeff;
}

char *dc_visible(struct dc_pool *pool, const char *text)
{
    static const char *const named[' '] = {['\t'] = "\\t", ['\n'] = "\\n", ['\r'] = "\\r"};
    size_t size = 4 * strlen(text) + 1, used = 0;
    char *visible = dc_alloc(pool, size, 1);
    while (*text) {
        struct dc_character next = dc_character_at(text);
        char *end = visible + used;
        if (next.valid && !dc_is_control(next.code))
            used += (size_t)snprintf(end, size - used, "%.*s", (int)next.length, text);
        else if (next.code < ' ' && named[next.code])
            used += (size_t)snprintf(end, size - used, "%s", named[next.code]);
        else
            used += (size_t)snprintf(end, size - used, next.length == 1 ? "\\x%02x" : "\\u%04x",
                                     next.code);
        text += next.length;
    }
    return visible;
}
