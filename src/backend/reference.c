#include "backend/reference.h"

#include <string.h>

enum dc_quantity dc_quantity_of(const struct dc_planned_event *planned)
{
    static const char *const names[] = {"instructions", "branches", "cond-branches",
                                        "loads",        "stores",   NULL};
    return (enum dc_quantity)dc_term_find(names, strstr(planned->event->name, "::") + 2);
}

void dc_reference_store(const struct dc_job *job, const struct dc_totals *counts,
                        struct dc_run *run)
{
    if (run->outcome.ending != DC_EXITED)
        return;
    /* Enabled and running are equal: nothing is ever scaled. */
    uint64_t time = DC_MAX(run->outcome.wall_ns, 1);
    dc_each (planned, &job->pass->events) {
        struct dc_entry *entry = dc_push(job->pool, &run->entries);
        dc_append(job->pool, &entry->counts, {counts->of[dc_quantity_of(*planned)], time, time});
    }
}
