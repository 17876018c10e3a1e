/* Switches a run's counting on and off: after --delay, and as the workload asks under --control. */
#pragma once

#include "backend/backend.h"

struct dc_window {
    struct dc_job *job;
    uint64_t opens;  /* the dc_now() at which the delay ends, or DC_NEVER */
    uint64_t closed; /* the dc_now() since which counting has been off */
    bool has_been_open;
    uint64_t ignored;         /* commands */
    int commands[2], acks[2]; /* pipes; 0 where closed */
    struct dc_launch launch;  /* with the pipes and their variables */
};

/* Before the back end's first step. Call dc_window_close whatever happens. */
int dc_window_prepare(struct dc_window *window, struct dc_job *job, struct dc_error *error);
/* Right after the exec. */
void dc_window_start(struct dc_window *window);
/* Whenever the runner wakes. Gives the length of a pause that this ended, or 0. */
uint64_t dc_window_serve(struct dc_window *window, uint64_t now);
/* At the workload's end: completes the job's `paused_ns` and its outcome. */
void dc_window_finish(struct dc_window *window);
void dc_window_close(const struct dc_window *window);
