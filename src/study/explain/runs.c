#include "study/explain/runs.h"

#include <math.h>

#include "base/clock.h"
#include "plan/by_function.h"
#include "record/fold.h"
#include "workload/outcome.h"
#include "workload/supervise.h"

/* A control can hang a workload, as `pin` with `fifo` does one whose threads spin. */
#define SLOWDOWN_ALLOWED 20
#define SHORTEST_TIMEOUT (3 * DC_SECOND)

static const struct dc_configuration *config_of(const struct dc_explainer *explainer)
{
    return explainer->experiment.configs.at;
}

dc_strings dc_explainer_words(const struct dc_explainer *explainer, dc_control_set controls,
                              bool bare)
{
    const struct dc_controls *given = &config_of(explainer)->workload.controls;
    dc_strings words = {0};
    for (enum dc_control control = 0; control < DC_CONTROLS; control++)
        if (controls & 1U << control)
            dc_append(explainer->pool, &words,
                      control == DC_PIN && given->has_cpu && !bare
                          ? dc_format(explainer->pool, "pin=%d", given->cpu)
                          : dc_control_names[control]);
    return words;
}

/* NULL on failure. Call dc_supervise first. */
static struct dc_launch *launch_for(struct dc_explainer *explainer, dc_control_set controls,
                                    struct dc_error *error)
{
    if (explainer->launches[controls])
        return explainer->launches[controls];
    struct dc_workload workload = config_of(explainer)->workload;
    struct dc_launch *launch = dc_new(explainer->pool, struct dc_launch, 1);
    for (enum dc_control control = 0; control < DC_CONTROLS; control++)
        workload.controls.on[control] = controls & 1U << control;
    workload.controls.has_cpu &= workload.controls.on[DC_PIN];
    if (dc_session_launch(&explainer->session, &workload, launch, error))
        return NULL;
    return explainer->launches[controls] = launch;
}

static int try_controls(struct dc_explainer *explainer, const struct dc_controls *asked, bool named,
                        struct dc_error *error)
{
    for (enum dc_control control = 0; control < DC_CONTROLS; control++) {
        struct dc_error refusal;
        if (named ? !asked->on[control] : !(DC_USUAL_CONTROLS & 1U << control))
            continue;
        if (launch_for(explainer, 1U << control, &refusal)) {
            explainer->allowed |= 1U << control;
        } else if (named || refusal.fault != DC_CANNOT) {
            *error = refusal;
            return -1;
        } else {
            struct dc_reason why = dc_error_reason(explainer->pool, &refusal);
            dc_finding_add(explainer->pool, &explainer->findings, DC_CODE_CONTROL_UNAVAILABLE,
                           dc_format(explainer->pool, "Not tried, since %s", why.text), why.remedy);
        }
    }
    return 0;
}

int dc_explainer_open(struct dc_explainer *explainer, const struct dc_configuration *config,
                      bool named, uint64_t seed, struct dc_error *error)
{
    struct dc_pool *pool = explainer->pool;
    struct dc_configuration plain = *config;
    for (enum dc_control control = 0; control < DC_CONTROLS; control++)
        plain.workload.controls.on[control] = false;
    dc_append(pool, &plain.muxes, DC_MUX_OFF);
    if (!plain.privileges.len)
        dc_append(pool, &plain.privileges, DC_USER);
    explainer->experiment.seed = seed;
    dc_append(pool, &explainer->experiment.configs, plain);
    if (dc_session_open(pool, &explainer->experiment, DC_COUNTS_KERNEL_EVENTS, &explainer->session,
                        error))
        return -1;
    explainer->launches[0] = explainer->session.launches;
    explainer->functions =
        dc_new(pool, struct dc_function_profile, explainer->session.header.rows.len);

    struct dc_supervision supervision;
    dc_supervise(&supervision);
    int status = try_controls(explainer, &config->workload.controls, named, error);
    dc_supervise_end(&supervision);
    return status;
}

void dc_explainer_close(struct dc_explainer *explainer)
{
    dc_session_close(&explainer->session);
}

