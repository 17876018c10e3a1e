#include "backend/reference.h"

enum dc_quantity dc_quantity_of(const struct dc_planned_event *planned)
{
    return (enum dc_quantity)dc_term_find(dc_quantity_names, planned->event->provided);
}

bool dc_job_wants(const struct dc_job *job, unsigned quantities)
{
    dc_each (planned, &job->pass->events)
        if (quantities & 1U << dc_quantity_of(*planned))
            return true;
    return false;
}

void dc_reference_store(struct dc_job *job, const struct dc_totals *totals)
{
    /* Enabled and running are equal, so nothing is ever scaled. */
    uint64_t time = DC_MAX(job->process.outcome.wall_ns, 1);
    dc_each (planned, &job->pass->events) {
        struct dc_entry *entry = dc_push(job->pool, &job->run.entries);
        dc_append(job->pool, &entry->counts, {totals->of[dc_quantity_of(*planned)], time, time});
    }
}
