/* The groups in which a cell's events take turns. Not for use outside plan/. */
#pragma once

#include "plan/capacity.h"

/*
 * Packs those of `cell->opened` that rotate into full groups, each of which fits beside what is
 * always on. Under `shuffled` it does so only where that brings a formula's operands together.
 */
void dc_pack_turns(struct dc_planner *planner, struct dc_plan_cell *cell,
                   const dc_planned_events *rotated, const struct dc_always_on *always_on);

/* Sets `order`, `round_turns` and `turn_group` of a cell that detcount rotates. */
void dc_number_own_turns(struct dc_pool *pool, const struct dc_plan_cell *cell);
/* Sets `turn_group` of a cell that the kernel rotates. */
void dc_number_kernel_groups(const struct dc_planner *planner, const struct dc_plan_cell *cell);
