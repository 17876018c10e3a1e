/* Which counts --by-function can split. */
#pragma once

#include "plan/plan.h"

/* A clause on why its count can't be split; no text if it can. */
struct dc_reason dc_why_not_split(const struct dc_plan_cell *cell,
                                  const struct dc_planned_event *planned);
/* It is asked for, and can be. */
bool dc_is_split(const struct dc_plan_cell *cell, const struct dc_planned_event *planned);
/* Whether any of its events is. */
bool dc_pass_is_split(const struct dc_pass *pass);
