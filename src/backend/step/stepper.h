/* Single-steps a workload's whole tree of threads and processes. */
#pragma once

#include "backend/step/tracee.h"
#include "workload/process.h"

struct dc_stop {
    pid_t tid;
    int status;
};

/* Set the first two, and zero the rest. */
struct dc_stepper {
    struct dc_pool *pool;
    bool wants_kinds;
    struct dc_retired retired;
    struct dc_process process;

    DC_ARRAY(struct dc_tracee *) tracees;
    DC_ARRAY(struct dc_stop) stops;
    int cpu;
    struct dc_saved_state own;
};

/* 0 if this process may trace a child of its own, else the errno. */
int dc_stepper_obstacle(void);

/* Call dc_stepper_end whatever happens. */
int dc_stepper_start(struct dc_stepper *stepper, struct dc_launch *launch, struct dc_error *error);
/* Goes on for a moment, or until the process has `ended`. Enforces the time-out. */
int dc_stepper_advance(struct dc_stepper *stepper, struct dc_error *error);
void dc_stepper_end(struct dc_stepper *stepper);
