/* Where a row's count is, where it varies, and where it changed. */
#pragma once

#include "record/functions.h"

/* Over all the profile's runs: a function counts 0 in one that did not reach it. */
struct dc_function_figures {
    struct dc_function function;
    size_t runs;
    long double mean;
    uint64_t min, max;
    double stddev;
};
typedef DC_ARRAY(struct dc_function_figures) dc_function_list;

/* Every function, the largest mean first. */
dc_function_list dc_functions_by_size(struct dc_pool *pool,
                                      const struct dc_function_profile *profile);
/* Those whose counts differ between runs, the largest standard deviation first. */
dc_function_list dc_functions_by_spread(struct dc_pool *pool,
                                        const struct dc_function_profile *profile);

struct dc_function_change {
    struct dc_function function; /* its object is as the later side names it */
    long double from, to, difference;
    double margin; /* of the difference, at 95%; NaN if a side has one run */
};
typedef DC_ARRAY(struct dc_function_change) dc_function_changes;

/* The functions whose means differ, by the size of the difference. Both sides must have runs. */
dc_function_changes dc_compare_functions(struct dc_pool *pool,
                                         const struct dc_function_profile *from,
                                         const struct dc_function_profile *to);
