/* A formula's per-run interval, from those of the counts that it stands on. */
#pragma once

#include "formula/formula.h"
#include "record/dataset.h"

/* How a value changes where one count is at the low end of its interval, and at the high end. */
struct dc_effect {
    const struct dc_series *series;
    size_t reading;
    long double change[2];
};

/* What is uncertain about one value. It is exact if it has no effects and `is_known`. */
struct dc_uncertainty {
    bool is_known;
    enum dc_run_interval_state withheld; /* why not, where an interval was withheld */
    DC_ARRAY(struct dc_effect) effects;
};

/* That of a counted reading. */
struct dc_uncertainty dc_uncertainty_of(struct dc_pool *pool, const struct dc_series *series,
                                        size_t reading);

/* That of `scale` times the formula. Each operand's value is its reading's times its factor. */
struct dc_uncertainty dc_propagate(struct dc_pool *pool, const struct dc_formula *formula,
                                   const long double *values, const long double *factors,
                                   const struct dc_uncertainty *operands, long double scale);

struct dc_run_interval dc_interval_around(long double value,
                                          const struct dc_uncertainty *uncertainty);
