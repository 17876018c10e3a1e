/*
 * --setup and --cleanup. They run under a process of their own, the supervisor, which is not our
 * child and adopts their orphans. So a server is never taken for something that a workload left,
 * and it ends when we do, however that happens.
 */
#pragma once

#include "workload/launch.h"

struct dc_setup {
    int socket;
    unsigned answers_due; /* 0 where there is no supervisor */
};

/*
 * Runs the launch's --setup, if it has one, and readies the `cleanups`. Call dc_supervise first,
 * and dc_setup_end whatever happens.
 */
int dc_setup_start(struct dc_setup *setup, const struct dc_launch *launch,
                   const dc_strings *cleanups, struct dc_error *error);

/*
 * Runs the cleanups, and then kills what they and --setup left. If nobody is waiting for that
 * (`is_orphaned`), or from a signal on, they have only a few seconds.
 */
int dc_setup_end(struct dc_setup *setup, bool is_orphaned, struct dc_error *error);
