#include "measure/tasks.h"

#include "base/clock.h"
#include "workload/thread_trace.h"

/* How soon a long window ends after its target has. */
#define CHECK_PERIOD (100 * DC_MS)

static bool is_per_thread(const struct dc_job *job)
{
    return job->pass && job->pass->cell->config->per_thread;
}

struct dc_task_watch dc_task_watch_new(struct dc_job *job)
{
    if (job->launch->target || is_per_thread(job))
        job->tasks = dc_task_set_open(job->pool);
    return (struct dc_task_watch){.job = job, .due = DC_NEVER};
}

int dc_task_watch_attach(struct dc_task_watch *watch, struct dc_error *error)
{
    struct dc_job *job = watch->job;
    const struct dc_target *target = job->launch->target;
    if (!job->tasks)
        return 0;
    /* The target's tasks won't wait for us, and traced ones do. */
    dc_process_raise_priority(&job->process);
    if (!target)
        return dc_thread_trace_start(&job->process, job->tasks, error);
    if (job->pass && dc_attach(target, job->tasks, is_per_thread(job), &watch->attachment, error))
        return -1;
    watch->due = dc_now() + CHECK_PERIOD;
    dc_task_set_start(job->tasks);
    return 0;
}

static void finish(const struct dc_task_watch *watch)
{
    struct dc_job *job = watch->job;
    struct dc_run_outcome *outcome = &job->process.outcome;
    dc_task_set_stop(job->tasks);
    if (watch->attachment) {
        outcome->unattached = !dc_attachment_end(watch->attachment);
        outcome->user_ns = outcome->system_ns = 0; /* they are the load generator's */
    }
    dc_task_set_finish_all(job->tasks);
}

int dc_task_watch_serve(struct dc_task_watch *watch, struct dc_error *error)
{
    struct dc_job *job = watch->job;
    const struct dc_target *target = job->launch->target;
    bool has_more = false;
    if (!job->tasks)
        return 0;
    if (!target && dc_thread_trace_serve(&job->process, job->tasks, &has_more, error))
        return -1;
    if (job->process.ended)
        finish(watch);
    if (!target) {
        watch->due = has_more ? 0 : DC_NEVER;
        return job->process.reaped ? dc_process_check_start(&job->process, error) : 0;
    }
    if (!job->process.ended && dc_now() < watch->due)
        return 0;
    watch->due = dc_now() + CHECK_PERIOD;
    return dc_target_check(target, error);
}

void dc_task_watch_close(struct dc_task_watch *watch)
{
    dc_attachment_close(watch->attachment);
    dc_task_set_close(watch->job->tasks);
}
