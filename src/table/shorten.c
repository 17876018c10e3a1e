#include "table/shorten.h"

#include <string.h>

#include "table/escape.h"

#define ELLIPSIS "..."

/* The brackets of operator< and operator<< open nothing, nor does that of Rust's <T as U>::f. */
static bool opens(const char *name, const char *at)
{
    static const char word[] = "operator";
    const size_t length = sizeof(word) - 1;
    if (*at != '<' || at == name)
        return *at == '(';
    at -= at[-1] == '<';
    return (size_t)(at - name) < length || memcmp(at - length, word, length) != 0;
}

/* Leaves out what is within `kept` or more brackets. */
static char *without_nested(struct dc_pool *pool, const char *name, size_t kept)
{
    char *brief = dc_alloc(pool, strlen(name) + 1, sizeof(ELLIPSIS)), *end = brief;
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        depth -= depth && strchr(">)", *at);
        if (depth < kept)
            *end++ = *at;
        if (opens(name, at) && ++depth == kept && at[1] != ')')
            end = stpcpy(end, ELLIPSIS);
    }
    return brief;
}

const char *dc_shorten(struct dc_pool *pool, const char *name, size_t width)
{
    const char *brief = name;
    for (size_t kept = 3; kept && strlen(brief) > width; kept--)
        brief = without_nested(pool, name, kept);
    if (strlen(brief) <= width)
        return brief;
    /* The end has the function's own name, and the start its namespace. */
    size_t head = 0, tail, length = strlen(brief), room = width - strlen(ELLIPSIS);
    while (head < room / 3)
        head += dc_character_at(brief + head).length;
    for (tail = head; head + length - tail > room;)
        tail += dc_character_at(brief + tail).length;
    return dc_format(pool, "%.*s" ELLIPSIS "%s", (int)head, brief, brief + tail);
}
