/* The back end that counts with perf_event. */
#include <string.h>

#include "backend/backend.h"
#include "backend/perf/turns.h"
#include "base/clock.h"
#include "plan/rotation.h"
#include "workload/process.h"

/* The counts that -I may keep for one run: 24 bytes each. */
#define MOST_MARKED_COUNTS 4000000

struct counting {
    const struct dc_job *job;
    const dc_members *members;
    struct dc_run *run;
    struct dc_process process;
    struct dc_bank bank;
    struct dc_rotor *rotor;
    struct dc_unit fixed, clock;
    const struct dc_slot **twins; /* for each member */
};

static const struct dc_slot *slot_of(const struct counting *counting, size_t member)
{
    return counting->rotor ? dc_rotor_slot(counting->rotor, member)
                           : &counting->fixed.slots.at[member];
}

/* The first member that counts what this one does. */
static size_t first_alike(const dc_members *members, size_t member)
{
    size_t first = 0;
    while (!members->at[first]->has_twin ||
           !dc_count_alike(members->at[first], members->at[member]))
        first++;
    return first;
}

/* Of the twins that take a counter, each round has one. */
static size_t whose_turn(const struct counting *counting)
{
    const dc_members *members = counting->members;
    dc_indexes distinct = {0};
    for (size_t i = 0; i < members->len; i++)
        if (members->at[i]->has_twin && dc_takes_counter(members->at[i]) &&
            first_alike(members, i) == i)
            dc_append(counting->job->pool, &distinct, i);
    return distinct.len ? distinct.at[counting->job->round % distinct.len] : members->len;
}

static int open_twins(struct counting *counting)
{
    const dc_members *members = counting->members;
    size_t favoured = whose_turn(counting);
    counting->twins = dc_new(counting->job->pool, const struct dc_slot *, members->len);
    for (size_t i = 0; i < members->len; i++) {
        if (!members->at[i]->has_twin)
            continue;
        size_t first = first_alike(members, i);
        bool competes = dc_takes_counter(members->at[i]);
        if (first < i || (competes && i != favoured)) {
            counting->twins[i] = counting->twins[first];
            continue;
        }
        struct dc_unit twin = {0};
        const dc_members alone = {&members->at[i], 1, 1};
        int status = dc_bank_open(&counting->bank, &alone, -1,
                                  DC_UNIT_STARTS | (competes ? DC_UNIT_PINNED : 0), &twin);
        if (status)
            return status;
        counting->twins[i] = twin.slots.at;
    }
    return 0;
}

static bool rotates(const struct dc_plan_cell *cell)
{
    return cell->mux != DC_MUX_KERNEL && cell->counters < cell->places;
}

/* It tells the time where a counter's own clock may stop. */
static bool needs_clock(const struct dc_pass *pass)
{
    bool pins = false;
    dc_each (member, &pass->members)
        pins |= (*member)->sites.at->encoding->attr.pinned;
    return pins || pass->cell->mux != DC_MUX_OFF;
}

