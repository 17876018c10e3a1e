/* Which readings make one value of a formula. */
#pragma once

#include "analysis/metric/operands.h"

#define DC_NO_READING SIZE_MAX

/* One operand's. Without a series, it is the elapsed time of the run. */
struct dc_pick {
    struct dc_series *series;
    size_t reading;
    size_t rank; /* of the series among the operand's */
};

enum dc_pairing_kind {
    DC_PAIRED_IN_RUN,
    DC_PAIRED_IN_ROUND, /* they were in different passes */
    DC_PAIRED_EMPTY,    /* an operand was never counted, so there are no readings */
};

struct dc_pairing {
    enum dc_pairing_kind kind;
    enum dc_privilege privilege;
    const struct dc_pick *picks; /* for each operand */
};
typedef void dc_pairing_taker(void *context, const struct dc_pairing *pairing);

/* Gives `take` every pairing, one kind after another and in the order of the runs. */
void dc_pair_operands(const struct dc_dataset *dataset, const struct dc_formula *formula,
                      const dc_series_list *operands, dc_pairing_taker *take, void *context);
