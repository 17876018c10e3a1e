/* Adds up what each thread's counters gain while it is in a function. */
#pragma once

#include "backend/function/tracer.h"
#include "counter/task_set.h"

/* A trap that a counter saw whole, in `traps`. */
#define DC_WHOLE_TRAP 1024

/* Each has an element for every summed descriptor of the task set. */
struct dc_call_sums {
    struct dc_count *counts;
    struct dc_count *traps; /* `raw` is how many fell in the function while it was running */
};

struct dc_call_tally {
    struct dc_task_set *tasks;
    struct dc_call_sums *sums; /* for each function */
};

/* Once the task set's descriptors are declared. */
struct dc_call_tally dc_call_tally_new(struct dc_task_set *tasks, size_t functions);

/* Opens the thread's counters. 0, or minus the errno. */
int dc_call_tally_start(struct dc_call_tally *tally, struct dc_traced_thread *thread);
/* Gives the functions that the thread is in what it has counted since the last time. */
void dc_call_tally_update(struct dc_call_tally *tally, const struct dc_traced_thread *thread,
                          bool is_trap);
void dc_call_tally_end(struct dc_call_tally *tally, const struct dc_traced_thread *thread);
