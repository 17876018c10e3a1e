/* What can be counted over a part of a run's time, as --delay and --control ask. */
#pragma once

#include "plan/planner.h"

/* Refuses events that can't be switched on and off, and says how exact the others are. */
int dc_check_window(const struct dc_planner *planner, const struct dc_configuration *config,
                    const dc_planned_events *events);
