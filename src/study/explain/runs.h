/* Single runs of one workload, each under its own controls and with its own events. */
#pragma once

#include "measure/session.h"
#include "record/run_warnings.h"
#include "study/event_key.h"
#include "study/explain/search.h"

struct dc_explainer {
    struct dc_pool *pool;
    struct dc_experiment experiment;
    struct dc_session session;
    dc_control_set allowed; /* the controls that may be tried and can be applied */
    struct dc_findings findings;
    struct dc_run_tally tally;

    struct dc_launch *launches[DC_CONTROL_SETS];
    /* Of the runs with no control: */
    DC_ARRAY(struct dc_run_outcome) endings;
    struct dc_map longest_ns;              /* by the back end's name */
    struct dc_function_profile *functions; /* for each row, from runs that split it */
    struct dc_map function_names;
};

/*
 * Set `pool` first, and close it even if this fails. It may try the
 * configuration's controls if they are `named`, and fails unless all can be applied; otherwise
 * those of `all` that can be.
 */
int dc_explainer_open(struct dc_explainer *explainer, const struct dc_configuration *config,
                      bool named, uint64_t seed, struct dc_error *error);
/* Slow after tracepoints, so print the report first. */
void dc_explainer_close(struct dc_explainer *explainer);

/*
 * One run, giving each event's count or NaN. A workload that fails is an error, unless controls
 * may be to blame: then `failure` says what happened. `verb` is for the progress.
 */
int dc_explainer_run(struct dc_explainer *explainer, const struct dc_pass *pass,
                     dc_control_set controls, const char *verb, long double *counts,
                     const char **failure, struct dc_error *error);

/* The configuration's controls narrowed to a set, as the words of --stabilize or as their bare
 * names. */
dc_strings dc_explainer_words(const struct dc_explainer *explainer, dc_control_set controls,
                              bool bare);
