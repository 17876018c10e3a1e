#include "backend/reference_calls.h"

struct dc_reference_calls dc_reference_calls_new(const struct dc_job *job)
{
    const dc_strings *names = &job->pass->cell->config->functions;
    return (struct dc_reference_calls){{.pool = job->pool, .objects = job->objects, .names = names},
                                       dc_new(job->pool, struct dc_call_totals, names->len)};
}

int dc_reference_calls_store(struct dc_job *job, const struct dc_reference_calls *calls,
                             struct dc_error *error)
{
    const dc_strings *names = &job->pass->cell->config->functions;
    for (size_t function = 0; function < names->len; function++) {
        const struct dc_call_totals *sum = &calls->sums[function];
        for (size_t i = 0; i < job->pass->events.len; i++) {
            struct dc_part *part = dc_push(job->pool, &job->run.entries.at[i].parts);
            *part = (struct dc_part){.region = names->at[function],
                                     .calls = sum->returned,
                                     .unbalanced = sum->abandoned};
            /* Enabled and running are equal, so nothing is ever scaled. */
            dc_append(job->pool, &part->entry.counts,
                      {sum->retired.of[dc_quantity_of(job->pass->events.at[i])], 1, 1});
        }
    }
    return names->len ? dc_job_check_functions(job, &calls->search, error) : 0;
}
