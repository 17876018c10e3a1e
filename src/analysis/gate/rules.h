/* What each kind of gate asks of one row. */
#pragma once

#include "analysis/gate/gate.h"

/* Why a gate has nothing to say about a row. Whether that will do depends on the gate's reach. */
enum dc_excuse {
    DC_EXCUSE_NONE,
    DC_EXCUSE_ZERO,   /* the event never happened */
    DC_EXCUSE_ABSENT, /* not supported, not multiplexed or not in the baseline */
};

struct dc_hearing {
    struct dc_pool *pool;
    const struct dc_row *baseline; /* the same row there, or NULL */
    size_t min_runs;
    struct dc_ruling ruling; /* comes with its gate and row, and is filled in */
    enum dc_excuse excuse;   /* with any, the outcome is DC_UNDECIDED */
};

void dc_hear(struct dc_hearing *hearing);
