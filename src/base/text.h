/* Strings: lists of them, and the nearest to a misspelt one. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

/* A name with its value: a swept parameter, or a fact about a machine. */
struct dc_pair {
    const char *name, *value;
};
typedef DC_ARRAY(struct dc_pair) dc_pairs;

/* The value of `name`, or NULL. */
const char *dc_pairs_find(const dc_pairs *pairs, const char *name);
/* Adds copies of those whose names it lacks. */
void dc_pairs_add_missing(struct dc_pool *pool, dc_pairs *pairs, const dc_pairs *more);
/* "a=1, b=2". */
char *dc_pairs_text(struct dc_pool *pool, const dc_pairs *pairs);

/* "a is '1' against '2'" for the first name, other than `ignored`, that differs; or NULL. */
char *dc_pairs_difference(struct dc_pool *pool, const dc_pairs *a, const dc_pairs *b,
                          const char *ignored);

/* NULL equals only NULL. */
bool dc_same(const char *a, const char *b);
bool dc_starts_with(const char *text, const char *prefix);
bool dc_ends_with(const char *text, const char *suffix);
/* Cuts white space from both ends, in place. */
char *dc_trim(char *text);

/* The trimmed parts between separators, empty ones included. */
dc_strings dc_split(struct dc_pool *pool, const char *text, char separator);
char *dc_join(struct dc_pool *pool, const dc_strings *parts, const char *separator);
/* "a, b and c"; past `most` items, "a, b and 7 more". */
char *dc_join_prose(struct dc_pool *pool, const dc_strings *parts, size_t most);
bool dc_contains(const dc_strings *list, const char *text);
/* Adds the formatted text unless the list has it already. */
void dc_add_once(struct dc_pool *pool, dc_strings *list, const char *format, ...) DC_PRINTF(3);

/* The words as a shell would need them typed. `argv` ends with NULL. */
char *dc_quote_command(struct dc_pool *pool, const char *const *argv);

/* "" for 1, otherwise "s". */
const char *dc_plural(size_t count);

/* Set `word`, zero the rest, and offer every right name: `best` is the nearest, if any is near. */
struct dc_nearest {
    const char *word, *best;
    size_t distance;
};
/* True if the candidate became the best. It is not copied. */
bool dc_nearest_offer(struct dc_nearest *nearest, const char *candidate);
