#include "plan/size.h"

#include <inttypes.h>

/* Whether they differ at most in the workload, and so get plans of one size. */
static bool plan_alike(const struct dc_configuration *a, const struct dc_configuration *b)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_configuration other = *b;
    other.name = a->name;
    other.parameters = a->parameters;
    other.workload = a->workload;
    dc_pairs ours = dc_configuration_settings(pool, a),
             theirs = dc_configuration_settings(pool, &other);
    bool alike = !dc_pairs_difference(pool, &ours, &theirs, NULL);
    dc_pool_free(pool);
    return alike;
}

int dc_plan_size_add(struct dc_plan_size *size, const struct dc_experiment *experiment,
                     size_t config, const struct dc_plan *plan, struct dc_error *error)
{
    uint64_t rows = 0, runs = 0, copies = 0;
    for (; size->cells < plan->cells.len; size->cells++)
        dc_each (planned, &plan->cells.at[size->cells]->events)
            rows += (*planned)->recorded ? (*planned)->places.len : 0;
    for (; size->passes < plan->passes.len; size->passes++)
        runs += plan->passes.at[size->passes].rounds;
    if (config < size->configs)
        return 0;
    const struct dc_configuration *configs = experiment->configs.at;
    do
        copies++;
    while (++size->configs < experiment->configs.len &&
           plan_alike(&configs[config], &configs[size->configs]));
    size->rows += rows * copies;
    size->runs += runs * copies;
    if (size->rows > DC_MAX_SERIES) {
        dc_fail(error, DC_USAGE, "the report would be over the limit of %d rows", DC_MAX_SERIES);
        return dc_remedy(error, "Measure fewer events, workloads or places at once.");
    }
    if (size->runs > DC_MAX_RUNS) {
        dc_fail(error, DC_USAGE, "%" PRIu64 " runs%s are over the limit of %d", size->runs,
                size->configs < experiment->configs.len ? " and more" : " in all", DC_MAX_RUNS);
        return dc_remedy(error, "Lower --runs, or split the experiment.");
    }
    return 0;
}
