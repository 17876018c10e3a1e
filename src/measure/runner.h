/* Starts, watches and ends a workload. Every command makes its runs here. */
#pragma once

#include "backend/backend.h"
#include "workload/identity.h"

/* Called before each run, and now and then during a slow one. `detail` may be NULL. */
struct dc_progress {
    void (*show)(void *context, uint64_t done, uint64_t total, const char *detail);
    void *context;
};

/* Set the first three and zero the rest. */
struct dc_runner {
    const struct dc_machine *machine;
    struct dc_identifier identifier;
    struct dc_progress progress; /* `show` may be NULL */
    uint64_t done, total;        /* runs; the caller keeps `total` up to date */
    struct dc_pool *scratch;
    struct dc_object_cache objects;
    struct dc_map switch_costs; /* in the objects' pool */
    struct dc_exec_watch *execs;
};

/*
 * Runs --prepare and then the job, whose `run` lasts until the next call. A workload that fails is
 * an error, unless the job or --ignore-failure allows it. If detcount is suspended meanwhile, it
 * does both again, so a back end must start each run's request afresh. Call dc_supervise first.
 */
int dc_runner_run(struct dc_runner *runner, struct dc_job *job, struct dc_error *error);
/* Only what comes before a run: --prepare, and then setting or checking the launch's identity. */
int dc_runner_prepare(struct dc_runner *runner, struct dc_launch *launch, uint64_t *left,
                      struct dc_error *error);
/* Runs that nothing measures, and that don't count as done. */
int dc_runner_warm_up(struct dc_runner *runner, struct dc_launch *launch, unsigned runs,
                      struct dc_error *error);
void dc_runner_close(struct dc_runner *runner);
