/* Which events --regions and --function can count. */
#pragma once

#include "plan/planner.h"

/* Before they are packed: marks those that have regions, or refuses the combination. */
int dc_plan_regions(const struct dc_planner *planner, const struct dc_configuration *config,
                    const dc_planned_events *events);
/* Once the cell's rotation is known. */
int dc_check_rotated_regions(const struct dc_planner *planner, const struct dc_plan_cell *cell);
