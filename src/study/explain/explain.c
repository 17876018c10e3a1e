#include "study/explain/explain.h"

#include <math.h>

#include "base/clock.h"

/* For all searches together, which leaves the covariates their share of a minute. */
#define PATIENCE_SECONDS 35.0

struct search_target {
    struct dc_explainer *explainer;
    const struct dc_pass *pass;
};

struct dc_answer dc_subject_answer(const struct dc_explain_subject *subject)
{
    return subject->search ? subject->search->answers[subject->index]
                           : (struct dc_answer){.conclusion = DC_FOUND_UNCOUNTED, .chance = NAN};
}

const struct dc_history *dc_subject_history(const struct dc_explain_subject *subject,
                                            dc_control_set controls)
{
    return &dc_search_condition(subject->search, controls)->events[subject->index];
}

static void lift_from_user_mode(const struct dc_explainer *explainer,
                                struct dc_planned_event *planned)
{
    if (planned->event->filter != DC_FILTER_KERNEL_ONLY || planned->event->has_privilege)
        return;
    planned->privilege = DC_ALL;
    dc_host_try(&explainer->session.host, planned);
}

static void list_subjects(const struct dc_explainer *explainer, bool own_privilege,
                          dc_explain_subjects *subjects)
{
    dc_each (cell, &explainer->session.plan.cells) {
        dc_each (planned, &(*cell)->events) {
            if (!(*planned)->recorded)
                continue;
            if (!own_privilege)
                lift_from_user_mode(explainer, *planned);
            dc_append(explainer->pool, subjects, {.planned = *planned});
        }
    }
}

static int measure(void *context, dc_control_set controls, long double *counts, double *seconds,
                   const char **failure, struct dc_error *error)
{
    const struct search_target *target = context;
    struct dc_configuration *config = target->explainer->experiment.configs.at;
    uint64_t began = dc_now();
    config->by_function = !controls && target->pass->provider;
    int status = dc_explainer_run(target->explainer, target->pass, controls, "trying", counts,
                                  failure, error);
    config->by_function = false;
    *seconds = (double)(dc_now() - began) / (double)DC_SECOND;
    return status;
}

static int search_pass(struct dc_explainer *explainer, const struct dc_pass *whole, unsigned runs,
                       dc_explain_subjects *subjects, struct dc_error *error)
{
    struct dc_pass *pass = dc_new(explainer->pool, struct dc_pass, 1);
    struct dc_search *search = dc_new(explainer->pool, struct dc_search, 1);
    struct search_target *target = dc_new(explainer->pool, struct search_target, 1);
    *pass = (struct dc_pass){.cell = whole->cell, .provider = whole->provider};
    dc_each (planned, &whole->events) {
        dc_each (subject, subjects) {
            if (subject->planned != *planned || (*planned)->status != DC_STATUS_OK)
                continue;
            *subject = (struct dc_explain_subject){
                .planned = *planned, .pass = pass, .search = search, .index = pass->events.len};
            dc_append(explainer->pool, &pass->events, *planned);
        }
    }
    *target = (struct search_target){explainer, pass};
    *search = (struct dc_search){
        .events = pass->events.len,
        .allowed = explainer->allowed,
        .runs = runs,
        .is_costly = pass->provider,
        .seed = explainer->experiment.seed,
        .patience = PATIENCE_SECONDS / (double)explainer->session.plan.passes.len,
        .measure = measure,
        .context = target,
    };
    return dc_search_run(explainer->pool, search, error);
}

struct investigation {
    struct dc_explainer *explainer;
    unsigned reference_runs;
    dc_explain_subjects *subjects;
};

static int investigate(void *context, struct dc_error *error)
{
    const struct investigation *investigation = context;
    struct dc_explainer *explainer = investigation->explainer;
    dc_explain_subjects *subjects = investigation->subjects;
    const struct dc_plan *plan = &explainer->session.plan;
    const struct dc_configuration *config = explainer->experiment.configs.at;
    struct dc_runner *runner = &explainer->session.runner;
    for (size_t i = 0; i < plan->passes.len; i++) {
        const struct dc_pass *pass = &plan->passes.at[i];
        unsigned runs = pass->provider ? investigation->reference_runs : config->runs;
        runner->total = runner->done + (plan->passes.len - i) * (dc_search_limit(runs) + runs) +
                        (uint64_t)DC_COVARIATE_ROUNDS * runs;
        if ((i == 0 && dc_runner_warm_up(runner, explainer->launches[0], config->warmup, error)) ||
            search_pass(explainer, pass, runs, subjects, error) ||
            dc_measure_functions(explainer, pass, subjects, error))
            return -1;
    }
    return dc_measure_covariates(explainer, subjects, error);
}

int dc_explain(struct dc_explainer *explainer, const struct dc_explain_options *options,
               dc_explain_subjects *subjects, struct dc_error *error)
{
    list_subjects(explainer, options->own_privilege, subjects);
    struct investigation investigation = {explainer, options->reference_runs, subjects};
    int status = dc_session_with_setup(&explainer->session, explainer->experiment.configs.at,
                                       investigate, &investigation, error);
    dc_run_tally_findings(explainer->pool, &explainer->tally, &explainer->findings);
    dc_findings_merge(explainer->pool, &explainer->findings, &explainer->session.header.findings);
    return status;
}
