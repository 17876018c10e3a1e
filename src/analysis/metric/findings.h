/* What the report says about a formula's rows. */
#pragma once

#include "analysis/metric/interval.h"
#include "analysis/metric/pairing.h"

/* One row of a formula, and what came of its runs. */
struct dc_derived {
    struct dc_series *series;
    size_t order; /* its first operand's */
    enum dc_pairing_kind kind;
    bool is_combined;      /* it or an operand is of several runs */
    dc_series_list inputs; /* those of its first value come first */
    struct dc_pair clash;  /* see dc_formula_unit */
    /* For A - B: A and the result, in the runs that gave a value. */
    DC_ARRAY(long double) before, after;
    size_t by_zero, negative_estimates;            /* runs */
    DC_ARRAY(struct dc_uncertainty) uncertainties; /* of each reading, under `shuffled` */
};
typedef DC_ARRAY(struct dc_derived *) dc_derived_list;

void dc_note_derived(struct dc_dataset *dataset, const struct dc_formula *formula,
                     const dc_derived_list *results);
