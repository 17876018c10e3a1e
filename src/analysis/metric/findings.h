/* What the report says about a formula's rows. */
#pragma once

#include "plan/formula.h"
#include "record/dataset.h"

struct dc_derived {
    struct dc_series *series;
    const struct dc_series *left, *right;
    /* The left operand and the result, in the runs that gave a value. */
    DC_ARRAY(long double) before, after;
    size_t by_zero, negative_estimates; /* runs */
};
typedef DC_ARRAY(struct dc_derived) dc_derived_list;

void dc_note_derived(struct dc_dataset *dataset, const struct dc_formula *formula,
                     const dc_derived_list *results);
