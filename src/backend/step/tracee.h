/* One thread that is single-stepped with ptrace. */
#pragma once

#include "backend/reference.h"
#include "backend/step/calls.h"
#include "backend/step/isa.h"
#include "backend/step/saved_state.h"
#include "base/error.h"

/* What the thread was last sent off to do. */
enum dc_tracee_state {
    DC_STARTING, /* nothing yet: it is new */
    DC_LOADING,  /* to reach the workload's first exec, uncounted */
    DC_STEPPING,
    DC_RUNNING_TO_BREAKPOINT,
    DC_CALLING,
    DC_RECALLING, /* to make again a call that was interrupted */
    DC_RETURNING,
    DC_HANDLING, /* to reach the start of a signal handler */
};

struct dc_tracee {
    struct dc_cursor cursor;
    enum dc_tracee_state state;
    int cpu; /* the tracer's */
    struct dc_saved_state saved_state;
    struct dc_totals retired; /* its own */
    struct dc_stepped_calls calls;
};

/* Takes a stop that wait(2) reported, adds what retired, and lets the thread go on. */
int dc_tracee_advance(struct dc_tracee *tracee, int status, struct dc_totals *retired,
                      struct dc_error *error);
