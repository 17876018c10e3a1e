/* Which program and input a launch runs, so that no runs of others are mixed with its own. */
#pragma once

#include "workload/file_facts.h"
#include "workload/launch.h"

/* Set the pool and zero the rest. */
struct dc_identifier {
    struct dc_pool *pool;
    struct dc_map files;
};

/*
 * Sets the launch's identity, or fails if that has changed since the last call. An input that was
 * written since `prepared`, a dc_file_clock(), is --prepare's own and may differ from run to run.
 */
int dc_launch_identify(struct dc_identifier *identifier, struct dc_launch *launch, int64_t prepared,
                       struct dc_error *error);
