/* What the user is told of rows that --by-function can't split. */
#pragma once

#include "plan/plan.h"
#include "record/header.h"

/* Adds a finding for each such row of the header, and fails if that is every row. */
int dc_check_by_function(struct dc_pool *pool, const struct dc_plan *plan, struct dc_header *header,
                         struct dc_error *error);
