/* A way to count: perf_event, single-stepping or Valgrind. */
#pragma once

#include "base/random.h"
#include "plan/plan.h"
#include "record/run.h"
#include "workload/launch.h"

/* One run to be made. */
struct dc_job {
    struct dc_pool *pool; /* lasts until the run is stored */
    const struct dc_machine *machine;
    const struct dc_pass *pass;
    uint64_t round;
    struct dc_random random;
    struct dc_launch *launch;
    /* A slow back end calls this now and then, with words such as "120,000 steps". */
    void (*progress)(void *context, const char *detail);
    void *context;
};

struct dc_backend {
    /* Whether the member counts here, and if not, why, as sentences. NULL for perf_event. */
    enum dc_status (*check)(struct dc_pool *pool, const struct dc_planned_event *planned,
                            const char **why);
    /*
     * Runs the workload once. Fills in the outcome and, if that is DC_EXITED, an entry for each
     * place of each recorded member, in order. A workload that fails is no error.
     */
    int (*run)(const struct dc_job *job, struct dc_run *run, struct dc_error *error);
};

extern const struct dc_backend dc_perf_backend, dc_step_backend, dc_valgrind_backend;
