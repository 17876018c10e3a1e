/* The options for counting what is already running, and --per-thread. */
#pragma once

#include "options/options.h"
#include "plan/experiment.h"

/* Whether they ask to attach, so that there need be no command. */
bool settings_attach(const setting_list *settings);

/* What to call a workload: its command, "pid 12,34" or "pid 12 under COMMAND". */
const char *attach_name(struct dc_pool *pool, const setting_list *settings, const char *command);

/* Completes a configuration whose other settings have been read. */
int attach_from_settings(struct dc_pool *pool, const setting_list *settings,
                         struct dc_configuration *config, struct dc_error *error);
