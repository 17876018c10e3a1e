/* What attaching and --per-thread mean for a plan. */
#pragma once

#include "plan/planner.h"

/* Refuses the cell's events that they can't count rightly, and says what its rows are. */
int dc_plan_tasks(const struct dc_planner *planner, const struct dc_plan_cell *cell);
