/*
 * A back end that follows a script, so that the runner's rules can be tested without counters. A
 * test that links it gets it as the only row of the table, for the kernel's events and for
 * scripted::ticks.
 */
#pragma once

#include "backend/backend.h"

struct script {
    const char *failing_step; /* such as "attach", or NULL */
    uint64_t timer_ns;
    int polled; /* a descriptor to read whenever it is ready, or 0 */
    /* The clock reads 0 this many times. */
    unsigned clock_delay;
    /* Called after each `serve`, or NULL. */
    void (*on_serve)(struct dc_job *job);

    /* What happened. */
    dc_strings steps; /* without `serve`, `clock` and `turn` */
    unsigned timer_wakes, clock_reads, turns, clock_reads_at_first_turn;
    char received[64];
    dc_indexes slots_on; /* the first slot that is on, after each turn */
    pid_t pid;
};

/* Zero it before each test. An event counts 1000 x (its index + 1), plus the round. */
extern struct script script;
