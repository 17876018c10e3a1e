#include "experiment/shell_words.h"

#include <ctype.h>
#include <string.h>

#include "table/escape.h"

static const char blanks[] = " \t\n";

static int needs_shell(const char *what, int length, struct dc_error *error)
{
    dc_fail(error, DC_USAGE, "the command has an unquoted '%.*s', and no shell runs it", length,
            what);
    return dc_remedy(error, "Quote it if it is an argument, or else write sh -c 'COMMAND', which "
                            "counts the shell too.");
}

static int check_unquoted(const char *at, bool first, struct dc_error *error)
{
    if (strchr("|&;<>()`$*", *at) || (first && strchr("~#", *at)))
        return needs_shell(at, 1, error);
    uint32_t code = dc_character_at(at).code;
    bool curly_quote = code == 0x2018 || code == 0x201c || code == 0x201e;
    if (!curly_quote && code != 0xa0)
        return 0;
    dc_fail(error, DC_USAGE, "the command has a %s",
            curly_quote ? "curly quote" : "no-break space");
    return dc_remedy(error, "Type a plain one, or put it within plain quotes.");
}

/* Copies one word to `word`, and moves `line` past it. */
static int take_word(const char **line, char *word, struct dc_error *error)
{
    const char *at = *line;
    char quote = 0;
    for (; *at && (quote || !strchr(blanks, *at)); at++) {
        bool escapes =
            *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`\n", at[1])));
        if (escapes) {
            if (*++at != '\n')
                *word++ = *at;
        } else if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote ^= *at;
        } else if (!quote && check_unquoted(at, at == *line, error)) {
            return -1;
        } else {
            *word++ = *at;
        }
    }
    *word = '\0';
    *line = at;
    if (!quote)
        return 0;
    dc_fail(error, DC_USAGE, "the command's %c is never closed", quote);
    return dc_remedy(error, "Close it, or put a backslash before it.");
}

static bool is_assignment(const char *word)
{
    const char *end = word;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > word && *end == '=';
}

int split_words(struct dc_pool *pool, const char *line, dc_strings *words, struct dc_error *error)
{
    char *word = dc_alloc(pool, strlen(line) + 1, 1);
    line += strspn(line, blanks);
    if (is_assignment(line)) {
        dc_fail(error, DC_USAGE, "the command starts by setting a variable, and no shell runs it");
        return dc_remedy(error, "Set it with --env or the key 'env', or write sh -c 'COMMAND'.");
    }
    while (line[strspn(line, blanks)]) {
        if (*line == '\n')
            return needs_shell(line, 1, error);
        if (strchr(blanks, *line) || dc_starts_with(line, "\\\n")) {
            line += 1 + (*line == '\\');
            continue;
        }
        if (take_word(&line, word, error))
            return -1;
        dc_append(pool, words, word);
        word += strlen(word) + 1;
    }
    return 0;
}
