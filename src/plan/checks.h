/* Cycles and instructions, which are known in every turn where they have counters of their own. */
#pragma once

#include "plan/plan.h"

/* Which of the checks an event is, under any of its usual names; DC_CHECKS if it is neither. */
size_t dc_check_named(const char *event);

/* The member of a group that can serve as that check, or NULL. */
struct dc_planned_event *dc_check_among(const struct dc_plan_cell *cell, size_t check,
                                        const dc_planned_events *group);
/* Appends those of the cell's checks that the group lacks. */
void dc_add_checks(struct dc_pool *pool, const struct dc_plan_cell *cell, dc_planned_events *group);
