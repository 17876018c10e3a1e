/* Follows a workload's threads with ptrace, and stops each where it enters or leaves a function. */
#pragma once

#include "backend/function/isa.h"
#include "symbol/process_entries.h"
#include "workload/tracing.h"

struct dc_traced_thread {
    pid_t tid, pid;
    DC_ARRAY(struct dc_call) calls; /* each function's outermost */
    void *counters;                 /* the observer's own */

    struct dc_process_entries entries;
    struct dc_breakpoints armed;
    bool is_started, is_stepping, is_calibrating;
};

/* The thread is stopped during each of these, or dead, and `calls` is as it has been. */
struct dc_call_observer {
    void *context;
    /* At traps with no instruction between, before the first program starts. 1 for more. */
    int (*calibrate)(void *context, pid_t tid, struct dc_error *error);
    int (*start)(void *context, struct dc_traced_thread *thread, struct dc_error *error);
    void (*trap)(void *context, struct dc_traced_thread *thread);
    void (*end)(void *context, struct dc_traced_thread *thread);
};

struct dc_call_counts {
    uint64_t returned, abandoned;
};

/* Set the first four, and zero the rest. */
struct dc_call_tracer {
    struct dc_pool *pool;
    struct dc_process *process;
    struct dc_function_search search;
    struct dc_call_observer observer;
    struct dc_call_counts *counts; /* for each function */
    DC_ARRAY(struct dc_traced_thread *) threads;
    DC_ARRAY(struct dc_stop) stops;
};

/* Traces the process, which is held. */
int dc_call_tracer_start(struct dc_call_tracer *tracer, struct dc_error *error);
/* Deals with the threads that have stopped, and lets them go on. */
int dc_call_tracer_advance(struct dc_call_tracer *tracer, struct dc_error *error);
/* Ends the count of those that outlive the command. */
void dc_call_tracer_finish(struct dc_call_tracer *tracer);
