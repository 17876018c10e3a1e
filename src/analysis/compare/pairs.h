/* Runs of one round are close in time, so whatever drifts does so for both. */
#pragma once

#include "analysis/summary/summary.h"

struct dc_paired_values {
    DC_ARRAY(long double) from, to;
};

/* The values of the rounds that both rows have. Empty unless those are most of the shorter row's.
 */
struct dc_paired_values dc_pair_by_round(struct dc_pool *pool, const struct dc_row *from,
                                         const struct dc_row *to);
