/* Why counts vary: a search for controls, and then covariates for what is left. */
#pragma once

#include "study/explain/diagnosis.h"
#include "study/explain/runs.h"

/* One event at one privilege. */
struct dc_explain_subject {
    struct dc_planned_event *planned;
    /* The rest is set only where it counts. */
    const struct dc_pass *pass;
    const struct dc_search *search;
    size_t index; /* in both */
    /* These two only where it is unexplained. */
    struct dc_evidence evidence;
    struct dc_diagnosis diagnosis;
};
typedef DC_ARRAY(struct dc_explain_subject) dc_explain_subjects;

struct dc_explain_options {
    bool own_privilege; /* the user chose it, so even events that are 0 in user mode stay there */
    unsigned reference_runs; /* in place of --runs, for a back end's own events */
};

int dc_explain(struct dc_explainer *explainer, const struct dc_explain_options *options,
               dc_explain_subjects *subjects, struct dc_error *error);

/* One that does not count is `uncounted`. */
struct dc_answer dc_subject_answer(const struct dc_explain_subject *subject);
/* Its counts under one of the sets that its search was allowed. */
const struct dc_history *dc_subject_history(const struct dc_explain_subject *subject,
                                            dc_control_set controls);

/* In runs with no control. It has none where the event can't be split. */
const struct dc_function_profile *dc_subject_functions(const struct dc_explainer *explainer,
                                                       const struct dc_explain_subject *subject);
/* Makes those runs for the kernel's events that varied in this pass: --runs of them at most. */
int dc_measure_functions(struct dc_explainer *explainer, const struct dc_pass *whole,
                         const dc_explain_subjects *subjects, struct dc_error *error);

/* Gives each unexplained subject its evidence and diagnosis. */
int dc_measure_covariates(struct dc_explainer *explainer, dc_explain_subjects *subjects,
                          struct dc_error *error);
/* The runs that this takes for one subject at most, in multiples of --runs. */
#define DC_COVARIATE_ROUNDS 5
