/* The back end that counts with perf_event. */
#include <string.h>

#include "backend/backend.h"
#include "backend/perf/regions.h"
#include "backend/perf/turns.h"
#include "backend/times.h"
#include "base/clock.h"
#include "counter/core_type.h"

/* The counts that -I may keep for one run: 24 bytes each. */
#define MAX_MARKED_COUNTS 4000000

struct counting {
    const dc_planned_events *events;
    struct dc_fd_set set;
    struct dc_turns *turns; /* where detcount multiplexes; otherwise `fixed` has the events */
    struct dc_fd_group fixed, clock;
    dc_type_clocks type_clocks;
    const struct dc_event_fds **twins; /* for each event */
    size_t steady;                     /* how many of the set's `started` take no turns */
    dc_fds switched;                   /* room for pause_counters */
    struct dc_perf_regions regions;
};

struct dc_perf_regions *dc_perf_regions_of(const struct dc_job *job)
{
    return &((struct counting *)job->state)->regions;
}

static enum dc_status check(const struct dc_host *host, const dc_planned_events *events,
                            struct dc_reason *why)
{
    return dc_probe_attempt(host->probe, events, why);
}

/* The first event that counts what this one does. */
static size_t first_alike(const dc_planned_events *events, size_t index)
{
    size_t first = 0;
    while (!events->at[first]->has_twin || !dc_count_alike(events->at[first], events->at[index]))
        first++;
    return first;
}

/* Of the twins that take a counter, each round has one. */
static size_t twin_of_round(const struct dc_job *job)
{
    const dc_planned_events *events = &job->pass->events;
    dc_indexes distinct = {0};
    for (size_t i = 0; i < events->len; i++)
        if (events->at[i]->has_twin && dc_takes_counter(events->at[i]) &&
            first_alike(events, i) == i)
            dc_append(job->pool, &distinct, i);
    return distinct.len ? distinct.at[job->run.round % distinct.len] : events->len;
}

static int open_twins(const struct dc_job *job, struct counting *counting)
{
    const dc_planned_events *events = counting->events;
    size_t chosen = twin_of_round(job);
    counting->twins = dc_new(job->pool, const struct dc_event_fds *, events->len);
    counting->regions.twins = counting->twins;
    for (size_t i = 0; i < events->len; i++) {
        if (!events->at[i]->has_twin)
            continue;
        size_t first = first_alike(events, i);
        bool competes = dc_takes_counter(events->at[i]);
        if (first < i || (competes && i != chosen)) {
            counting->twins[i] = counting->twins[first];
            continue;
        }
        struct dc_fd_group twin = {0};
        const dc_planned_events alone = {&events->at[i], 1, 1};
        int status = dc_fd_group_open(&counting->set, &alone, -1,
                                      DC_GROUP_STARTS | (competes ? DC_GROUP_PINNED : 0), &twin);
        if (status)
            return status;
        counting->twins[i] = twin.events.at;
    }
    return 0;
}

/* It tells the time where a counter's own clock may stop. */
static bool needs_clock(const struct dc_pass *pass)
{
    bool pins = false;
    dc_each (planned, &pass->events)
        pins |= !dc_is_time(*planned) && (*planned)->targets.at->encoding->attr.pinned;
    return pins || pass->cell->mux != DC_MUX_OFF;
}

static int open_counters(struct dc_job *job, struct counting *counting)
{
    int status = open_twins(job, counting);
    if (!status && needs_clock(job->pass))
        status = dc_fd_group_open(&counting->set, &(dc_planned_events){0},
                                  counting->events->at[0]->targets.at->cpu, DC_GROUP_STARTS,
                                  &counting->clock);
    if (!status)
        status = dc_type_clocks_open(&counting->set, counting->events, &counting->type_clocks);
    if (status)
        return status;
    if (!job->rotation)
        status = dc_fd_groups_open(&counting->set, counting->events, &counting->fixed);
    counting->steady = counting->set.started.len;
    return job->rotation ? dc_turns_open(job, &counting->set, &counting->turns) : status;
}

