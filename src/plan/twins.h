/* Which rotated events get an always-on copy as their truth. Not for use outside plan/. */
#pragma once

#include "plan/capacity.h"

/* The first of the events whose twin will take a counter, or NULL. Sets `has_one_counter`. */
const struct dc_planned_event *dc_first_twin(struct dc_planner *planner,
                                             const struct dc_plan_cell *cell,
                                             const dc_planned_events *events);
int dc_check_room_for_twin(struct dc_planner *planner, const dc_planned_events *events,
                           const struct dc_always_on *always_on);
/* Call it once the events have their slots. */
void dc_give_twins(struct dc_planner *planner, const struct dc_plan_cell *cell,
                   const dc_planned_events *events);
