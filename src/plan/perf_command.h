/* The perf stat command that counts in the same groups as a packed rotation. */
#pragma once

#include "plan/plan.h"

/* For a shell. NULL unless the cell is packed, and perf can count the same. */
const char *dc_perf_command(struct dc_pool *pool, const struct dc_machine *machine,
                            const struct dc_plan_cell *cell);

/* "{a,b}", or a lone event as it is. */
const char *dc_perf_group(struct dc_pool *pool, const dc_strings *names);
/* "perf stat OPTIONS -e GROUPS", quoted for a shell. */
const char *dc_perf_stat(struct dc_pool *pool, const dc_strings *options, const dc_strings *groups);
