/*
 * The back end for --function on the kernel's events. The one that counts does so as ever, but on
 * counters that each thread has for itself, which are read where it enters and leaves a function.
 */
#include <errno.h>
#include <string.h>

#include "backend/backend.h"
#include "backend/function/probe_cost.h"
#include "backend/function/tally.h"
#include "record/dataset.h"

struct part_turns {
    struct dc_turn_log log;
    struct dc_count before;
};

struct probing {
    struct dc_job *job;
    const struct dc_backend *counter;
    void *counter_state;
    struct dc_call_tracer tracer;
    struct dc_call_tally tally;
    struct dc_probe_cost cost;
    dc_indexes events;      /* for each entry, its event's index in the pass */
    struct part_turns *log; /* for each function, one for each entry */
};

static int as_counter(struct dc_job *job, dc_job_step *step, struct dc_error *error)
{
    struct probing *probing = job->state;
    job->state = probing->counter_state;
    job->tasks = probing->tally.tasks;
    int status = step(job, error);
    job->state = probing;
    job->tasks = NULL;
    return status;
}

/* For the counter's steps that only read. */
static struct dc_job counters_job(const struct probing *probing, struct dc_pool *pool)
{
    struct dc_job job = *probing->job;
    job.pool = pool;
    job.state = probing->counter_state;
    job.tasks = probing->tally.tasks;
    return job;
}

static int cannot_open(int status, struct dc_error *error)
{
    if (status >= 0 || status == -ESRCH)
        return DC_MAX(status, 0);
    dc_fail(error, DC_CANNOT, "--function can't open counters on a thread of the workload: %s",
            strerror(-status));
    return dc_remedy(error,
                     status == -EMFILE
                         ? "Each thread has its own. Count fewer events, or raise 'ulimit -Hn'."
                         : "Count dbi:: events, which need none.");
}

static int calibrate(void *context, pid_t tid, struct dc_error *error)
{
    struct probing *probing = context;
    probing->cost.set.pid = tid;
    return cannot_open(dc_probe_cost_advance(&probing->cost), error);
}

static int start_thread(void *context, struct dc_traced_thread *thread, struct dc_error *error)
{
    return cannot_open(dc_call_tally_start(&((struct probing *)context)->tally, thread), error);
}

static void at_trap(void *context, struct dc_traced_thread *thread)
{
    dc_call_tally_update(&((struct probing *)context)->tally, thread, true);
}

static void end_thread(void *context, struct dc_traced_thread *thread)
{
    dc_call_tally_end(&((struct probing *)context)->tally, thread);
}

static int attach(struct dc_job *job, struct dc_error *error)
{
    struct probing *probing = job->state;
    const dc_strings *names = &job->pass->cell->config->functions;
    const dc_planned_events *events = &job->pass->events;
    probing->job = job;
    probing->counter = dc_backend_with(DC_COUNTS_KERNEL_EVENTS);
    probing->counter_state = dc_alloc(job->pool, 1, probing->counter->state_size);
    probing->tally.tasks = dc_task_set_open(job->pool);
    if (as_counter(job, probing->counter->attach, error))
        return -1;
    for (size_t i = 0; i < events->len; i++)
        if (events->at[i]->recorded)
            dc_append(job->pool, &probing->events, i);
    probing->log = dc_new(job->pool, struct part_turns, names->len * probing->events.len);
    probing->tally = dc_call_tally_new(probing->tally.tasks, names->len);
    probing->cost = dc_probe_cost_new(
        (struct dc_fd_set){.pool = job->pool, .hybrid = job->machine->core_pmus > 1}, events);
    probing->tracer = (struct dc_call_tracer){
        .pool = job->pool,
        .process = &job->process,
        .search = {.pool = job->pool, .objects = job->objects, .names = names},
        .observer = {probing, calibrate, start_thread, at_trap, end_thread},
    };
    return dc_call_tracer_start(&probing->tracer, error);
}

static int serve(struct dc_job *job, struct dc_error *error)
{
    struct probing *probing = job->state;
    if (dc_call_tracer_advance(&probing->tracer, error) ||
        (job->process.reaped && dc_process_check_start(&job->process, error)))
        return -1;
    return as_counter(job, probing->counter->serve, error);
}

