/* One formula's rows. */
#pragma once

#include "analysis/metric/findings.h"

/* What lasts from one formula to the next. Set all but `results`, whose type is dc_key_map. */
struct dc_deriver {
    struct dc_pool *pool;
    struct dc_dataset *dataset;
    struct dc_event_index index;
    struct dc_map results; /* the dc_derived of each row so far */
};

/* Adds them to the dataset, with their findings, and to `results`. There may be none. */
int dc_derive_rows(struct dc_deriver *deriver, const struct dc_formula *formula,
                   dc_derived_list *results, struct dc_error *error);
