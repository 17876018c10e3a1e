#include "formula/scanner.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

#define SPACE " \t\r\n\v\f"
#define DIGITS "0123456789"
#define OPERATORS "+-*/%<>&|^"

static struct dc_token character(const char *at)
{
    return (struct dc_token){*at, at, at + !!*at, .name = NULL};
}

static struct dc_token word(const char *start, const char *end, const char *name)
{
    struct dc_token token = {DC_TOKEN_NAME, start, end, .name = name};
    if (strchr(DIGITS ".", *start) && dc_parse_real(name, &token.number))
        token.kind = DC_TOKEN_NUMBER;
    return token;
}

static size_t number_length(const char *text)
{
    size_t length = strspn(text, DIGITS ".");
    if (!length || tolower((unsigned char)text[length]) != 'e')
        return length;
    size_t sign = text[length + 1] == '-' || text[length + 1] == '+';
    size_t digits = strspn(text + length + 1 + sign, DIGITS);
    return digits ? length + 1 + sign + digits : length;
}

static const char *end_of_name(const char *at)
{
    while (isalnum((unsigned char)*at) || (*at && strchr("_.:@?", *at)) || (*at == '\\' && at[1]))
        at += *at == '\\' ? 2 : 1;
    return at;
}

struct dc_token dc_scan_metric(struct dc_pool *pool, const char *at)
{
    at += strspn(at, SPACE);
    if (strchr(OPERATORS "(),", *at))
        return character(at);
    const char *end = DC_MAX(end_of_name(at + (*at == '#')), at + number_length(at));
    if (end == at)
        return (struct dc_token){DC_TOKEN_BAD, at, at + 1, .name = NULL};
    char *name = dc_alloc(pool, (size_t)(end - at) + 1, 1), *next = name;
    for (const char *c = at; c < end; c++)
        *next++ = *(c += *c == '\\');
    if (dc_same(name, "NaN"))
        return (struct dc_token){DC_TOKEN_NUMBER, at, end, name, NAN};
    return *at == '#' ? (struct dc_token){DC_TOKEN_CONSTANT, at, end, .name = name}
                      : word(at, end, name);
}

/* The commas in cpu/a=1,b=2/ separate nothing. A breakpoint's one slash opens no terms. */
static const char *end_of_event(const char *start)
{
    const char *limit = start + strcspn(start, SPACE "()");
    bool in_terms = false;
    for (const char *c = start; c < limit; c++) {
        in_terms ^= *c == '/' && !dc_starts_with(start, "mem:");
        if (*c == ',' && !(in_terms && memchr(c, '/', (size_t)(limit - c))))
            return c;
    }
    return limit;
}

struct dc_token dc_scan_derive(struct dc_pool *pool, const char *at)
{
    at += strspn(at, SPACE);
    if (strchr("(),-", *at) || (strchr(OPERATORS, *at) && strchr(SPACE "(", at[1])))
        return character(at);
    if (*at == '"') {
        const char *close = strchr(at + 1, '"');
        if (!close || close == at + 1)
            return (struct dc_token){DC_TOKEN_BAD, at, at + 1, .name = NULL};
        return (struct dc_token){DC_TOKEN_QUOTED, at, close + 1,
                                 .name = dc_strndup(pool, at + 1, (size_t)(close - at - 1))};
    }
    const char *end = end_of_event(at);
    return word(at, end, dc_strndup(pool, at, (size_t)(end - at)));
}
