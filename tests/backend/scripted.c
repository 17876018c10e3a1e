#include "backend/scripted.h"

#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "support/support.h"

struct script script;

static int step(const char *name, struct dc_error *error)
{
    return dc_same(name, script.failing_step) ? dc_fail(error, DC_CANNOT, "%s", name) : 0;
}

static int logged_step(const char *name, struct dc_error *error)
{
    dc_append(test_pool(), &script.steps, name);
    return step(name, error);
}

static enum dc_status check(const struct dc_host *host, const dc_planned_events *events,
                            struct dc_reason *why)
{
    (void)host;
    if (!dc_same(events->at[0]->event->name, "major-faults"))
        return DC_STATUS_OK;
    *why = (struct dc_reason){"the script has none.", NULL};
    return DC_STATUS_NOT_SUPPORTED;
}

static int open_job(struct dc_job *job, struct dc_error *error)
{
    assert_int_equal(job->process.pid, 0);
    return logged_step("open", error);
}

static int attach(struct dc_job *job, struct dc_error *error)
{
    script.pid = job->process.pid;
    job->timer_ns = script.timer_ns;
    if (script.polled)
        dc_append(job->pool, &job->polled, {.fd = script.polled, .events = POLLIN});
    return logged_step("attach", error);
}

static int serve(struct dc_job *job, struct dc_error *error)
{
    size_t length = strlen(script.received);
    script.timer_wakes += job->is_due;
    if (job->polled.len && job->polled.at->revents & POLLIN)
        assert_true(read(script.polled, script.received + length,
                         sizeof(script.received) - 1 - length) > 0);
    if (script.on_serve)
        script.on_serve(job);
    return step("serve", error);
}

static uint64_t read_clock(const struct dc_job *job)
{
    (void)job;
    return ++script.clock_reads > script.clock_delay;
}

static int turn(struct dc_job *job, struct dc_error *error)
{
    if (!script.turns++)
        script.clock_reads_at_first_turn = script.clock_reads;
    unsigned slot = 0;
    while (!dc_rotation_group_of(job->rotation, slot)->on)
        slot++;
    dc_append(test_pool(), &script.slots_on, slot);
    return step("turn", error);
}

static int read_counts(struct dc_job *job, struct dc_error *error)
{
    for (size_t i = 0; i < job->pass->events.len; i++) {
        struct dc_entry *entry = dc_push(job->pool, &job->run.entries);
        dc_append(job->pool, &entry->counts,
                  {1000 * (i + 1) + job->run.round, DC_SECOND, DC_SECOND});
    }
    return logged_step("read", error);
}

static int verify(struct dc_job *job, struct dc_error *error)
{
    assert_int_equal(job->process.pid, 0);
    return logged_step("verify", error);
}

static void close_job(struct dc_job *job)
{
    (void)job;
    dc_append(test_pool(), &script.steps, "close");
}

static const struct dc_backend scripted = {
    .provider = {"scripted", "Scripted", (const struct dc_pair[]){{"ticks", "made up"}, {0}},
                 DC_COUNTS_KERNEL_EVENTS},
    .check = check,
    .open = open_job,
    .attach = attach,
    .serve = serve,
    .clock = read_clock,
    .turn = turn,
    .read = read_counts,
    .verify = verify,
    .close = close_job,
};

const struct dc_backend *const dc_backends[] = {&scripted, NULL};