static int open_counters(struct counting *counting, struct dc_error *error)
{
    const struct dc_job *job = counting->job;
    const dc_members none = {0};
    counting->bank.pid = counting->process.pid;
    int status = open_twins(counting);
    if (!status && needs_clock(job->pass))
        status = dc_bank_open(&counting->bank, &none, counting->members->at[0]->sites.at->cpu,
                              DC_UNIT_STARTS, &counting->clock);
    if (!status && rotates(job->pass->cell))
        status = dc_rotor_open(&counting->bank, job->pass, job->random, &counting->rotor);
    else if (!status)
        status = dc_bank_open_all(&counting->bank, counting->members, &counting->fixed);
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
static void read_slot(struct dc_pool *pool, const struct dc_slot *slot, struct dc_entry *entries,
                      size_t offset)
{
    for (size_t site = 0; slot && site < slot->member->sites.len; site++) {
        dc_counts *list = (void *)((char *)&entries[slot->member->sites.at[site].place] + offset);
        dc_append(pool, list, dc_slot_read(slot, site));
    }
}

enum moment { AT_MARK, AFTER_FIRST_ROUND, AT_END };

static void read_members(const struct counting *counting, enum moment moment)
{
    struct dc_pool *pool = counting->job->pool;
    struct dc_entry *entries = counting->run->entries.at;
    for (size_t i = 0; i < counting->members->len; i++) {
        const struct dc_member *member = counting->members->at[i];
        if (!member->recorded)
            continue;
        if (moment == AT_MARK) {
            read_slot(pool, slot_of(counting, i), entries, offsetof(struct dc_entry, marks));
        } else if (moment == AFTER_FIRST_ROUND) {
            read_slot(pool, counting->twins[i], entries, offsetof(struct dc_entry, opening));
        } else {
            read_slot(pool, slot_of(counting, i), entries, offsetof(struct dc_entry, counts));
            read_slot(pool, counting->twins[i], entries, offsetof(struct dc_entry, twin));
            for (size_t place = 0; counting->rotor && place < member->places.len; place++)
                entries[place].turns = dc_rotor_sums(counting->rotor, i, place);
        }
        entries += member->places.len;
    }
}

static int mark(const struct counting *counting, struct dc_error *error)
{
    struct dc_run *run = counting->run;
    if (run->marks.len * dc_descriptors(counting->members) > MOST_MARKED_COUNTS) {
        dc_fail(error, DC_USAGE, "-I would keep over %d readings of one run", MOST_MARKED_COUNTS);
        return dc_remedy(error, "Use a longer interval or fewer events.");
    }
    dc_append(counting->job->pool, &run->marks,
              {dc_now() - counting->process.exec_called, read_clock(counting)});
    read_members(counting, AT_MARK);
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
        read_members(counting, AFTER_FIRST_ROUND);
    if (!status)
        return 0;
    dc_fail(error, DC_CANNOT, "can't move a breakpoint: %s", strerror(-status));
    return dc_remedy(error, "Use --mux off, or no more breakpoints than debug registers.");
}

static int watch(struct counting *counting, struct dc_error *error)
{
    struct dc_process *process = &counting->process;
    uint64_t interval = counting->job->pass->cell->trial->interval_ns;
    if (!interval && !counting->rotor)
        return dc_process_see_through(process, error);
    /* A late switch does most harm at the start. */
    bool starting = counting->job->pass->cell->mux == DC_MUX_SHUFFLED;
    dc_process_set_haste(process, starting);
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
            dc_process_set_haste(process, false);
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
    dc_each (member, counting->members)
        for (size_t place = 0; (*member)->recorded && place < (*member)->places.len; place++)
            dc_append(job->pool, &run->entries, {.counts = {0}});
    if (dc_process_hold(&counting->process, job->launch, error) || open_counters(counting, error))
        return -1;
    if (counting->rotor || job->pass->cell->trial->interval_ns)
        dc_process_hurry(&counting->process);
    dc_counters_enable(&counting->bank.starters);
    if (watch(counting, error))
        return -1;
    if (counting->process.outcome.ending != DC_EXITED) {
        run->entries.len = run->marks.len = 0;
        return 0;
    }
    /* Counters on whole CPUs don't stop with the workload. */
    if (counting->bank.starters.len)
        dc_counters_disable(&counting->bank.leaders);
    run->clock_ns = read_clock(counting);
    run->turns_ns = counting->rotor ? dc_rotor_finish(counting->rotor) : 0;
    read_members(counting, AT_END);
    return 0;
}

static int run_counted(const struct dc_job *job, struct dc_run *run, struct dc_error *error)
{
    struct counting counting = {
        .job = job,
        .members = &job->pass->members,
        .run = run,
        .bank = {.pool = job->pool, .hybrid = job->machine->core_pmus > 1},
    };
    int status = count(&counting, error);
    dc_bank_close(&counting.bank);
    dc_process_end(&counting.process);
    run->outcome = counting.process.outcome;
    return status;
}

const struct dc_backend dc_perf_backend = {.run = run_counted};
