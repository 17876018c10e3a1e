/* What the back ends share that count instructions without a PMU. */
#pragma once

#include "backend/backend.h"
#include "backend/instruction_kinds.h"
#include "machine/core_design.h"

struct dc_totals {
    uint64_t of[DC_QUANTITIES];
};

/* Adds an instruction that retired so many times. */
void dc_totals_add(struct dc_totals *totals, struct dc_kinds kinds, uint64_t times);

/* For a back end that tells kinds by decoding: false, with the reason, if this build can't. */
bool dc_reference_can_count(const struct dc_planned_event *planned, struct dc_reason *why);

enum dc_quantity dc_quantity_of(const struct dc_planned_event *planned);
/* Whether any event of the job's pass is one of these, given as a bit for each. */
bool dc_job_wants(const struct dc_job *job, unsigned quantities);

/* Gives the job's run the entry of its next event. */
void dc_reference_add_entry(struct dc_job *job, uint64_t count);
/* Gives it all its entries. */
void dc_reference_store(struct dc_job *job, const struct dc_totals *totals);
