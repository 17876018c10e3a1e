/* The back end that counts with perf_event. */
#include <string.h>

#include "backend/backend.h"
#include "backend/perf/turns.h"
#include "base/clock.h"
#include "plan/rotation.h"
#include "workload/process.h"

/* The counts that -I may keep for one run: 24 bytes each. */
#define MAX_MARKED_COUNTS 4000000

struct counting {
    const struct dc_job *job;
    const dc_planned_events *events;
    struct dc_run *run;
    struct dc_process process;
    struct dc_fd_set set;
    struct dc_rotor *rotor;
    struct dc_fd_group fixed, clock;
    const struct dc_event_fds **twins; /* for each member */
};

static const struct dc_event_fds *slot_of(const struct counting *counting, size_t planned)
{
    return counting->rotor ? dc_rotor_slot(counting->rotor, planned)
                           : &counting->fixed.slots.at[planned];
}

/* The first member that counts what this one does. */
static size_t first_alike(const dc_planned_events *events, size_t planned)
{
    size_t first = 0;
    while (!events->at[first]->has_twin || !dc_count_alike(events->at[first], events->at[planned]))
        first++;
    return first;
}

/* Of the twins that take a counter, each round has one. */
static size_t whose_turn(const struct counting *counting)
{
    const dc_planned_events *events = counting->events;
    dc_indexes distinct = {0};
    for (size_t i = 0; i < events->len; i++)
        if (events->at[i]->has_twin && dc_takes_counter(events->at[i]) &&
            first_alike(events, i) == i)
            dc_append(counting->job->pool, &distinct, i);
    return distinct.len ? distinct.at[counting->job->round % distinct.len] : events->len;
}

static int open_twins(struct counting *counting)
{
    const dc_planned_events *events = counting->events;
    size_t favoured = whose_turn(counting);
    counting->twins = dc_new(counting->job->pool, const struct dc_event_fds *, events->len);
    for (size_t i = 0; i < events->len; i++) {
        if (!events->at[i]->has_twin)
            continue;
        size_t first = first_alike(events, i);
        bool competes = dc_takes_counter(events->at[i]);
        if (first < i || (competes && i != favoured)) {
            counting->twins[i] = counting->twins[first];
            continue;
        }
        struct dc_fd_group twin = {0};
        const dc_planned_events alone = {&events->at[i], 1, 1};
        int status = dc_fd_group_open(&counting->set, &alone, -1,
                                      DC_GROUP_STARTS | (competes ? DC_GROUP_PINNED : 0), &twin);
        if (status)
            return status;
        counting->twins[i] = twin.slots.at;
    }
    return 0;
}

static bool rotates(const struct dc_plan_cell *cell)
{
    return cell->mux != DC_MUX_KERNEL && cell->counters < cell->slots;
}

/* It tells the time where a counter's own clock may stop. */
static bool needs_clock(const struct dc_pass *pass)
{
    bool pins = false;
    dc_each (planned, &pass->events)
        pins |= (*planned)->targets.at->encoding->attr.pinned;
    return pins || pass->cell->mux != DC_MUX_OFF;
}

static int open_counters(struct counting *counting, struct dc_error *error)
{
    const struct dc_job *job = counting->job;
    const dc_planned_events none = {0};
    counting->set.pid = counting->process.pid;
    int status = open_twins(counting);
    if (!status && needs_clock(job->pass))
        status = dc_fd_group_open(&counting->set, &none, counting->events->at[0]->targets.at->cpu,
                                  DC_GROUP_STARTS, &counting->clock);
    if (!status && rotates(job->pass->cell))
        status = dc_rotor_open(&counting->set, job->pass, job->random, &counting->rotor);
    else if (!status)
        status = dc_fd_groups_open(&counting->set, counting->events, &counting->fixed);
    if (!status)
        return 0;
    dc_fail(error, DC_CANNOT, "counters that opened when the runs were planned won't open now: %s",
            strerror(-status));
    return dc_remedy(error, "Another program may have taken them. Try again, or lower --counters.");
}

static uint64_t read_clock(const struct counting *counting)
{
    return counting->clock.leaders.len ? dc_counter_read(counting->clock.leaders.at[0]).enabled : 0;
}

/* Appends each site's count to the list at `offset` in its place's entry. */
static void read_slot(struct dc_pool *pool, const struct dc_event_fds *slot,
                      struct dc_entry *entries, size_t offset)
{
    for (size_t target = 0; slot && target < slot->planned->targets.len; target++) {
        dc_counts *list =
            (void *)((char *)&entries[slot->planned->targets.at[target].place] + offset);
        dc_append(pool, list, dc_event_fds_read(slot, target));
    }
}

enum moment { AT_MARK, AFTER_FIRST_ROUND, AT_END };

