/* Refuses an experiment that is too large, before most of it is planned. */
#pragma once

#include "plan/plan.h"

/* Starts zeroed. */
struct dc_plan_size {
    size_t configs, cells, passes; /* accounted for */
    uint64_t rows, runs;
};

/* Call when each configuration has been planned. It stands for the like ones that follow it. */
int dc_plan_size_add(struct dc_plan_size *size, const struct dc_experiment *experiment,
                     size_t config, const struct dc_plan *plan, struct dc_error *error);
