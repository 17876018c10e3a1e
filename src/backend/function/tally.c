#include "backend/function/tally.h"

struct probed_counters {
    struct dc_task *task; /* NULL if it was killed at its birth */
    struct dc_count *last;
};

struct dc_call_tally dc_call_tally_new(struct dc_task_set *tasks, size_t functions)
{
    struct dc_call_tally tally = {tasks, dc_new(tasks->pool, struct dc_call_sums, functions)};
    for (size_t i = 0; i < functions; i++) {
        tally.sums[i].counts = dc_new(tasks->pool, struct dc_count, tasks->summed.len);
        tally.sums[i].traps = dc_new(tasks->pool, struct dc_count, tasks->summed.len);
    }
    return tally;
}

int dc_call_tally_start(struct dc_call_tally *tally, struct dc_traced_thread *thread)
{
    struct dc_pool *pool = tally->tasks->pool;
    struct probed_counters *counters = thread->counters = dc_new(pool, struct probed_counters, 1);
    counters->last = dc_new(pool, struct dc_count, tally->tasks->summed.len);
    const struct dc_task task = {.id = thread->tid, .cpu = -1, .kind = DC_TASK_ALONE};
    return dc_task_set_add(tally->tasks, task, &counters->task);
}

void dc_call_tally_update(struct dc_call_tally *tally, const struct dc_traced_thread *thread,
                          bool is_trap)
{
    const struct probed_counters *counters = thread->counters;
    for (size_t i = 0; counters->task && i < tally->tasks->summed.len; i++) {
        struct dc_count now = dc_task_read(counters->task, i), *last = &counters->last[i];
        /* It was off, or is pinned and has lost its place. */
        if (now.enabled <= last->enabled)
            continue;
        const struct dc_count gain = dc_count_since(*last, now);
        *last = now;
        dc_each (call, &thread->calls) {
            struct dc_call_sums *sums = &tally->sums[call->function];
            sums->counts[i].raw += gain.raw;
            sums->counts[i].enabled += gain.enabled;
            sums->counts[i].running += gain.running;
            sums->traps[i].raw += is_trap ? DC_WHOLE_TRAP * gain.running / gain.enabled : 0;
        }
    }
}

void dc_call_tally_end(struct dc_call_tally *tally, const struct dc_traced_thread *thread)
{
    struct probed_counters *counters = thread->counters;
    if (counters->task)
        dc_task_set_finish(tally->tasks, counters->task);
    dc_release(counters->last);
    dc_release(counters);
}
