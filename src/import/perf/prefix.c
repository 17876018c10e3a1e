#include "import/perf/prefix.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum { EPOCH_DIGITS = 10 };

/* 0 unless it is one, in UTF-8 or Latin-1. After other non-ASCII text it is a garbled mark. */
static size_t no_break_length(const char *at, char before)
{
    if ((unsigned char)before > 0x7f && (*at == '\xa0' || dc_is_digit(at[strspn(at, "\u00a0")])))
        return 0;
    return dc_starts_with(at, "\u00a0") ? 2 : *at == '\xa0';
}

void dc_perf_clean_line(char *text)
{
    if (!strchr(text, '\x1b') && !strchr(text, '\xa0'))
        return;
    char *to = text, before = '\0';
    for (const char *from = text; *from;) {
        size_t no_break = no_break_length(from, before);
        if (from[0] == '\x1b' && from[1] == '[') {
            from += 2 + strspn(from + 2, "0123456789;?");
            from += isalpha((unsigned char)*from) != 0;
        } else {
            before = *to++ = (char)(no_break ? ' ' : *from);
            from += DC_MAX(no_break, 1);
        }
    }
    *to = '\0';
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_letter(char c)
{
    return isalpha((unsigned char)c);
}

/* A time of day, or the seconds since 1970. */
static bool has_time(struct dc_span text)
{
    for (const char *at = text.at, *end = at + text.length; at < end; at++) {
        size_t digits = dc_count_digits(at);
        if (digits >= EPOCH_DIGITS && at[digits] == '.')
            return true;
        at += digits;
        if (digits && end - at >= 6 && at[0] == ':' && dc_count_digits(at + 1) == 2 &&
            at[3] == ':' && dc_count_digits(at + 4) == 2)
            return true;
    }
    return false;
}

bool dc_prefix_has_mark(struct dc_span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (strchr(">|]", text.at[i]) || dc_starts_with(text.at + i, "//"))
            return true;
    return has_time(text);
}

bool dc_prefix_ends_in_mark(struct dc_span prefix)
{
    size_t start = prefix.length;
    while (start && !is_blank(prefix.at[start - 1]))
        start--;
    return dc_prefix_has_mark((struct dc_span){prefix.at + start, prefix.length - start});
}

static bool is_within_time(const char *line, const char *at)
{
    size_t back = DC_MIN((size_t)(at - line), strlen("0:00:"));
    return has_time((struct dc_span){at - back, back + strnlen(at, strlen("00:00"))});
}

bool dc_prefix_may_end(const char *line, const char *at)
{
    if (at == line || is_blank(at[-1]))
        return false;
    if (*at && !is_blank(*at))
        return strchr(":>]|", at[-1]) && (isalnum((unsigned char)*at) || strchr("<\"", *at)) &&
               !is_within_time(line, at);
    /* 12 345 may be one number. */
    const char *word = at;
    while (word > line && dc_is_digit(word[-1]))
        word--;
    return *at != ' ' || dc_count_digits(at + 1) != 3 || at - word > 3 ||
           (word > line && !is_blank(word[-1]));
}

static const char *skip_while(const char *text, bool (*is_wanted)(char))
{
    while (is_wanted(*text))
        text++;
    return text;
}

/* Numbers and padding may differ; beside a time or a bracket, so may words such as INFO and May. */
const char *dc_prefix_skip(const char *line, const char *known)
{
    if (!known)
        return line;
    bool is_log = dc_prefix_has_mark((struct dc_span){known, strlen(known)});
    const char *at = line;
    for (char before = '\0'; *(known = skip_while(known, is_blank)); before = known[-1]) {
        const char *start = at = skip_while(at, is_blank), *known_start = known;
        if (dc_is_digit(*known) || (is_log && is_letter(*known))) {
            bool (*same_kind)(char) = dc_is_digit(*known) ? dc_is_digit : is_letter;
            at = skip_while(at, same_kind);
            known = skip_while(known, same_kind);
        } else if (*at == *known++) {
            at++;
        }
        /* Otherwise a prefix of seconds would take an interval's time. */
        bool other_decimals = !is_log && before == '.' && at - start != known - known_start;
        if (at == start || other_decimals)
            return line;
    }
    return dc_prefix_may_end(line, at) || ispunct((unsigned char)at[-1]) ? at : line;
}
