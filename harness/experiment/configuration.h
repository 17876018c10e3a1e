/* From flags and an experiment file to an experiment. */
#pragma once

#include "experiment/file.h"
#include "options/command.h"
#include "plan/experiment.h"

/* Each command takes the groups that make sense for it. */
extern const struct option_group event_options, /* -e, -r, -w, --privilege, --seed */
    mux_options,                                /* --mux, --counters, --slice */
    workload_options,                           /* --name, --prepare, --stabilize ... */
    reference_options,                          /* --step-limit */
    matrix_options;                             /* --set, --truth, -I, -a, -L ... */

/* One trial, from settings without parameters. `trial->runs` holds the command's default. */
int trial_from_settings(struct dc_pool *pool, const setting_list *settings,
                        const dc_strings *command, struct dc_trial *trial, struct dc_error *error);

/* --seed, or a fresh one. */
int seed_from_settings(const setting_list *settings, uint64_t *seed, struct dc_error *error);

/* A trial for each workload at each point of the sweep. `flags` override the recipe. */
int trials_from_recipe(struct dc_pool *pool, struct recipe *recipe, const setting_list *flags,
                       struct dc_experiment *experiment, struct dc_error *error);

/* `base`, less the options that `overrides` has, and then those. */
setting_list settings_override(struct dc_pool *pool, const setting_list *base,
                               const setting_list *overrides);
