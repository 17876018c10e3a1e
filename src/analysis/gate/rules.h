/* What each kind of gate asks of one row. */
#pragma once

#include "analysis/gate/gate.h"

/* Why a gate has nothing to say about a row. Whether that will do depends on the gate's reach. */
enum dc_skip_reason {
    DC_SKIP_NONE,
    DC_SKIP_ZERO,   /* the event never happened */
    DC_SKIP_ABSENT, /* not supported, not multiplexed or not in the baseline */
};

struct dc_gate_evaluation {
    struct dc_pool *pool;
    const struct dc_row *baseline; /* the same row there, or NULL */
    size_t min_runs;
    struct dc_gate_result result; /* comes with its gate and row, and is filled in */
    bool drifts;                  /* the figure is a change that allows for drift */
    enum dc_skip_reason skip;     /* with any, the outcome is DC_UNDECIDED */
};

void dc_gate_evaluate(struct dc_gate_evaluation *evaluation);
