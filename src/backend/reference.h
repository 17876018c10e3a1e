/* What the two reference back ends share. */
#pragma once

#include "backend/backend.h"

enum dc_quantity {
    DC_INSTRUCTIONS,
    DC_BRANCHES,
    DC_CONDITIONAL_BRANCHES,
    DC_LOADS,
    DC_STORES,
    DC_QUANTITIES
};

struct dc_totals {
    uint64_t of[DC_QUANTITIES];
};

enum dc_quantity dc_quantity_of(const struct dc_planned_event *planned);

/* Gives a run whose outcome is known its entries. */
void dc_reference_store(const struct dc_job *job, const struct dc_totals *counts,
                        struct dc_run *run);
