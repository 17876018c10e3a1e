#include "study/explain/explain.h"

#include <math.h>

#include "base/clock.h"
#include "workload/supervise.h"

/* For all searches together, which leaves the witnesses their share of a minute. */
#define PATIENCE_SECONDS 35.0

struct bench {
    struct dc_lab *lab;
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

static void lift_from_user_mode(const struct dc_lab *lab, struct dc_member *member)
{
    const dc_members alone = {&member, 1, 1};
    if (member->event->filter != DC_FILTER_KERNEL_ONLY || member->event->has_privilege)
        return;
    member->privilege = DC_ALL;
    if (member->status == DC_STATUS_OK)
        member->status = dc_probe_attempt(lab->session.probe, &alone, &member->why);
}

static void list_subjects(const struct dc_lab *lab, bool own_privilege, dc_subjects *subjects)
{
    dc_each (cell, &lab->session.plan.cells) {
        dc_each (member, &(*cell)->members) {
            if (!(*member)->recorded)
                continue;
            if (!own_privilege)
                lift_from_user_mode(lab, *member);
            dc_append(lab->pool, subjects, {.member = *member});
        }
    }
}

static int measure(void *context, dc_control_set controls, long double *counts, double *seconds,
                   const char **failure, struct dc_error *error)
{
    const struct bench *bench = context;
    uint64_t began = dc_now();
    int status = dc_lab_run(bench->lab, bench->pass, controls, "trying", counts, failure, error);
    *seconds = (double)(dc_now() - began) / (double)DC_SECOND;
    return status;
}

static int search_pass(struct dc_lab *lab, const struct dc_pass *planned, unsigned runs,
                       dc_subjects *subjects, struct dc_error *error)
{
    struct dc_pass *pass = dc_new(lab->pool, struct dc_pass, 1);
    struct dc_search *search = dc_new(lab->pool, struct dc_search, 1);
    struct bench *bench = dc_new(lab->pool, struct bench, 1);
    *pass = (struct dc_pass){.cell = planned->cell, .source = planned->source};
    dc_each (member, &planned->members) {
        dc_each (subject, subjects) {
            if (subject->member != *member || (*member)->status != DC_STATUS_OK)
                continue;
            *subject = (struct dc_subject){
                .member = *member, .pass = pass, .search = search, .index = pass->members.len};
            dc_append(lab->pool, &pass->members, *member);
        }
    }
    *bench = (struct bench){lab, pass};
    *search = (struct dc_search){
        .events = pass->members.len,
        .allowed = lab->allowed,
        .runs = runs,
        .seed = lab->experiment.seed,
        .patience = PATIENCE_SECONDS / (double)lab->session.plan.passes.len,
        .measure = measure,
        .context = bench,
    };
    return dc_search_run(lab->pool, search, error);
}

static int investigate(struct dc_lab *lab, const struct dc_explain_options *options,
                       dc_subjects *subjects, struct dc_error *error)
{
    const struct dc_plan *plan = &lab->session.plan;
    for (size_t i = 0; i < plan->passes.len; i++) {
        const struct dc_pass *pass = &plan->passes.at[i];
        unsigned runs = pass->source == DC_SOURCE_PERF_EVENT ? lab->experiment.trials.at->runs
                                                             : options->reference_runs;
        lab->most = lab->made + (plan->passes.len - i) * dc_search_limit(runs) +
                    (uint64_t)DC_WITNESS_ROUNDS * runs;
        if ((i == 0 && dc_lab_warm_up(lab, error)) || search_pass(lab, pass, runs, subjects, error))
            return -1;
    }
    return dc_call_witnesses(lab, subjects, error);
}

int dc_explain(struct dc_lab *lab, const struct dc_explain_options *options, dc_subjects *subjects,
               struct dc_error *error)
{
    struct dc_supervision supervision;
    list_subjects(lab, options->own_privilege, subjects);
    dc_supervise(&supervision);
    int status = investigate(lab, options, subjects, error);
    dc_supervise_end(&supervision);
    return status;
}
