#include "backend/valgrind/callgrind.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Instructions in one of Valgrind's blocks. */
#define LONGEST_BLOCK 100

const struct dc_pair dc_callgrind_events[] = {
    {"instructions", "instructions, simulated by Valgrind"},
    {"branches", "conditional and indirect branches, simulated by Valgrind"},
    {"loads", "loads, simulated by Valgrind"},
    {"stores", "stores, simulated by Valgrind"},
    {"branch-misses", "branches that Valgrind's simple predictor gets wrong"},
    {"cache-misses", "fetches, loads and stores that miss a simulated 8 MiB last-level cache"},
    {"L1-icache-load-misses", "fetches that miss a simulated 32 KiB instruction cache"},
    {"L1-dcache-load-misses", "loads that miss a simulated 32 KiB data cache"},
    {"L1-dcache-store-misses", "stores that miss a simulated 32 KiB data cache"},
    {"LLC-load-misses", "loads that miss a simulated 8 MiB last-level cache"},
    {"LLC-store-misses", "stores that miss a simulated 8 MiB last-level cache"},
    {0},
};

/* A profile's columns, and the events that each is part of. Instructions come first. */
static const struct column {
    const char *name;
    unsigned needs;
    const char *events[2];
} columns[DC_CALLGRIND_COLUMNS] = {
    {"Ir", 0, {"instructions"}},
    {"Dr", 0, {"loads"}},
    {"Dw", 0, {"stores"}},
    {"I1mr", DC_SIMULATES_CACHES, {"L1-icache-load-misses"}},
    {"D1mr", DC_SIMULATES_CACHES, {"L1-dcache-load-misses"}},
    {"D1mw", DC_SIMULATES_CACHES, {"L1-dcache-store-misses"}},
    {"ILmr", DC_SIMULATES_CACHES, {"cache-misses"}},
    {"DLmr", DC_SIMULATES_CACHES, {"cache-misses", "LLC-load-misses"}},
    {"DLmw", DC_SIMULATES_CACHES, {"cache-misses", "LLC-store-misses"}},
    {"Bc", DC_SIMULATES_BRANCHES, {"branches"}},
    {"Bi", DC_SIMULATES_BRANCHES, {"branches"}},
    {"Bcm", DC_SIMULATES_BRANCHES, {"branch-misses"}},
    {"Bim", DC_SIMULATES_BRANCHES, {"branch-misses"}},
};

/* What the log says of each request. A dump loses nothing, and a start alone does nothing. */
static const struct dc_pair tamperings[] = {
    {"CALLGRIND_TOGGLE_COLLECT", "client request: code 43540002,"},
    {"CALLGRIND_STOP_INSTRUMENTATION", ": instrumentation switched OFF"},
    {"CALLGRIND_ZERO_STATS", "--   Zeroing costs..."},
};

static bool is_part_of(const struct column *column, const char *event)
{
    return dc_same(column->events[0], event) || dc_same(column->events[1], event);
}

unsigned dc_callgrind_needs(const char *event)
{
    unsigned needs = 0;
    for (size_t i = 0; i < DC_CALLGRIND_COLUMNS; i++)
        needs |= is_part_of(&columns[i], event) ? columns[i].needs : 0;
    return needs;
}

void dc_callgrind_counts_add(struct dc_callgrind_counts *sum,
                             const struct dc_callgrind_counts *counts)
{
    for (size_t i = 0; i < DC_CALLGRIND_COLUMNS; i++)
        sum->of[i] += counts->of[i];
}

uint64_t dc_callgrind_count(const struct dc_callgrind_counts *counts, const char *event)
{
    uint64_t count = 0;
    for (size_t i = 0; i < DC_CALLGRIND_COLUMNS; i++)
        count += is_part_of(&columns[i], event) ? counts->of[i] : 0;
    return count;
}

/* Zeros at the end of a line are left out. */
static void add_line(struct dc_callgrind_counts *counts, const dc_strings *names,
                     const dc_strings *words)
{
    for (size_t i = 1; i < words->len && i < names->len; i++)
        for (size_t j = 0; j < DC_CALLGRIND_COLUMNS; j++)
            if (dc_same(names->at[i], columns[j].name))
                counts->of[j] += strtoull(words->at[i], NULL, 10);
}

bool dc_callgrind_add(struct dc_callgrind *profile, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    struct dc_pool *pool = dc_pool_new();
    struct dc_callgrind sum = *profile;
    dc_strings names = {0}, summary = {0};
    bool is_last_dump = false, complete = false;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) > 0 && dc_ends_with(line, "\n");) {
        if (dc_same(line, "part: 1\n")) {
            sum = *profile; /* the command line came before, and may hold anything */
        } else if (dc_starts_with(line, "desc: Trigger: ")) {
            /* A process that is killed leaves the dumps that it asked for itself. */
            is_last_dump = dc_same(line, "desc: Trigger: Program termination\n") ||
                           dc_same(line, "desc: Trigger: " DC_CALLGRIND_DUMP "\n");
            complete = false;
        } else if (dc_starts_with(line, "events: ")) {
            names = dc_split(pool, line, ' ');
        } else if (dc_starts_with(line, "summary: ")) {
            summary = dc_split(pool, line, ' ');
        } else if (dc_starts_with(line, "totals: ")) {
            dc_strings totals = dc_split(pool, line, ' ');
            add_line(&sum.summary, &names, &summary);
            add_line(&sum.totals, &names, &totals);
            complete = is_last_dump && names.len && summary.len;
        }
    }
    if (complete)
        *profile = sum;
    free(line);
    fclose(file);
    dc_pool_free(pool);
    return complete;
}

const struct dc_callgrind_counts *dc_callgrind_best(const struct dc_callgrind *profile,
                                                    bool signalled)
{
    /* A child's totals start with its parent's block, and it may have been born in a handler. */
    uint64_t margin = signalled ? 0 : LONGEST_BLOCK;
    return profile->totals.of[0] > profile->summary.of[0] + margin ? &profile->totals
                                                                   : &profile->summary;
}

const char *dc_callgrind_tampering(const char *log_path)
{
    FILE *file = fopen(log_path, "re");
    if (!file)
        return NULL;
    const char *request = NULL;
    char *line = NULL;
    for (size_t size = 0; !request && getline(&line, &size, file) > 0;)
        for (size_t i = 0; i < DC_LENGTH(tamperings); i++)
            if (strstr(line, tamperings[i].value))
                request = tamperings[i].name;
    free(line);
    fclose(file);
    return request;
}
