#include "backend/reference.h"

void dc_totals_add(struct dc_totals *totals, struct dc_kinds kinds, uint64_t times)
{
    totals->of[DC_INSTRUCTIONS] += times;
    totals->of[DC_BRANCHES] += times * kinds.branches;
    totals->of[DC_COND_BRANCHES] += times * kinds.conditional_branches;
    totals->of[DC_LOADS] += times * kinds.loads;
    totals->of[DC_STORES] += times * kinds.stores;
}

bool dc_reference_can_count(const struct dc_planned_event *planned, struct dc_reason *why)
{
    if (dc_can_tell_kinds || dc_quantity_of(planned) == DC_INSTRUCTIONS)
        return true;
    *why = (struct dc_reason){
        "telling kinds of instruction apart needs x86-64 and a build with Zydis.",
        "Install libzydis-dev or zydis-devel, and run make. Instructions are counted without, and "
        "so are valgrind::branches, ::loads and ::stores."};
    return false;
}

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

void dc_reference_add_entry(struct dc_job *job, uint64_t count)
{
    /* Enabled and running are equal, so nothing is ever scaled. */
    uint64_t time = DC_MAX(job->process.outcome.wall_ns, 1);
    struct dc_entry *entry = dc_push(job->pool, &job->run.entries);
    dc_append(job->pool, &entry->counts, {count, time, time});
}

void dc_reference_store(struct dc_job *job, const struct dc_totals *totals)
{
    dc_each (planned, &job->pass->events)
        dc_reference_add_entry(job, totals->of[dc_quantity_of(*planned)]);
}
