/* What the reference counters share under --function. */
#pragma once

#include "backend/reference.h"
#include "symbol/function_search.h"

struct dc_call_totals {
    uint64_t returned, abandoned;
    struct dc_totals retired; /* in those that returned */
};

struct dc_reference_calls {
    struct dc_function_search search;
    struct dc_call_totals *sums; /* for each function */
};

struct dc_reference_calls dc_reference_calls_new(const struct dc_job *job);
/* Gives each of the run's entries a part for each function. Fails if one was not found. */
int dc_reference_calls_store(struct dc_job *job, const struct dc_reference_calls *calls,
                             struct dc_error *error);
