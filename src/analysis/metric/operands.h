/* The rows that a formula's operands name. */
#pragma once

#include "formula/formula.h"
#include "record/dataset.h"

typedef DC_ARRAY(struct dc_series *) dc_series_list;

/* A dataset's series by their events. Set the first two and zero the rest. */
struct dc_event_index {
    struct dc_pool *pool;
    const struct dc_dataset *dataset;
    struct dc_map lists[2]; /* by dc_operand_key, for --derive and for metrics */
    size_t counts[2];       /* of the series that are in each */
};

/* Those of this event and of its aliases, at any privilege. */
dc_series_list dc_series_called(struct dc_event_index *index, const struct dc_formula *formula,
                                const char *event);

/* A list for each operand. That of duration_time may be empty, since result files know the time. */
int dc_find_operands(struct dc_event_index *index, struct dc_pool *pool,
                     const struct dc_formula *formula, dc_series_list *lists,
                     struct dc_error *error);

bool dc_is_derived(const struct dc_series *series);
/* What brings a value of the series to the formula's terms: perf's take raw counts, and seconds. */
long double dc_operand_factor(const struct dc_formula *formula, const struct dc_operand *operand,
                              const struct dc_series *series);