static uint64_t read_clock(const struct dc_job *job)
{
    const struct probing *probing = job->state;
    const struct dc_job as_counters = counters_job(probing, job->pool);
    return probing->counter->clock(&as_counters);
}

/* One for each entry. */
static struct dc_part *parts_of(const struct probing *probing, struct dc_pool *pool,
                                const struct dc_count *counts)
{
    const struct dc_job job = counters_job(probing, pool);
    return probing->counter->read_parts(&job, counts);
}

static struct dc_count sum_of(const dc_counts *counts)
{
    struct dc_count sum = {0};
    dc_each (count, counts) {
        sum.raw += count->raw;
        sum.running += count->running;
    }
    return sum;
}

/* Logs what each function counted in the turns that have ended, for its per-run interval. */
static void log_turns(const struct probing *probing, bool is_last)
{
    const struct dc_rotation *rotation = probing->job->rotation;
    if (!rotation || rotation->mux == DC_MUX_EMULATED)
        return;
    struct dc_pool *pool = dc_pool_new();
    struct part_turns *turns = probing->log;
    for (size_t function = 0; function < probing->tracer.search.names->len; function++) {
        const struct dc_part *part = parts_of(probing, pool, probing->tally.sums[function].counts);
        for (size_t i = 0; i < probing->events.len; i++, part++, turns++) {
            if (!is_last && dc_rotation_group_of(rotation, (unsigned)probing->events.at[i])->on)
                continue;
            struct dc_count now = sum_of(&part->entry.counts);
            dc_turn_log_add(&turns->log, (double)(now.raw - turns->before.raw),
                            (double)(now.running - turns->before.running));
            turns->before = now;
        }
    }
    dc_pool_free(pool);
}

static int turn(struct dc_job *job, struct dc_error *error)
{
    struct probing *probing = job->state;
    dc_each (thread, &probing->tracer.threads)
        if ((*thread)->calls.len)
            dc_call_tally_update(&probing->tally, *thread, false);
    log_turns(probing, false);
    return as_counter(job, probing->counter->turn, error);
}

static uint64_t overhead_of(const dc_counts *traps, uint64_t cost)
{
    return (uint64_t)dc_scale(sum_of(traps).raw, cost, DC_WHOLE_TRAP);
}

static void add_parts(const struct probing *probing, size_t function)
{
    struct dc_job *job = probing->job;
    const struct dc_call_sums *sums = &probing->tally.sums[function];
    struct dc_part *part = parts_of(probing, job->pool, sums->counts);
    const struct dc_part *traps = parts_of(probing, job->pool, sums->traps);
    for (size_t i = 0; i < probing->events.len; i++, part++, traps++) {
        if (dc_is_time(job->pass->events.at[probing->events.at[i]]))
            continue;
        uint64_t cost = probing->cost.of_event[probing->events.at[i]];
        part->region = probing->tracer.search.names->at[function];
        part->calls = probing->tracer.counts[function].returned;
        part->unbalanced = probing->tracer.counts[function].abandoned;
        part->overhead = overhead_of(&traps->entry.counts, cost);
        part->twin_overhead = overhead_of(&traps->entry.twin, cost);
        part->entry.turns = probing->log[function * probing->events.len + i].log.sums;
        dc_append(job->pool, &job->run.entries.at[i].parts, *part);
    }
}

static int read_counts(struct dc_job *job, struct dc_error *error)
{
    struct probing *probing = job->state;
    dc_call_tracer_finish(&probing->tracer);
    if (dc_job_check_functions(job, &probing->tracer.search, error) ||
        as_counter(job, probing->counter->read, error))
        return -1;
    log_turns(probing, true);
    for (size_t function = 0; function < probing->tracer.search.names->len; function++)
        add_parts(probing, function);
    return 0;
}

static void close_counters(struct dc_job *job)
{
    struct probing *probing = job->state;
    dc_probe_cost_close(&probing->cost);
    dc_task_set_close(probing->tally.tasks);
}

const struct dc_backend dc_function_backend = {
    .provider = {.name = "function", .abilities = DC_PROBES_KERNEL_EVENTS},
    .state_size = sizeof(struct probing),
    .check = dc_host_check,
    .attach = attach,
    .serve = serve,
    .clock = read_clock,
    .turn = turn,
    .read = read_counts,
    .close = close_counters,
};