static int attach(struct dc_job *job, struct dc_error *error)
{
    struct counting *counting = job->state;
    counting->events = &job->pass->events;
    counting->set = (struct dc_fd_set){.pool = job->pool,
                                       .pid = job->launch->target ? 0 : job->process.pid,
                                       .tasks = job->tasks,
                                       .hybrid = job->machine->core_pmus > 1,
                                       .is_paused = job->is_paused};
    dc_each (planned, counting->events)
        for (size_t place = 0; (*planned)->recorded && place < (*planned)->places.len; place++)
            dc_append(job->pool, &job->run.entries, {.counts = {0}});
    job->timer_ns = job->pass->cell->config->interval_ns;
    job->is_time_critical = job->timer_ns;

    int status = open_counters(job, counting);
    if (status) {
        dc_fail(error, DC_CANNOT,
                "counters that opened when the runs were planned won't open now: %s",
                strerror(-status));
        return dc_remedy(error,
                         "Another program may have taken them. Try again, or lower --counters.");
    }
    if (!job->is_paused)
        dc_counters_enable(&counting->set.starters);
    return 0;
}

/* The clock goes on last and off first, or the counters would seem to have missed time. */
static void pause_counters(struct dc_job *job)
{
    struct counting *counting = job->state;
    const dc_fds *clock = &counting->clock.leaders;
    dc_fds *others = &counting->switched;
    others->len = 0;
    for (size_t i = 0; i < counting->steady; i++)
        if (!clock->len || counting->set.started.at[i] != clock->at[0])
            dc_append(job->pool, others, counting->set.started.at[i]);
    if (counting->turns)
        dc_turns_add_leaders_on(counting->turns, others);
    void (*change)(const dc_fds *) = job->is_paused ? dc_counters_disable : dc_counters_enable;
    /* Twice, for a task that forks meanwhile. */
    for (int i = 0; i < 2; i++) {
        change(job->is_paused ? clock : others);
        change(job->is_paused ? others : clock);
    }
}

/* Whether the workload got far while its counters were being switched, one after another. */
static bool is_skewed(const struct counting *counting)
{
    uint64_t shortest = DC_NEVER, longest = 0;
    for (size_t i = 0; i < counting->steady; i++) {
        uint64_t enabled = dc_counter_read(counting->set.started.at[i]).enabled;
        shortest = enabled ? DC_MIN(shortest, enabled) : shortest;
        longest = DC_MAX(longest, enabled);
    }
    return longest && longest - shortest > DC_MAX(DC_MS, longest / 100);
}

static uint64_t read_clock(const struct dc_job *job)
{
    const struct counting *counting = job->state;
    return counting->clock.leaders.len ? dc_counter_read(counting->clock.leaders.at[0]).enabled : 0;
}

/* Appends each descriptor's count to the list at `offset` in its place's entry. */
static void read_into(struct dc_pool *pool, const struct dc_event_fds *event,
                      struct dc_entry *entries, size_t offset)
{
    for (size_t target = 0; event && target < event->planned->targets.len; target++) {
        dc_counts *list =
            (void *)((char *)&entries[event->planned->targets.at[target].place] + offset);
        dc_append(pool, list, dc_event_fds_read(event, target));
    }
}

enum moment { AT_MARK, AFTER_FIRST_ROUND, AT_END };

static void read_events(const struct dc_job *job, enum moment moment, struct dc_entry *entries)
{
    const struct counting *counting = job->state;
    for (size_t i = 0; i < counting->events->len; i++) {
        const struct dc_planned_event *planned = counting->events->at[i];
        if (!planned->recorded)
            continue;
        const struct dc_event_fds *event =
            counting->turns ? dc_turns_event(counting->turns, i) : &counting->fixed.events.at[i];
        if (moment == AT_MARK) {
            read_into(job->pool, event, entries, offsetof(struct dc_entry, marks));
        } else if (moment == AFTER_FIRST_ROUND) {
            read_into(job->pool, counting->twins[i], entries, offsetof(struct dc_entry, opening));
        } else {
            read_into(job->pool, event, entries, offsetof(struct dc_entry, counts));
            read_into(job->pool, counting->twins[i], entries, offsetof(struct dc_entry, twin));
            for (size_t place = 0; counting->turns && place < planned->places.len; place++)
                entries[place].turns = dc_turns_sums(counting->turns, i, place);
        }
        if (moment != AFTER_FIRST_ROUND && dc_needs_type_clock(planned))
            dc_append(job->pool, moment == AT_MARK ? &entries->marks : &entries->counts,
                      dc_type_clocks_read(&counting->type_clocks, planned));
        entries += planned->places.len;
    }
}

