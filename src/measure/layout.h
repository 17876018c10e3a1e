/* From a plan to the header of its result file. */
#pragma once

#include "plan/plan.h"
#include "record/header.h"

/* Also numbers the events' rows. Everything that the header points to is in `pool`. */
int dc_lay_out(struct dc_pool *pool, const struct dc_experiment *experiment,
               const struct dc_machine *machine, const struct dc_plan *plan,
               struct dc_header *header, struct dc_error *error);
