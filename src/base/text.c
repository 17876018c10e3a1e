#include "base/text.h"

#include <ctype.h>
#include <string.h>

const char *dc_pairs_find(const dc_pairs *pairs, const char *name)
{
    dc_each (pair, pairs)
        if (dc_same(pair->name, name))
            return pair->value;
    return NULL;
}

void dc_pairs_add_missing(struct dc_pool *pool, dc_pairs *pairs, const dc_pairs *more)
{
    dc_each (pair, more)
        if (!dc_pairs_find(pairs, pair->name))
            dc_append(pool, pairs, {dc_strdup(pool, pair->name), dc_strdup(pool, pair->value)});
}

char *dc_pairs_text(struct dc_pool *pool, const dc_pairs *pairs)
{
    dc_strings parts = {0};
    dc_each (pair, pairs)
        dc_append(pool, &parts, dc_format(pool, "%s=%s", pair->name, pair->value));
    return dc_join(pool, &parts, ", ");
}

char *dc_pairs_difference(struct dc_pool *pool, const dc_pairs *a, const dc_pairs *b,
                          const char *ignored)
{
    for (size_t i = 0; i < a->len + b->len; i++) {
        const char *name = i < a->len ? a->at[i].name : b->at[i - a->len].name;
        const char *in_a = dc_pairs_find(a, name), *in_b = dc_pairs_find(b, name);
        if (!dc_same(in_a, in_b) && !dc_same(name, ignored))
            return dc_format(pool, "%s is '%s' against '%s'", name, in_a ? in_a : "",
                             in_b ? in_b : "");
    }
    return NULL;
}

bool dc_same(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool dc_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool dc_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

char *dc_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

dc_strings dc_split(struct dc_pool *pool, const char *text, char separator)
{
    dc_strings parts = {0};
    for (;;) {
        const char *end = strchrnul(text, separator);
        dc_append(pool, &parts, dc_trim(dc_strndup(pool, text, (size_t)(end - text))));
        if (!*end)
            return parts;
        text = end + 1;
    }
}

char *dc_join(struct dc_pool *pool, const dc_strings *parts, const char *separator)
{
    size_t length = 1;
    dc_each (part, parts)
        length += strlen(*part) + strlen(separator);
    char *joined = dc_alloc(pool, length, 1), *end = joined;
    dc_each (part, parts)
        end = stpcpy(stpcpy(end, part == parts->at ? "" : separator), *part);
    return joined;
}

char *dc_join_prose(struct dc_pool *pool, const dc_strings *parts, size_t most)
{
    if (parts->len < 2)
        return dc_join(pool, parts, "");
    dc_strings head = *parts;
    head.len = parts->len > most ? most : parts->len - 1;
    const char *last =
        parts->len > most ? dc_format(pool, "%zu more", parts->len - most) : parts->at[head.len];
    return dc_format(pool, "%s and %s", dc_join(pool, &head, ", "), last);
}

bool dc_contains(const dc_strings *list, const char *text)
{
    dc_each (item, list)
        if (dc_same(*item, text))
            return true;
    return false;
}

void dc_add_once(struct dc_pool *pool, dc_strings *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = dc_vformat(pool, format, arguments);
    va_end(arguments);
    if (dc_contains(list, text))
        dc_release(text);
    else
        dc_append(pool, list, text);
}

static const char *quote_word(struct dc_pool *pool, const char *word)
{
    bool plain = *word;
    for (const char *c = word; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("_-+=/.,:@%", *c);
    if (plain)
        return word;
    char *quoted = dc_alloc(pool, 4 * strlen(word) + 3, 1), *end = quoted;
    *end++ = '\'';
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            end = stpcpy(end, "'\\'");
        *end++ = *c;
    }
    *end = '\'';
    return quoted;
}

char *dc_quote_command(struct dc_pool *pool, const char *const *argv)
{
    dc_strings words = {0};
    for (; *argv; argv++)
        dc_append(pool, &words, quote_word(pool, *argv));
    return dc_join(pool, &words, " ");
}

const char *dc_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

enum { LONGEST_NAME = 127 };

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits from a to b, where swapping two neighbours is one edit and case is free. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            size_t gap = DC_MIN(above[j], row[j - 1]) + 1;
            size_t change = above[j - 1] + !alike(a[i - 1], b[j - 1]);
            row[j] = DC_MIN(gap, change);
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                row[j] = DC_MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

bool dc_nearest_offer(struct dc_nearest *nearest, const char *candidate)
{
    size_t length = strlen(nearest->word), other = strlen(candidate);
    if (length > LONGEST_NAME || other > LONGEST_NAME)
        return false;
    size_t distance = edit_distance(nearest->word, length, candidate, other);
    if (distance > 1 + length / 3 || (nearest->best && distance >= nearest->distance))
        return false;
    nearest->best = candidate;
    nearest->distance = distance;
    return true;
}
