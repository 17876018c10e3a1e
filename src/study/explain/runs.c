#include "study/explain/runs.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "record/fold.h"
#include "workload/process.h"

/* A control can hang a workload, as `pin` with `fifo` does one whose threads spin. */
#define SLOWDOWN_ALLOWED 20
#define SHORTEST_TIMEOUT (3 * DC_SECOND)

static const struct dc_configuration *config_of(const struct dc_explain_runner *runner)
{
    return runner->experiment.configs.at;
}

dc_strings dc_explain_runner_words(const struct dc_explain_runner *runner, dc_control_set controls,
                                   bool bare)
{
    const struct dc_controls *given = &config_of(runner)->workload.controls;
    dc_strings words = {0};
    for (enum dc_control control = 0; control < DC_CONTROLS; control++)
        if (controls & 1U << control)
            dc_append(runner->pool, &words,
                      control == DC_PIN && given->has_cpu && !bare
                          ? dc_format(runner->pool, "pin=%d", given->cpu)
                          : dc_control_names[control]);
    return words;
}

/* NULL on failure. Call dc_supervise first. */
static struct dc_launch *launch_for(struct dc_explain_runner *runner, dc_control_set controls,
                                    struct dc_error *error)
{
    if (runner->launches[controls])
        return runner->launches[controls];
    struct dc_workload workload = config_of(runner)->workload;
    struct dc_launch *launch = dc_new(runner->pool, struct dc_launch, 1);
    for (enum dc_control control = 0; control < DC_CONTROLS; control++)
        workload.controls.on[control] = controls & 1U << control;
    workload.controls.has_cpu &= workload.controls.on[DC_PIN];
    if (dc_launch_init(runner->pool, launch, &workload, error))
        return NULL;
    launch->file_limit = dc_probe_file_limit(runner->session.probe);
    return runner->launches[controls] = launch;
}

static int try_controls(struct dc_explain_runner *runner, const struct dc_controls *asked,
                        bool named, struct dc_error *error)
{
    for (enum dc_control control = 0; control < DC_CONTROLS; control++) {
        struct dc_error refusal;
        if (named ? !asked->on[control] : control == DC_FIFO)
            continue;
        if (launch_for(runner, 1U << control, &refusal)) {
            runner->allowed |= 1U << control;
        } else if (named || refusal.fault != DC_CANNOT) {
            *error = refusal;
            return -1;
        } else {
            dc_add_once(runner->pool, &runner->notes, "Not tried, since %s. %s", refusal.cause,
                        refusal.remedy);
        }
    }
    return 0;
}

int dc_explain_runner_open(struct dc_explain_runner *runner, const struct dc_configuration *config,
                           bool named, uint64_t seed, struct dc_error *error)
{
    struct dc_pool *pool = runner->pool;
    struct dc_configuration plain = *config;
    for (enum dc_control control = 0; control < DC_CONTROLS; control++)
        plain.workload.controls.on[control] = false;
    dc_append(pool, &plain.muxes, DC_MUX_OFF);
    if (!plain.privileges.len)
        dc_append(pool, &plain.privileges, DC_USER);
    runner->experiment.seed = seed;
    dc_append(pool, &runner->experiment.configs, plain);
    if (dc_session_open(pool, &runner->experiment, &runner->session, error))
        return -1;
    runner->launches[0] = runner->session.launches;

    struct dc_supervision supervision;
    dc_supervise(&supervision);
    int status = try_controls(runner, &config->workload.controls, named, error);
    dc_supervise_end(&supervision);
    return status;
}

void dc_explain_runner_close(struct dc_explain_runner *runner)
{
    dc_session_close(&runner->session);
}

static void show_progress(void *context, const char *detail)
{
    const struct dc_explain_runner *runner = context;
    if (runner->progress)
        runner->progress(runner->context, runner->made, runner->most,
                         detail ? detail : runner->activity);
}

int dc_explain_runner_warm_up(struct dc_explain_runner *runner, struct dc_error *error)
{
    struct dc_launch *launch = runner->launches[0];
    for (unsigned i = 0; i < config_of(runner)->warmup; i++) {
        struct dc_run_outcome outcome;
        show_progress(runner, "warming up");
        if (dc_process_prepare(launch, error) || dc_process_run(launch, &outcome, error) ||
            dc_finish_check(&launch->workload, &outcome, error))
            return -1;
    }
    return 0;
}

