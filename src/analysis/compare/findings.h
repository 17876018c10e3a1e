/* What a reader of a comparison could mistake. */
#pragma once

#include "analysis/compare/compare.h"

/* What differs: the executable, the environment, the machine, or else the method. */
enum dc_code dc_difference_code(const struct dc_difference *difference);

/* Adds each side's own findings, after the labels of the sides that share them. */
void dc_add_side_findings(struct dc_pool *pool, struct dc_findings *findings,
                          const dc_sides *sides);

/* Those, and the findings about the comparison itself. They borrow its rows' keys. */
struct dc_findings dc_comparison_findings(struct dc_pool *pool,
                                          const struct dc_comparison *comparison);
