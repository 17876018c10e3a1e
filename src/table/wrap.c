#include "table/wrap.h"

#include <ctype.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "base/text.h"
#include "table/escape.h"

/* wcwidth goes by the locale, but our text is UTF-8 whatever the user's says. */
static size_t character_width(uint32_t code)
{
    static locale_t utf8;
    if (code < 0x80)
        return 1;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    int width = wcwidth((wchar_t)code);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

size_t dc_text_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        struct dc_character next = dc_character_at(text);
        width += character_width(next.code);
        text += next.length;
    }
    return width;
}

static bool in_number(const char *at)
{
    return strchr("0123456789,.+-", at[-1]) && strchr("0123456789,.%", *at);
}

/* The space of "120 (28)" and of "337 ms" holds its two sides together. */
static bool is_break(const char *at)
{
    if (*at != ' ' || !isdigit((unsigned char)at[-1]))
        return *at == ' ';
    return at[1] != '(' && !(at[1] && strchr("num", at[1]) && at[2] == 's');
}

/* In bytes. */
static size_t first_line(const char *text, size_t width)
{
    size_t clauses = 0, words = 0, letters = 0;
    for (size_t at = 0, used = 0; used <= width || !letters;) {
        if (!text[at])
            return at;
        if (at && is_break(text + at))
            words = at;
        if (at && words == at && text[at - 1] == ';' && used > width / 2)
            clauses = at;
        if (at && !in_number(text + at))
            letters = at;
        struct dc_character next = dc_character_at(text + at);
        used += character_width(next.code);
        at += next.length;
    }
    return clauses ? clauses : words ? words : letters;
}

dc_strings dc_wrap(struct dc_pool *pool, const char *text, size_t width)
{
    dc_strings lines = {0};
    do {
        size_t length = first_line(text, width);
        dc_append(pool, &lines, dc_strndup(pool, text, length));
        text += length + strspn(text + length, " ");
    } while (*text);
    return lines;
}

dc_strings dc_wrap_command(struct dc_pool *pool, const char *text, size_t width)
{
    static const char continued[] = " \\";
    dc_strings lines = {0};
    const char *space = NULL;
    bool quoted = false;
    for (const char *at = text; *at; at++) {
        if (space && (size_t)(at - text) + strlen(continued) > width) {
            dc_append(pool, &lines,
                      dc_format(pool, "%.*s%s", (int)(space - text), text, continued));
            text = space + 1;
            space = NULL;
        }
        if (*at == '\\' && !quoted && at[1])
            at++;
        else if (*at == '\'')
            quoted = !quoted;
        else if (*at == ' ' && !quoted)
            space = at;
    }
    dc_append(pool, &lines, text);
    return lines;
}
