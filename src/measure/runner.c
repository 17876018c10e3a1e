#include "measure/runner.h"

#include <unistd.h>

#include "base/clock.h"
#include "measure/multiplexer.h"
#include "workload/outcome.h"

#define PROGRESS_PERIOD (100 * DC_MS)

static const struct dc_backend no_backend;

static int call(dc_job_step *step, struct dc_job *job, struct dc_error *error)
{
    return step ? step(job, error) : 0;
}

static void show_progress(const struct dc_runner *runner, const char *detail)
{
    if (runner->progress.show)
        runner->progress.show(runner->progress.context, runner->done,
                              DC_MAX(runner->total, runner->done + 1), detail);
}

static void show_slow_run(const struct dc_runner *runner, const struct dc_job *job)
{
    struct dc_pool *pool = dc_pool_new();
    show_progress(runner, job->backend->describe(job, pool));
    dc_pool_free(pool);
}

static int watch(const struct dc_runner *runner, struct dc_job *job,
                 struct dc_multiplexer *multiplexer, struct dc_error *error)
{
    struct dc_process *process = &job->process;
    /* Not being woken at the exec saves a tenth of the time of a short run. */
    bool is_idle = !job->rotation && !job->timer_ns && !job->polled.len && !process->is_traced;
    if (job->is_time_critical || job->rotation)
        dc_process_raise_priority(process);
    dc_multiplexer_prepare(multiplexer);
    if (dc_process_release(process, !is_idle, error))
        return -1;

    dc_multiplexer_start(multiplexer);
    uint64_t timer = job->timer_ns ? process->exec_called + job->timer_ns : DC_NEVER, shown = 0;
    while (!process->ended) {
        uint64_t wake = DC_MIN(timer, multiplexer->turn_ends);
        if (dc_process_wait(process, job->pool, &job->polled, wake, error))
            return -1;
        uint64_t now = dc_now();
        job->is_due = now >= timer && !process->ended;
        if ((!process->ended && dc_multiplexer_advance(multiplexer, now, error)) ||
            call(job->backend->serve, job, error))
            return -1;
        if (job->is_due)
            timer = dc_turn_end(DC_MUX_OFF, job->timer_ns, timer, now, dc_now());
        if (job->backend->describe && now >= shown + PROGRESS_PERIOD) {
            show_slow_run(runner, job);
            shown = now;
        }
    }
    return 0;
}

static int execute(struct dc_runner *runner, struct dc_job *job, struct dc_error *error)
{
    const struct dc_backend *backend = job->backend = job->backend ? job->backend : &no_backend;
    struct dc_launch *launch = job->launch;
    job->pool = runner->scratch;
    job->machine = runner->machine;
    job->objects = &runner->objects;
    job->state = dc_alloc(job->pool, 1, backend->state_size);
    struct dc_multiplexer multiplexer = dc_multiplexer_new(job);

    bool failed = call(backend->open, job, error) ||
                  dc_process_hold(&job->process, job->launch, error) ||
                  call(backend->attach, job, error) || watch(runner, job, &multiplexer, error);
    if (!failed && job->process.outcome.ending == DC_EXITED)
        failed = call(backend->read, job, error);
    else
        job->run.entries.len = job->run.marks.len = 0;
    dc_process_end(&job->process);
    job->run.outcome = job->process.outcome;
    job->launch = launch;
    failed = failed || call(backend->verify, job, error);
    if (backend->close)
        backend->close(job);
    return failed ? -1 : 0;
}

/* --prepare is under none of the workload's controls. */
static int prepare(struct dc_runner *runner, const struct dc_launch *launch, struct dc_error *error)
{
    if (!launch->workload.prepare)
        return 0;
    struct dc_launch shell = *launch;
    shell.workload.argv = (const char *const[]){"sh", "-c", launch->workload.prepare, NULL};
    shell.workload.input = NULL;
    shell.workload.controls = (struct dc_controls){0};
    shell.workload.timeout_ns = launch->prepare_timeout_ns;
    shell.path = "/bin/sh";
    shell.envp = (const char *const *)environ;
    struct dc_job job = {.launch = &shell};
    if (execute(runner, &job, error))
        return -1;
    return dc_check_prepared(&shell.workload, &job.run.outcome, error);
}

static int run(struct dc_runner *runner, struct dc_job *job, struct dc_error *error)
{
    dc_pool_free(runner->scratch);
    runner->scratch = dc_pool_new();
    if (!runner->objects.pool)
        runner->objects.pool = dc_pool_new();
    show_progress(runner, job->activity);
    if (prepare(runner, job->launch, error) || execute(runner, job, error))
        return -1;
    return job->may_fail ? 0 : dc_check_outcome(&job->launch->workload, &job->run.outcome, error);
}

int dc_runner_run(struct dc_runner *runner, struct dc_job *job, struct dc_error *error)
{
    int status = run(runner, job, error);
    runner->done += !status;
    return status;
}

int dc_runner_warm_up(struct dc_runner *runner, struct dc_launch *launch, unsigned runs,
                      struct dc_error *error)
{
    for (unsigned i = 0; i < runs; i++)
        if (run(runner, &(struct dc_job){.launch = launch, .activity = "warming up"}, error))
            return -1;
    return 0;
}

void dc_runner_close(struct dc_runner *runner)
{
    dc_pool_free(runner->scratch);
    dc_pool_free(runner->objects.pool);
    runner->scratch = NULL;
    runner->objects = (struct dc_object_cache){0};
}
