#include "backend/times.h"

#include "record/run_warnings.h"

void dc_store_times(struct dc_job *job)
{
    const struct dc_run_outcome *outcome = &job->process.outcome;
    const uint64_t times[] = {[DC_TIME_ELAPSED] =
                                  outcome->wall_ns - DC_MIN(job->paused_ns, outcome->wall_ns),
                              [DC_TIME_USER] = outcome->user_ns,
                              [DC_TIME_SYSTEM] = outcome->system_ns};
    /* As long as the counters beside them, or they would hide the loss of those. */
    uint64_t counted = dc_run_counted_time(&job->run);
    uint64_t enabled = DC_MAX(dc_descriptors(&job->pass->events) ? counted : outcome->wall_ns, 1);
    enabled = outcome->never_enabled ? 0 : enabled;
    struct dc_entry *entry = job->run.entries.at;
    dc_each (planned, &job->pass->events) {
        if (!(*planned)->recorded)
            continue;
        if (dc_is_time(*planned)) {
            dc_append(job->pool, &entry->counts,
                      {times[(*planned)->event->time], enabled, enabled});
            while (entry->marks.len < job->run.marks.len)
                dc_append(job->pool, &entry->marks, {0});
        }
        entry += (*planned)->places.len;
    }
}
