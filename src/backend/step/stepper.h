/* Single-steps a workload's whole tree of threads and processes. */
#pragma once

#include "backend/step/tracee.h"
#include "workload/tracing.h"

/* Set the first four, and zero the rest. */
struct dc_stepper {
    struct dc_pool *pool;
    struct dc_process *process;
    bool wants_kinds;
    struct dc_reference_calls calls;
    struct dc_totals retired;

    DC_ARRAY(struct dc_tracee *) tracees;
    DC_ARRAY(struct dc_stop) stops;
    int cpu;
    struct dc_saved_state own;
};

/* Traces the process, which is held. Call dc_stepper_end whatever happens. */
int dc_stepper_start(struct dc_stepper *stepper, struct dc_error *error);
/* Lets the threads that have stopped go on, until none has or a moment has passed. */
int dc_stepper_advance(struct dc_stepper *stepper, struct dc_error *error);
void dc_stepper_end(struct dc_stepper *stepper);