static bool is_usual(const struct dc_explain_runner *runner, const struct dc_run_outcome *outcome)
{
    dc_each (usual, &runner->endings)
        if (usual->ending == outcome->ending && usual->code == outcome->code)
            return true;
    return outcome->ending == DC_EXITED && outcome->code == 0;
}

/* Even --ignore-failure doesn't excuse a new way to fail: giving up early is very repeatable. */
static int check_ending(struct dc_explain_runner *runner, const struct dc_job *job,
                        dc_control_set controls, const struct dc_run_outcome *outcome,
                        const char **failure, struct dc_error *error)
{
    struct dc_workload strict = job->launch->workload;
    struct dc_error how;
    if (!controls) {
        uint64_t *longest = &runner->longest_ns[job->pass->source];
        *longest = DC_MAX(*longest, outcome->wall_ns);
        if (!is_usual(runner, outcome))
            dc_append(runner->pool, &runner->endings, *outcome);
        return dc_finish_check(&strict, outcome, error);
    }
    strict.ignore_failure = false;
    if (!is_usual(runner, outcome) && dc_finish_check(&strict, outcome, &how))
        *failure = dc_strdup(runner->pool, how.cause);
    return 0;
}

static void read_counts(const struct dc_explain_runner *runner, const struct dc_job *job,
                        const struct dc_run *run, long double *counts)
{
    const dc_planned_events *events = &job->pass->events;
    struct dc_dataset scratch = {.pool = job->pool};
    for (size_t i = 0; i < events->len; i++) {
        const struct dc_planned_event *planned = events->at[i];
        struct dc_series series = {.scale = planned->event->scale};
        /* A covariate has no row, and counts on every core type. */
        enum dc_combine combine = planned->row < runner->session.header.rows.len
                                      ? runner->session.header.rows.at[planned->row].combine
                                      : DC_COMBINE_RAW;
        if (i < run->entries.len)
            dc_fold(&scratch, &series, combine, run, &run->entries.at[i]);
        counts[i] = series.readings.len ? series.readings.at->value : NAN;
    }
}

static void note_mishaps(struct dc_explain_runner *runner, const struct dc_run_outcome *outcome)
{
    if (outcome->left_running)
        dc_add_once(runner->pool, &runner->notes,
                    "Processes outlived the command and were ended. How far they got is a matter "
                    "of timing, which no control removes; make the command wait for them.");
    if (outcome->ending != DC_EXITED)
        dc_add_once(runner->pool, &runner->notes,
                    "Runs that were killed or timed out are left out.");
    else if (outcome->code)
        dc_add_once(runner->pool, &runner->notes,
                    "Runs that exited with status %" PRIu64 " are counted like any other.",
                    outcome->code);
}

int dc_explain_runner_run(struct dc_explain_runner *runner, const struct dc_pass *pass,
                          dc_control_set controls, const char *verb, long double *counts,
                          const char **failure, struct dc_error *error)
{
    struct dc_job job = {.machine = runner->session.machine,
                         .pass = pass,
                         .round = runner->made,
                         .launch = launch_for(runner, controls, error),
                         .progress = show_progress,
                         .context = runner};
    if (!job.launch)
        return -1;
    job.pool = dc_pool_new();
    dc_strings words = dc_explain_runner_words(runner, controls, false);
    runner->activity = dc_format(job.pool, "%s %s", verb,
                                 controls ? dc_join(job.pool, &words, ",") : "no control");
    show_progress(runner, NULL);

    /* --prepare is not under the controls, so it keeps the user's time-out. */
    struct dc_run run = {.round = runner->made++};
    if (controls && !config_of(runner)->workload.timeout_ns) {
        uint64_t longest = DC_MAX(runner->longest_ns[pass->source], 1);
        job.launch->workload.timeout_ns =
            DC_MAX(SHORTEST_TIMEOUT, (SLOWDOWN_ALLOWED * longest / DC_SECOND + 1) * DC_SECOND);
    }
    bool failed = dc_process_prepare(runner->launches[0], error) ||
                  runner->session.backends[pass->source]->run(&job, &run, error) ||
                  check_ending(runner, &job, controls, &run.outcome, failure, error);
    if (!failed && !*failure) {
        note_mishaps(runner, &run.outcome);
        read_counts(runner, &job, &run, counts);
    }
    dc_pool_free(job.pool);
    return failed ? -1 : 0;
}