static void read_events(const struct counting *counting, enum moment moment)
{
    struct dc_pool *pool = counting->job->pool;
    struct dc_entry *entries = counting->run->entries.at;
    for (size_t i = 0; i < counting->events->len; i++) {
        const struct dc_planned_event *planned = counting->events->at[i];
        if (!planned->recorded)
            continue;
        if (moment == AT_MARK) {
            read_slot(pool, slot_of(counting, i), entries, offsetof(struct dc_entry, marks));
        } else if (moment == AFTER_FIRST_ROUND) {
            read_slot(pool, counting->twins[i], entries, offsetof(struct dc_entry, opening));
        } else {
            read_slot(pool, slot_of(counting, i), entries, offsetof(struct dc_entry, counts));
            read_slot(pool, counting->twins[i], entries, offsetof(struct dc_entry, twin));
            for (size_t place = 0; counting->rotor && place < planned->places.len; place++)
                entries[place].turns = dc_rotor_sums(counting->rotor, i, place);
        }
        entries += planned->places.len;
    }
}

static int mark(const struct counting *counting, struct dc_error *error)
{
    struct dc_run *run = counting->run;
    if (run->marks.len * dc_descriptors(counting->events) > MAX_MARKED_COUNTS) {
        dc_fail(error, DC_USAGE, "-I would keep over %d readings of one run", MAX_MARKED_COUNTS);
        return dc_remedy(error, "Use a longer interval or fewer events.");
    }
    dc_append(counting->job->pool, &run->marks,
              {dc_now() - counting->process.exec_called, read_clock(counting)});
    read_events(counting, AT_MARK);
    return 0;
}

static int turn(struct counting *counting, bool *begun, struct dc_error *error)
{
    /* Exec enables the first turn's counters, and would undo a switch made before it. */
    if (!*begun && !read_clock(counting))
        return 0;
    *begun = true;
    int status = dc_rotor_turn(counting->rotor);
    /* What the start of a run holds tells bias by open order from being in step. */
    if (counting->job->pass->cell->mux == DC_MUX_EMULATED &&
        dc_rotor_ended_first_round(counting->rotor))
        read_events(counting, AFTER_FIRST_ROUND);
    if (!status)
        return 0;
    dc_fail(error, DC_CANNOT, "can't move a breakpoint: %s", strerror(-status));
    return dc_remedy(error, "Use --mux off, or no more breakpoints than debug registers.");
}

static int watch(struct counting *counting, struct dc_error *error)
{
    struct dc_process *process = &counting->process;
    uint64_t interval = counting->job->pass->cell->config->interval_ns;
    if (!interval && !counting->rotor)
        return dc_process_see_through(process, error);
    /* A late switch does most harm at the start. */
    bool starting = counting->job->pass->cell->mux == DC_MUX_SHUFFLED;
    dc_process_set_real_time(process, starting);
    if (dc_process_release(process, error))
        return -1;
    uint64_t next_mark = interval ? process->exec_called + interval : DC_NEVER;
    uint64_t next_turn =
        counting->rotor ? process->started + dc_rotor_slice(counting->rotor) : DC_NEVER;
    for (bool begun = false;;) {
        if (dc_process_wait(process, DC_MIN(next_turn, next_mark), error))
            return -1;
        if (process->ended)
            return 0;
        uint64_t now = dc_now();
        if (now >= next_turn) {
            if (turn(counting, &begun, error))
                return -1;
            /* A slow exec is asked less and less often, or asking could keep it from ending. */
            uint64_t slice =
                DC_MAX(dc_rotor_slice(counting->rotor), begun ? 0 : now - process->started);
            next_turn =
                dc_turn_end(counting->job->pass->cell->mux, slice, next_turn, now, dc_now());
        }
        if (starting && now - process->started >= DC_LENGTHENING_TIME) {
            starting = false;
            dc_process_set_real_time(process, false);
        }
        if (now >= next_mark) {
            if (mark(counting, error))
                return -1;
            next_mark = dc_turn_end(DC_MUX_OFF, interval, next_mark, now, dc_now());
        }
    }
}

static int count(struct counting *counting, struct dc_error *error)
{
    const struct dc_job *job = counting->job;
    struct dc_run *run = counting->run;
    dc_each (planned, counting->events)
        for (size_t place = 0; (*planned)->recorded && place < (*planned)->places.len; place++)
            dc_append(job->pool, &run->entries, {.counts = {0}});
    if (dc_process_hold(&counting->process, job->launch, error) || open_counters(counting, error))
        return -1;
    if (counting->rotor || job->pass->cell->config->interval_ns)
        dc_process_raise_priority(&counting->process);
    dc_counters_enable(&counting->set.starters);
    if (watch(counting, error))
        return -1;
    if (counting->process.outcome.ending != DC_EXITED) {
        run->entries.len = run->marks.len = 0;
        return 0;
    }
    /* Counters on whole CPUs don't stop with the workload. */
    if (counting->set.starters.len)
        dc_counters_disable(&counting->set.leaders);
    run->clock_ns = read_clock(counting);
    run->turns_ns = counting->rotor ? dc_rotor_finish(counting->rotor) : 0;
    read_events(counting, AT_END);
    return 0;
}

static int run_counted(const struct dc_job *job, struct dc_run *run, struct dc_error *error)
{
    struct counting counting = {
        .job = job,
        .events = &job->pass->events,
        .run = run,
        .set = {.pool = job->pool, .hybrid = job->machine->core_pmus > 1},
    };
    int status = count(&counting, error);
    dc_fd_set_close(&counting.set);
    dc_process_end(&counting.process);
    run->outcome = counting.process.outcome;
    return status;
}

const struct dc_backend dc_perf_backend = {.run = run_counted};
