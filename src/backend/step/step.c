/* The back end that counts by single-stepping. */
#include <string.h>

#include "backend/reference.h"
#include "backend/step/stepper.h"
#include "base/number.h"

/* A few minutes' worth. */
#define DEFAULT_LIMIT 10000000

static enum dc_status check(struct dc_pool *pool, const struct dc_planned_event *planned,
                            const char **why)
{
    if (dc_quantity_of(planned) != DC_INSTRUCTIONS && !dc_isa_has_kinds) {
        *why = "telling kinds of instruction apart needs x86-64 and a build with Zydis (install "
               "libzydis-dev or zydis-devel, and run make). step::instructions works without, and "
               "so do valgrind::branches, ::loads and ::stores.";
        return DC_STATUS_NOT_SUPPORTED;
    }
    int cause = dc_stepper_obstacle();
    if (!cause)
        return DC_STATUS_OK;
    *why = dc_format(pool,
                     "stepping needs ptrace, which is refused here (%s). That happens under a "
                     "debugger or strace -f, with kernel.yama.ptrace_scope above 1, and in some "
                     "containers (with Docker, add --cap-add SYS_PTRACE). valgrind::instructions "
                     "needs no ptrace.",
                     strerror(cause));
    return DC_STATUS_NOT_PERMITTED;
}

static int over_limit(const struct dc_job *job, uint64_t limit, struct dc_error *error)
{
    dc_fail(error, DC_CANNOT, "stepping gave up on %.200s at its limit of %s instructions",
            job->launch->workload.argv[0], dc_count_text(job->pool, limit));
    return dc_remedy(error, "Raise --step-limit, or count valgrind::instructions, which is about a "
                            "thousand times faster.");
}

static int follow(const struct dc_job *job, struct dc_stepper *stepper, struct dc_error *error)
{
    uint64_t limit = job->pass->cell->config->step_limit;
    limit = limit ? limit : DEFAULT_LIMIT;
    while (!stepper->process.ended) {
        if (dc_stepper_advance(stepper, error))
            return -1;
        if (stepper->retired.instructions > limit)
            return over_limit(job, limit, error);
        struct dc_pool *pool = dc_pool_new();
        job->progress(job->context, dc_format(pool, "%s steps",
                                              dc_count_text(pool, stepper->retired.instructions)));
        dc_pool_free(pool);
    }
    return 0;
}

static int run_stepped(const struct dc_job *job, struct dc_run *run, struct dc_error *error)
{
    struct dc_stepper stepper = {.pool = job->pool};
    dc_each (planned, &job->pass->events)
        stepper.wants_kinds |= dc_quantity_of(*planned) != DC_INSTRUCTIONS;
    bool failed = dc_stepper_start(&stepper, job->launch, error) || follow(job, &stepper, error);
    dc_stepper_end(&stepper);

    const struct dc_retired *retired = &stepper.retired;
    const struct dc_totals counts = {{
        [DC_INSTRUCTIONS] = retired->instructions,
        [DC_BRANCHES] = retired->branches,
        [DC_CONDITIONAL_BRANCHES] = retired->conditional_branches,
        [DC_LOADS] = retired->loads,
        [DC_STORES] = retired->stores,
    }};
    run->outcome = stepper.process.outcome;
    dc_reference_store(job, &counts, run);
    return failed ? -1 : 0;
}

const struct dc_backend dc_step_backend = {.check = check, .run = run_stepped};
