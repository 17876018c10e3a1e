#include "measure/runner.h"

#include "backend/markers.h"
#include "base/clock.h"
#include "measure/multiplexer.h"
#include "measure/tasks.h"
#include "measure/window.h"
#include "workload/exec_watch.h"
#include "workload/outcome.h"

#define PROGRESS_PERIOD (100 * DC_MS)
#define MAX_ATTEMPTS 20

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

static int wait_until(struct dc_job *job, struct dc_exec_watch *execs, uint64_t wake,
                      struct dc_error *error)
{
    size_t back_ends = job->polled.len;
    uint64_t ask_again = execs ? dc_exec_watch_poll(execs, job->pool, &job->polled) : DC_NEVER;
    int status =
        dc_process_wait(&job->process, job->pool, &job->polled, DC_MIN(wake, ask_again), error);
    for (; job->polled.len > back_ends; job->polled.len--)
        if (job->polled.at[job->polled.len - 1].revents)
            dc_exec_watch_drain(execs);
    return status;
}

static int watch(const struct dc_runner *runner, struct dc_job *job, struct dc_exec_watch *execs,
                 struct dc_multiplexer *multiplexer, struct dc_window *window,
                 struct dc_task_watch *tasks, struct dc_error *error)
{
    struct dc_process *process = &job->process;
    /* Not being woken at the exec saves a tenth of the time of a short run. */
    bool is_idle = !job->rotation && !job->timer_ns && !job->polled.len && !process->is_traced &&
                   !job->is_paused;
    if (job->is_time_critical || job->rotation || job->is_paused)
        dc_process_raise_priority(process);
    dc_multiplexer_prepare(multiplexer);
    if (dc_process_release(process, !is_idle, error))
        return -1;

    dc_multiplexer_start(multiplexer);
    dc_window_start(window);
    uint64_t timer = job->timer_ns ? process->exec_called + job->timer_ns : DC_NEVER, shown = 0;
    while (!process->ended) {
        uint64_t wake = job->is_paused ? DC_NEVER : DC_MIN(timer, multiplexer->turn_ends);
        if (wait_until(job, execs, DC_MIN(wake, DC_MIN(window->opens, tasks->due)), error) ||
            dc_task_watch_serve(tasks, error))
            return -1;
        uint64_t now = dc_now();
        /* Intervals and turns stand still while counting is off. */
        uint64_t pause = process->ended ? 0 : dc_window_serve(window, now);
        timer += job->timer_ns ? pause : 0;
        dc_multiplexer_postpone(multiplexer, pause);
        bool is_counting = !process->ended && !job->is_paused;
        job->is_due = now >= timer && is_counting;
        if ((is_counting && dc_multiplexer_advance(multiplexer, now, error)) ||
            call(job->backend->serve, job, error) || dc_marker_server_serve(job, error))
            return -1;
        if (job->is_due)
            timer = dc_turn_end(DC_MUX_OFF, job->timer_ns, timer, now, dc_now());
        if (job->backend->describe && now >= shown + PROGRESS_PERIOD) {
            show_slow_run(runner, job);
            shown = now;
        }
    }
    dc_multiplexer_finish(multiplexer);
    dc_window_finish(window);
    return 0;
}

/* `execs` may be NULL. */
static int execute(struct dc_runner *runner, struct dc_job *job, struct dc_exec_watch *execs,
                   struct dc_error *error)
{
    const struct dc_backend *backend = job->backend = job->backend ? job->backend : &no_backend;
    struct dc_launch *launch = job->launch;
    job->pool = runner->scratch;
    job->machine = runner->machine;
    job->objects = &runner->objects;
    job->state = dc_alloc(job->pool, 1, backend->state_size);
    const struct dc_switch_costs *costs = NULL;
    if (dc_job_is_paced(job) &&
        !(costs = dc_switch_costs_of(runner->objects.pool, &runner->switch_costs, job, error)))
        return -1;
    struct dc_multiplexer multiplexer = dc_multiplexer_new(job, costs);
    if (execs)
        dc_exec_watch_begin(execs, &launch->workload);

