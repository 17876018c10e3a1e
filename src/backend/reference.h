/* What the back ends share that count instructions without a PMU. */
#pragma once

#include "backend/backend.h"
#include "machine/core_design.h"

struct dc_totals {
    uint64_t of[DC_QUANTITIES];
};

enum dc_quantity dc_quantity_of(const struct dc_planned_event *planned);
/* Whether any event of the job's pass is one of these, given as a bit for each. */
bool dc_job_wants(const struct dc_job *job, unsigned quantities);

/* Gives the job's run its entries. */
void dc_reference_store(struct dc_job *job, const struct dc_totals *totals);