static int mark_interval(struct dc_job *job, struct dc_error *error)
{
    if (!job->is_due)
        return 0;
    if (job->run.marks.len * dc_descriptors(&job->pass->events) > MAX_MARKED_COUNTS) {
        dc_fail(error, DC_USAGE, "-I would keep over %d readings of one run", MAX_MARKED_COUNTS);
        return dc_remedy(error, "Use a longer interval or fewer events.");
    }
    dc_append(job->pool, &job->run.marks, {dc_now() - job->process.exec_called, read_clock(job)});
    read_events(job, AT_MARK, job->run.entries.at);
    return 0;
}

static int turn(struct dc_job *job, struct dc_error *error)
{
    const struct counting *counting = job->state;
    const struct dc_rotation *rotation = job->rotation;
    int status = dc_turns_follow(counting->turns);
    /* What the start of a run holds tells bias by open order from being in step. */
    if (rotation->mux != DC_MUX_SHUFFLED && rotation->turns == rotation->groups.len + 1)
        read_events(job, AFTER_FIRST_ROUND, job->run.entries.at);
    if (!status)
        return 0;
    dc_fail(error, DC_CANNOT, "can't move a breakpoint: %s", strerror(-status));
    return dc_remedy(error, "Use --mux off, or no more breakpoints than debug registers.");
}

/* Single turns were not read by part. */
static struct dc_part *read_parts(const struct dc_job *job, const struct dc_count *counts)
{
    const struct counting *counting = job->state;
    struct dc_entry *entries = dc_new(job->pool, struct dc_entry, job->run.entries.len);
    struct dc_part *parts = dc_new(job->pool, struct dc_part, job->run.entries.len);
    job->tasks->only = counts;
    read_events(job, AT_END, entries);
    struct dc_part part = {.clock_ns = read_clock(job),
                           .turns_ns = counting->turns ? dc_turns_time(counting->turns) : 0};
    for (size_t i = 0; i < job->run.entries.len; i++) {
        part.entry = (struct dc_entry){.counts = entries[i].counts, .twin = entries[i].twin};
        parts[i] = part;
    }
    job->tasks->only = NULL;
    return parts;
}

static void read_threads(struct dc_job *job)
{
    dc_each (name, &job->tasks->names.entries) {
        struct dc_part *parts = read_parts(job, name->value);
        for (size_t i = 0; i < job->run.entries.len; i++) {
            parts[i].thread = name->key;
            if (parts[i].entry.counts.len)
                dc_append(job->pool, &job->run.entries.at[i].parts, parts[i]);
        }
    }
}

static int read_counts(struct dc_job *job, struct dc_error *error)
{
    const struct counting *counting = job->state;
    (void)error;
    /* Counters on whole CPUs don't stop with the workload. */
    if (counting->set.starters.len)
        dc_counters_disable(&counting->set.leaders);
    job->process.outcome.skewed = dc_has_window(&job->launch->workload) && is_skewed(counting);
    job->run.clock_ns = read_clock(job);
    if (counting->turns)
        dc_turns_finish(counting->turns);
    job->run.turns_ns = counting->turns ? dc_turns_time(counting->turns) : 0;
    read_events(job, AT_END, job->run.entries.at);
    if (job->pass->cell->config->per_thread)
        read_threads(job);
    dc_store_times(job);
    return 0;
}

static void close_counters(struct dc_job *job)
{
    dc_fd_set_close(&((struct counting *)job->state)->set);
}

const struct dc_backend dc_perf_backend = {
    .provider = {.name = DC_SOURCE_PERF_EVENT, .abilities = DC_COUNTS_KERNEL_EVENTS},
    .state_size = sizeof(struct counting),
    .regions = &dc_perf_region_counter,
    .check = check,
    .attach = attach,
    .serve = mark_interval,
    .clock = read_clock,
    .turn = turn,
    .pause = pause_counters,
    .read = read_counts,
    .read_parts = read_parts,
    .close = close_counters,
};
