#pragma once

#include "study/sample/study.h"
#include "table/table.h"

/* Every field of every row. */
struct dc_table *sample_table(struct dc_pool *pool, const struct dc_sample_study *study);
/* The reference profiles, for JSON. */
struct dc_table *sample_references(struct dc_pool *pool, const struct dc_sample_study *study);
/* One view of a row's data: the `most` largest shares, and one line for the rest. */
struct dc_table *sample_data_table(struct dc_pool *pool, const struct dc_sample_study *study,
                                   const struct dc_sampling *row, enum dc_data_view view,
                                   size_t most);
/* "20.1% to 30.3%", or NULL where there is no interval. */
const char *share_range(struct dc_pool *pool, struct dc_bounded share, bool sign);

/* People see the `top` largest shares of each profile. */
struct dc_page sample_page(struct dc_pool *pool, const struct dc_sample_study *study, size_t top);
