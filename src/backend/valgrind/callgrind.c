#include "backend/valgrind/callgrind.h"

#include <stdio.h>
#include <stdlib.h>

/* Instructions in one of Valgrind's blocks. */
#define LONGEST_BLOCK 100

static const struct {
    const char *name;
    enum dc_quantity quantity;
} columns[] = {
    {"Ir", DC_INSTRUCTIONS}, {"Dr", DC_LOADS},    {"Dw", DC_STORES},
    {"Bc", DC_BRANCHES},     {"Bi", DC_BRANCHES},
};

/* Zeros at the end of a line are left out. */
static void add_line(struct dc_totals *counts, const dc_strings *events, const dc_strings *words)
{
    for (size_t i = 1; i < words->len && i < events->len; i++)
        for (size_t j = 0; j < DC_LENGTH(columns); j++)
            if (dc_same(events->at[i], columns[j].name))
                counts->of[columns[j].quantity] += strtoull(words->at[i], NULL, 10);
}

bool dc_callgrind_add(struct dc_callgrind *profile, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    struct dc_pool *pool = dc_pool_new();
    struct dc_callgrind sum = *profile;
    dc_strings events = {0}, summary = {0}, totals = {0};
    char *line = NULL;
    /* The last of each counts: the command line comes first, and may hold anything. */
    for (size_t size = 0; getline(&line, &size, file) > 0;) {
        dc_strings *words = dc_starts_with(line, "events: ")    ? &events
                            : dc_starts_with(line, "summary: ") ? &summary
                            : dc_starts_with(line, "totals: ")  ? &totals
                                                                : NULL;
        if (words && dc_ends_with(line, "\n"))
            *words = dc_split(pool, line, ' ');
    }
    add_line(&sum.summary, &events, &summary);
    add_line(&sum.totals, &events, &totals);
    bool complete = events.len && summary.len && totals.len;
    if (complete)
        *profile = sum;
    free(line);
    fclose(file);
    dc_pool_free(pool);
    return complete;
}

const struct dc_totals *dc_callgrind_best(const struct dc_callgrind *profile, bool signalled)
{
    /* A child's totals start with its parent's block, and it may have been born in a handler. */
    uint64_t margin = signalled ? 0 : LONGEST_BLOCK;
    return profile->totals.of[DC_INSTRUCTIONS] > profile->summary.of[DC_INSTRUCTIONS] + margin
               ? &profile->totals
               : &profile->summary;
}
