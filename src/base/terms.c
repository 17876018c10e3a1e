#include "base/terms.h"

#include "base/text.h"

const char *const dc_privilege_names[] = {"user", "kernel", "all", NULL};
const char *const dc_mux_names[] = {
    "off", "kernel", "kernel-packed", "emulated", "emulated-packed", "shuffled", "packed",
    "on",  NULL};
const char *const dc_truth_names[] = {"auto", "twin", "separate", "step", "replay", NULL};

const char *const dc_status_names[] = {"ok",          "not-supported", "not-permitted",
                                       "not-counted", "partial",       NULL};
const char *const dc_filter_names[] = {"applies", "ignored", "kernel-only", "refused", NULL};

int dc_term_find(const char *const *names, const char *word)
{
    for (int i = 0; names[i]; i++)
        if (dc_same(names[i], word))
            return i;
    return -1;
}

int dc_term_parse(const char *const *names, const char *what, const char *word,
                  struct dc_error *error)
{
    int found = dc_term_find(names, word);
    if (found >= 0)
        return found;
    struct dc_pool *pool = dc_pool_new();
    struct dc_nearest nearest = {.word = word};
    dc_strings choices = {0};
    for (; *names; names++) {
        dc_nearest_offer(&nearest, *names);
        dc_append(pool, &choices, *names);
    }
    dc_fail(error, DC_USAGE, "unknown %s '%s'", what, word);
    dc_remedy(error, "%sThe choices are %s.",
              nearest.best ? dc_format(pool, "Did you mean '%s'? ", nearest.best) : "",
              dc_join_prose(pool, &choices, choices.len));
    dc_pool_free(pool);
    return -1;
}
