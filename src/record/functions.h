/* A row's counts by function, added up over its runs as they come. */
#pragma once

#include "base/map.h"
#include "record/run.h"

/* The names of what is no function. */
#define DC_NO_SYMBOL "[no symbol]"
#define DC_LOST_SAMPLES "[lost samples]"

/* Symbols that differ only in a hash or a compiler's suffix are one function. */
struct dc_function {
    const char *name, *object;
};
/* Where the part of a count goes that was counted, but not recorded. */
extern const struct dc_function dc_lost_samples;
/* For maps whose keys are struct dc_function. */
extern const struct dc_map_type dc_function_map;

/* Over the runs in which the function counted anything. */
struct dc_function_sums {
    struct dc_function function;
    size_t runs;
    uint64_t min, max;
    long double sum;
    long double squares;  /* of the deviations from the mean */
    uint64_t in_this_run; /* while a run is being added */
};

/* Starts zeroed. */
struct dc_function_profile {
    size_t runs;
    struct dc_map sums; /* by function */
};

/* `names` starts zeroed. Profiles that share it have one copy of each name between them. */
void dc_function_profile_add(struct dc_pool *pool, struct dc_map *names,
                             struct dc_function_profile *profile, const dc_function_counts *counts);

bool dc_functions_add_up(const struct dc_entry *entry);
/* Makes them add up, with lost samples. If they are over the count, none of them is believed. */
void dc_functions_add_remainder(struct dc_pool *pool, struct dc_entry *entry);
