/* The runner's steps for counters that can't just be inherited: -p, -t, -G and --per-thread. */
#pragma once

#include "backend/backend.h"
#include "workload/attach.h"

struct dc_task_watch {
    struct dc_job *job;
    struct dc_attachment *attachment;
    uint64_t due; /* when to serve it at the latest, or DC_NEVER */
};

/* Gives the job its task set, if it needs one. Otherwise the others here do nothing. */
struct dc_task_watch dc_task_watch_new(struct dc_job *job);
/* Once the back end has declared its counters. */
int dc_task_watch_attach(struct dc_task_watch *watch, struct dc_error *error);
/* Whenever the runner wakes. At the run's end it stops the counters. */
int dc_task_watch_serve(struct dc_task_watch *watch, struct dc_error *error);
void dc_task_watch_close(struct dc_task_watch *watch);
