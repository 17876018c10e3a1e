#include "symbol/function_name.h"

#include <ctype.h>
#include <string.h>

#include "base/demangle.h"
#include "base/text.h"

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Without spaces or "const", which people put elsewhere than a demangler does. */
static char *compacted(char *name)
{
    char *to = name;
    for (const char *from = name; *from;) {
        size_t length = 1;
        while (is_in_word(*from) && is_in_word(from[length]))
            length++;
        if (*from != ' ' && !(length == strlen("const") && dc_starts_with(from, "const")))
            to = (char *)memmove(to, from, length) + length;
        from += length;
    }
    *to = '\0';
    return name;
}

/* Cuts what nobody writes: C++'s "[abi:cxx11]", and Rust's "<Type as Trait>" down to the type. */
static char *as_written(char *name)
{
    for (char *tag, *end; (tag = strstr(name, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
    char *type_end = NULL, *at = name;
    for (int depth = 0; *name == '<' && *at; at++) {
        depth += (*at == '<') - (*at == '>');
        if (!type_end && (!depth || (depth == 1 && dc_starts_with(at, " as "))))
            type_end = at;
        if (!depth) {
            memmove(type_end, at + 1, strlen(at + 1) + 1);
            return name + 1;
        }
    }
    return name;
}

static bool ends_in_operator(const char *start, const char *end)
{
    while (end > start && end[-1] == '<')
        end--;
    return end - start >= 8 && dc_starts_with(end - 8, "operator");
}

static char *without_arguments(char *name)
{
    char *to = name;
    int depth = 0;
    for (const char *from = name; *from; from++) {
        if (*from == '<' && (depth || !ends_in_operator(name, to))) {
            /* Rust's "f::<T>". */
            to -= !depth && to - name >= 2 && to[-1] == ':' ? 2 : 0;
            depth++;
        } else if (depth) {
            depth -= *from == '>';
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return name;
}

char *dc_plain_function_name(struct dc_pool *pool, const char *symbol)
{
    return without_arguments(as_written(dc_source_name(pool, symbol, false)));
}

struct dc_function_name dc_function_name(struct dc_pool *pool, const char *text)
{
    char *plain = without_arguments(as_written(dc_strdup(pool, text)));
    plain[strcspn(plain, "([")] = '\0';
    const char *word = plain + strlen(plain);
    while (word > plain && is_in_word(word[-1]))
        word--;
    /* Mangling spells an operator its own way. */
    return (struct dc_function_name){text, compacted(dc_strdup(pool, text)),
                                     strstr(text, "operator") ? "" : word};
}

static enum dc_name_match match_spelling(const char *name, char *spelling)
{
    size_t length = strlen(name), whole = strlen(compacted(spelling));
    if (!length || !dc_ends_with(spelling, name))
        return DC_NO_MATCH;
    return whole == length                       ? DC_MATCHES_WHOLE
           : spelling[whole - length - 1] == ':' ? DC_MATCHES_END
                                                 : DC_NO_MATCH;
}

/* A function's cold part is jumped to, and a thunk or a guard only mentions it. */
static bool is_entry(const char *symbol)
{
    return !dc_ends_with(symbol, ".cold") && !strstr(symbol, ".cold.") &&
           !dc_starts_with(symbol, "_ZT") && !dc_starts_with(symbol, "_ZG");
}

enum dc_name_match dc_function_name_match(struct dc_pool *pool, const struct dc_function_name *name,
                                          const char *symbol)
{
    if (!strstr(symbol, name->word))
        return DC_NO_MATCH;
    if (dc_same(symbol, name->text))
        return DC_MATCHES_WHOLE;
    if (!is_entry(symbol))
        return DC_NO_MATCH;
    char *const spellings[] = {
        dc_source_function(pool, symbol),
        as_written(dc_source_name(pool, symbol, true)),
        as_written(dc_source_name(pool, symbol, false)),
        dc_plain_function_name(pool, symbol),
    };
    enum dc_name_match best = DC_NO_MATCH;
    for (size_t i = 0; i < DC_LENGTH(spellings); i++) {
        enum dc_name_match match = match_spelling(name->compact, spellings[i]);
        best = DC_MAX(best, match);
    }
    return best;
}
