#include "study/explain/explain.h"

#include <math.h>

#include "base/clock.h"
#include "workload/supervise.h"

/* For all searches together, which leaves the covariates their share of a minute. */
#define PATIENCE_SECONDS 35.0

struct bench {
    struct dc_explain_runner *runner;
    const struct dc_pass *pass;
};

struct dc_answer dc_subject_answer(const struct dc_subject *subject)
{
    return subject->search ? subject->search->answers[subject->index]
                           : (struct dc_answer){.finding = DC_FOUND_UNCOUNTED, .chance = NAN};
}

const struct dc_history *dc_subject_history(const struct dc_subject *subject,
                                            dc_control_set controls)
{
    return &dc_search_condition(subject->search, controls)->events[subject->index];
}

static void lift_from_user_mode(const struct dc_explain_runner *runner,
                                struct dc_planned_event *planned)
{
    const dc_planned_events alone = {&planned, 1, 1};
    if (planned->event->filter != DC_FILTER_KERNEL_ONLY || planned->event->has_privilege)
        return;
    planned->privilege = DC_ALL;
    if (planned->status == DC_STATUS_OK)
        planned->status = dc_probe_attempt(runner->session.probe, &alone, &planned->why);
}

static void list_subjects(const struct dc_explain_runner *runner, bool own_privilege,
                          dc_subjects *subjects)
{
    dc_each (cell, &runner->session.plan.cells) {
        dc_each (planned, &(*cell)->events) {
            if (!(*planned)->recorded)
                continue;
            if (!own_privilege)
                lift_from_user_mode(runner, *planned);
            dc_append(runner->pool, subjects, {.planned = *planned});
        }
    }
}

static int measure(void *context, dc_control_set controls, long double *counts, double *seconds,
                   const char **failure, struct dc_error *error)
{
    const struct bench *bench = context;
    uint64_t began = dc_now();
    int status = dc_explain_runner_run(bench->runner, bench->pass, controls, "trying", counts,
                                       failure, error);
    *seconds = (double)(dc_now() - began) / (double)DC_SECOND;
    return status;
}

static int search_pass(struct dc_explain_runner *runner, const struct dc_pass *whole, unsigned runs,
                       dc_subjects *subjects, struct dc_error *error)
{
    struct dc_pass *pass = dc_new(runner->pool, struct dc_pass, 1);
    struct dc_search *search = dc_new(runner->pool, struct dc_search, 1);
    struct bench *bench = dc_new(runner->pool, struct bench, 1);
    *pass = (struct dc_pass){.cell = whole->cell, .source = whole->source};
    dc_each (planned, &whole->events) {
        dc_each (subject, subjects) {
            if (subject->planned != *planned || (*planned)->status != DC_STATUS_OK)
                continue;
            *subject = (struct dc_subject){
                .planned = *planned, .pass = pass, .search = search, .index = pass->events.len};
            dc_append(runner->pool, &pass->events, *planned);
        }
    }
    *bench = (struct bench){runner, pass};
    *search = (struct dc_search){
        .events = pass->events.len,
        .allowed = runner->allowed,
        .runs = runs,
        .seed = runner->experiment.seed,
        .patience = PATIENCE_SECONDS / (double)runner->session.plan.passes.len,
        .measure = measure,
        .context = bench,
    };
    return dc_search_run(runner->pool, search, error);
}

static int investigate(struct dc_explain_runner *runner, const struct dc_explain_options *options,
                       dc_subjects *subjects, struct dc_error *error)
{
    const struct dc_plan *plan = &runner->session.plan;
    for (size_t i = 0; i < plan->passes.len; i++) {
        const struct dc_pass *pass = &plan->passes.at[i];
        unsigned runs = pass->source == DC_SOURCE_PERF_EVENT ? runner->experiment.configs.at->runs
                                                             : options->reference_runs;
        runner->most = runner->made + (plan->passes.len - i) * dc_search_limit(runs) +
                       (uint64_t)DC_COVARIATE_ROUNDS * runs;
        if ((i == 0 && dc_explain_runner_warm_up(runner, error)) ||
            search_pass(runner, pass, runs, subjects, error))
            return -1;
    }
    return dc_measure_covariates(runner, subjects, error);
}

int dc_explain(struct dc_explain_runner *runner, const struct dc_explain_options *options,
               dc_subjects *subjects, struct dc_error *error)
{
    struct dc_supervision supervision;
    list_subjects(runner, options->own_privilege, subjects);
    dc_supervise(&supervision);
    int status = investigate(runner, options, subjects, error);
    dc_supervise_end(&supervision);
    return status;
}
