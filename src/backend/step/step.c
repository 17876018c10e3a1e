/* The back end that counts by single-stepping. */
#include <string.h>

#include "backend/reference.h"
#include "backend/reference_regions.h"
#include "backend/step/stepper.h"
#include "base/number.h"

/* A few minutes' worth. */
#define DEFAULT_LIMIT 10000000
/* The longest that a stop waits if its signal was merged with an earlier one. */
#define RECHECK_PERIOD (20 * DC_MS)

static const struct dc_pair events[] = {
    {"instructions", "instructions, by single-stepping the program"},
    {"branches", "branches, by single-stepping the program"},
    {"cond-branches", "conditional branches, by single-stepping the program"},
    {"loads", "loads, by single-stepping the program"},
    {"stores", "stores, by single-stepping the program"},
    {0},
};

static enum dc_status check(const struct dc_host *host, const dc_planned_events *planned,
                            struct dc_reason *why)
{
    if (!dc_reference_can_count(planned->at[0], why))
        return DC_STATUS_NOT_SUPPORTED;
    int cause = dc_tracing_obstacle();
    if (!cause)
        return DC_STATUS_OK;
    *why = (struct dc_reason){
        dc_format(host->pool,
                  "stepping needs ptrace, which is refused here (%s). That happens under a "
                  "debugger or strace -f, with kernel.yama.ptrace_scope above 1, and in some "
                  "containers.",
                  strerror(cause)),
        "With Docker, add --cap-add SYS_PTRACE. dbi::instructions needs no ptrace."};
    return DC_STATUS_NOT_PERMITTED;
}

static int attach(struct dc_job *job, struct dc_error *error)
{
    struct dc_stepper *stepper = job->state;
    stepper->pool = job->pool;
    stepper->process = &job->process;
    stepper->wants_kinds = dc_job_wants(job, ~(1U << DC_INSTRUCTIONS));
    stepper->calls = dc_reference_calls_new(job);
    job->timer_ns = RECHECK_PERIOD;
    return dc_stepper_start(stepper, error);
}

static int serve(struct dc_job *job, struct dc_error *error)
{
    struct dc_stepper *stepper = job->state;
    uint64_t limit = job->pass->cell->config->step_limit;
    limit = limit ? limit : DEFAULT_LIMIT;
    if (dc_stepper_advance(stepper, error))
        return -1;
    if (stepper->retired.of[DC_INSTRUCTIONS] <= limit)
        return 0;
    dc_fail(error, DC_CANNOT, "stepping gave up on %.200s at its limit of %s instructions",
            job->launch->workload.argv[0], dc_count_text(job->pool, limit));
    return dc_remedy(error, "Raise --step-limit, or count dbi::instructions, which is about a "
                            "thousand times faster.");
}

static int read_counts(struct dc_job *job, struct dc_error *error)
{
    struct dc_stepper *stepper = job->state;
    dc_each (tracee, &stepper->tracees)
        dc_stepped_calls_abandon(&stepper->calls, *tracee);
    dc_reference_store(job, &stepper->retired);
    return dc_reference_calls_store(job, &stepper->calls, error);
}

static void close_stepper(struct dc_job *job)
{
    dc_stepper_end(job->state);
}

static const char *describe(const struct dc_job *job, struct dc_pool *pool)
{
    const struct dc_stepper *stepper = job->state;
    return dc_format(pool, "%s steps", dc_count_text(pool, stepper->retired.of[DC_INSTRUCTIONS]));
}

const struct dc_backend dc_step_backend = {
    .provider = {"step", "Counted by single-stepping", events,
                 DC_IS_EXACT_TRUTH | DC_IS_SLOW | DC_COUNTS_REGIONS},
    .caveat = {"counted by single-stepping the native program, not by a PMU.", NULL},
    .state_size = sizeof(struct dc_stepper),
    .regions = &dc_reference_region_counter,
    .check = check,
    .attach = attach,
    .serve = serve,
    .read = read_counts,
    .close = close_stepper,
    .describe = describe,
};