    struct dc_window window;
    struct dc_task_watch tasks = dc_task_watch_new(job);
    bool failed = dc_window_prepare(&window, job, error) || dc_marker_server_open(job, error) ||
                  call(backend->open, job, error) ||
                  dc_process_hold(&job->process, job->launch, error) ||
                  call(backend->attach, job, error) || dc_marker_server_calibrate(job, error) ||
                  dc_task_watch_attach(&tasks, error) ||
                  watch(runner, job, execs, &multiplexer, &window, &tasks, error);
    if (!failed && job->process.outcome.ending == DC_EXITED)
        failed = call(backend->read, job, error) || dc_marker_server_read(job, error);
    else
        job->run.entries.len = job->run.marks.len = 0;
    if (execs)
        dc_exec_watch_end(execs, &job->process.outcome);
    dc_process_end(&job->process);
    job->run.outcome = job->process.outcome;
    job->launch = launch;
    failed = failed || call(backend->verify, job, error);
    dc_marker_server_close(job);
    if (backend->close)
        backend->close(job);
    dc_task_watch_close(&tasks);
    dc_window_close(&window);
    return failed ? -1 : 0;
}

/* Sets how many processes it left running. */
static int prepare(struct dc_runner *runner, const struct dc_launch *launch, uint64_t *left,
                   struct dc_error *error)
{
    if (!launch->workload.prepare)
        return 0;
    struct dc_launch shell = dc_launch_shell(runner->scratch, launch, launch->workload.prepare);
    struct dc_job job = {.launch = &shell};
    if (execute(runner, &job, NULL, error))
        return -1;
    *left = job.run.outcome.left_running;
    return dc_check_shell("the --prepare command", &shell.workload, &job.run.outcome, error);
}

/* Not for a load generator, nor for a back end that has events of its own. */
static struct dc_exec_watch *exec_watch_for(struct dc_runner *runner, const struct dc_job *job)
{
    if (job->launch->target || (job->backend && job->backend->provider.events))
        return NULL;
    if (!runner->execs)
        runner->execs = dc_exec_watch_new(runner->machine);
    return runner->execs;
}

int dc_runner_prepare(struct dc_runner *runner, struct dc_launch *launch, uint64_t *left,
                      struct dc_error *error)
{
    dc_pool_free(runner->scratch);
    runner->scratch = dc_pool_new();
    if (!runner->objects.pool)
        runner->objects.pool = dc_pool_new();
    int64_t prepared = dc_file_clock();
    if (prepare(runner, launch, left, error))
        return -1;
    return dc_launch_identify(&runner->identifier, launch, prepared, error);
}

static int attempt(struct dc_runner *runner, struct dc_job *job, struct dc_error *error)
{
    struct dc_exec_watch *execs = exec_watch_for(runner, job);
    uint64_t prepare_left = 0;
    show_progress(runner, job->activity);
    if (dc_runner_prepare(runner, job->launch, &prepare_left, error))
        return -1;
    dc_was_suspended(); /* so far that has done no harm */
    if (execute(runner, job, execs, error))
        return -1;
    job->run.outcome.prepare_left = prepare_left;
    return job->may_fail ? 0 : dc_check_outcome(&job->launch->workload, &job->run.outcome, error);
}

/* A workload goes on while we are suspended, with nobody to switch its counters or see its end. */
static int run(struct dc_runner *runner, struct dc_job *job, struct dc_error *error)
{
    const struct dc_job fresh = *job;
    for (int attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
        *job = fresh;
        int status = attempt(runner, job, error);
        if ((status && error->fault > DC_SIGNAL) || !dc_was_suspended())
            return status;
    }
    dc_fail(error, DC_CANNOT, "detcount was suspended in each of %d attempts at one run",
            MAX_ATTEMPTS);
    return dc_remedy(error, "Run it without whatever keeps stopping it, such as cpulimit.");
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
    dc_exec_watch_free(runner->execs);
    runner->scratch = NULL;
    runner->objects = (struct dc_object_cache){0};
    runner->switch_costs = (struct dc_map){0};
    runner->execs = NULL;
}
