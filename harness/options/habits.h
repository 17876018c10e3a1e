/* What people who know perf stat or hyperfine will type. Our own options always come first. */
#pragma once

#include "options/options.h"

struct habit {
    const char *name;   /* or NULL */
    char letter;        /* or 0 */
    const char *advice; /* what to do where it can't be followed */
    const char *option; /* ours that it stands for, or "" if that is so anyway; else NULL */
    const char *value;  /* of that option; NULL passes on its own */
    const char *only;   /* the one value of its own with which it works */
    size_t words;       /* that it takes */
    /* Makes one value of several words, or gives NULL. */
    const char *(*convert)(struct dc_pool *pool, const char *const *words);
};

/* hyperfine's --export-FORMAT, which write a report besides the usual one. No command lists them.
 */
extern const struct option_group export_options;

/* By name, or with NULL by letter. NULL if neither program has it. */
const struct habit *habit_find(const char *name, char letter);
void habits_offer(struct dc_nearest *nearest);
