/* From flags and an experiment file to an experiment. */
#pragma once

#include "experiment/file.h"
#include "options/command.h"
#include "plan/experiment.h"

/* Each command takes the groups that make sense for it. */
/* `list` and `doctor` take it too. */
#define EVENT_TABLES_OPTION                                                                        \
    {                                                                                              \
        "event-tables", 0, OPTION_PATH, "DIR",                                                     \
            "Take perf's event names from this pmu-events folder, not from perf"                   \
    }

extern const struct option_group event_options, /* -e, -r, -w, --privilege, --seed */
    mux_options,                                /* --mux, --counters, --slice, --overhead */
    workload_options,                           /* --name, --prepare, --stabilize ... */
    attach_options,                             /* -p, -t, -G, --duration, --per-thread */
    reference_options,                          /* --step-limit */
    matrix_options;                             /* --set, --truth, -I, -a, -L ... */

/* From settings without parameters. `config->runs` holds the command's default. */
int config_from_settings(struct dc_pool *pool, const setting_list *settings,
                         const dc_strings *command, struct dc_configuration *config,
                         struct dc_error *error);

/* --seed, or a fresh one. */
int seed_from_settings(const setting_list *settings, uint64_t *seed, struct dc_error *error);

/* A configuration for each workload at each point of the sweep. `flags` override the file. */
int configs_from_file(struct dc_pool *pool, struct experiment_file *file, const setting_list *flags,
                      struct dc_experiment *experiment, struct dc_error *error);

/* `base`, less the options that `overrides` has, and then those. */
setting_list settings_override(struct dc_pool *pool, const setting_list *base,
                               const setting_list *overrides);
