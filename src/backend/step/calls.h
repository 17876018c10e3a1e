/* Follows the calls of --function in a stepped thread. */
#pragma once

#include "backend/reference_calls.h"
#include "symbol/process_entries.h"

struct dc_stepped_call {
    size_t function;
    uint64_t sp, return_address;
    struct dc_totals at_entry;
};

/* One thread's. Starts zeroed. */
struct dc_stepped_calls {
    DC_ARRAY(struct dc_stepped_call) open;
    struct dc_process_entries entries;
    bool has_entries; /* false once any process's libraries may have changed */
};

struct dc_tracee;

/* After each stop. 1 if it is where the dynamic loader tells of a change, -1 on failure. */
int dc_stepped_calls_follow(struct dc_reference_calls *calls, struct dc_tracee *tracee,
                            struct dc_error *error);
/* The thread has ended or made an exec. */
void dc_stepped_calls_abandon(struct dc_reference_calls *calls, struct dc_tracee *tracee);