static uint64_t *longest_run(struct dc_explainer *explainer, const struct dc_backend *backend)
{
    struct dc_map_entry *entry =
        dc_map_add(explainer->pool, &explainer->longest_ns, backend->provider.name);
    if (!entry->value)
        entry->value = dc_new(explainer->pool, uint64_t, 1);
    return entry->value;
}

static bool is_usual(const struct dc_explainer *explainer, const struct dc_run_outcome *outcome)
{
    dc_each (usual, &explainer->endings)
        if (usual->ending == outcome->ending && usual->code == outcome->code)
            return true;
    return outcome->ending == DC_EXITED && outcome->code == 0;
}

/* Even --ignore-failure doesn't excuse a new way to fail: giving up early is very repeatable. */
static int check_ending(struct dc_explainer *explainer, const struct dc_job *job,
                        dc_control_set controls, const char **failure, struct dc_error *error)
{
    const struct dc_run_outcome *outcome = &job->run.outcome;
    struct dc_workload strict = job->launch->workload;
    struct dc_error how;
    if (!controls) {
        uint64_t *longest = longest_run(explainer, job->backend);
        *longest = DC_MAX(*longest, outcome->wall_ns);
        if (!is_usual(explainer, outcome))
            dc_append(explainer->pool, &explainer->endings, *outcome);
        return dc_check_outcome(&strict, outcome, error);
    }
    strict.ignore_failure = false;
    if (!is_usual(explainer, outcome) && dc_check_outcome(&strict, outcome, &how))
        *failure = dc_strdup(explainer->pool, how.cause);
    return 0;
}

static void read_counts(struct dc_explainer *explainer, const struct dc_job *job,
                        long double *counts)
{
    const struct dc_run *run = &job->run;
    const dc_planned_events *events = &job->pass->events;
    struct dc_dataset scratch = {.pool = job->pool};
    for (size_t i = 0; i < events->len; i++) {
        const struct dc_planned_event *planned = events->at[i];
        struct dc_series series = {.method.scale = planned->event->scale};
        /* A covariate has no row, and counts on every core type. */
        enum dc_combine combine = planned->row < explainer->session.header.rows.len
                                      ? explainer->session.header.rows.at[planned->row].combine
                                      : DC_COMBINE_RAW;
        if (i < run->entries.len)
            dc_fold(&scratch, &series, combine, run, &run->entries.at[i]);
        counts[i] = series.readings.len ? series.readings.at->value : NAN;
        if (dc_is_split(job->pass->cell, planned) && !isnan(counts[i]))
            dc_function_profile_add(explainer->pool, &explainer->function_names,
                                    &explainer->functions[planned->row],
                                    &run->entries.at[i].functions);
    }
}

int dc_explainer_run(struct dc_explainer *explainer, const struct dc_pass *pass,
                     dc_control_set controls, const char *verb, long double *counts,
                     const char **failure, struct dc_error *error)
{
    struct dc_pool *pool = explainer->pool;
    struct dc_runner *runner = &explainer->session.runner;
    struct dc_job job = dc_session_job(&explainer->session, pass);
    job.launch = launch_for(explainer, controls, error);
    if (!job.launch)
        return -1;
    dc_strings words = dc_explainer_words(explainer, controls, false);
    job.activity =
        dc_format(pool, "%s %s", verb, controls ? dc_join(pool, &words, ",") : "no control");
    job.may_fail = true;
    job.run.round = runner->done;
    if (controls && !config_of(explainer)->workload.timeout_ns) {
        uint64_t longest = *longest_run(explainer, job.backend);
        job.launch->workload.timeout_ns =
            DC_MAX(SHORTEST_TIMEOUT, (SLOWDOWN_ALLOWED * longest / DC_SECOND + 1) * DC_SECOND);
    }
    if (dc_runner_run(runner, &job, error) ||
        check_ending(explainer, &job, controls, failure, error))
        return -1;
    if (!*failure) {
        dc_run_tally_add(&explainer->tally, &job.run,
                         dc_descriptors(&pass->events) ? dc_run_counted_time(&job.run) : DC_NEVER);
        read_counts(explainer, &job, counts);
    }
    return 0;
}
