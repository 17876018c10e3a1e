/* What the steps of the study share. Not for use outside this folder. */
#pragma once

#include "study/sample/study.h"

/* Events that are sampled together. */
struct dc_sample_pass {
    const struct dc_plan_cell *cell;
    dc_samplings samplings;
    size_t pages;
};

/* layout.c: a sampling with no runs yet. */
struct dc_sampling *dc_sampling_new(struct dc_sample_study *study,
                                    const struct dc_planned_event *planned,
                                    const struct dc_plan_cell *cell, struct dc_sample_rate rate);
/* layout.c: a pass with each subject that is first met in this unmultiplexed pass, at one sample
 * rate. */
struct dc_sample_pass dc_subjects_pass(struct dc_sample_study *study, const struct dc_pass *pass,
                                       struct dc_sample_rate rate);
/* layout.c: the subject's unmultiplexed sampling at that sample rate, or NULL. */
struct dc_sampling *dc_find_unmultiplexed(const struct dc_sample_study *study,
                                          const struct dc_sample_subject *subject,
                                          struct dc_sample_rate rate);

/* take.c: runs the workload once, and adds the run to each of the pass's samplings. */
int dc_sample_take(struct dc_sample_study *study, const struct dc_sample_pass *wanted,
                   const char *purpose, struct dc_error *error);

/* take.c: the same with no event, to see what sampling costs. */
int dc_sample_take_bare(struct dc_sample_study *study, struct dc_error *error);

/* reference.c: counts each subject and takes its reference profile. */
int dc_take_references(struct dc_sample_study *study, struct dc_error *error);
/* reference.c: the first period from `least` on that suits the subject and aliases with little. */
uint64_t dc_period_from(const struct dc_sample_subject *subject, uint64_t least);

/* study.c: fills in `total` and `profile`. */
void dc_sampling_add_up(struct dc_sample_study *study, struct dc_sampling *sampling);

/* findings.c */
void dc_sample_add_findings(struct dc_sample_study *study);
