/*
 * Counts other events beside those that stay unexplained. Tracing system calls adds to the kernel's
 * work and changes timing, so these are runs of their own, after the search.
 */
#include <math.h>
#include <string.h>

#include "machine/core_design.h"
#include "study/explain/explain.h"

/* Enough to tell a witness that follows from one that coincides. */
#define ODD_RUNS_WANTED 5
#define CALL_PREFIX "syscalls:sys_enter_"

struct candidate {
    struct dc_member *member;
    enum dc_witness_kind kind;
};

/* Runs under one set of controls, which several subjects may share. */
struct hearing {
    dc_control_set controls;
    struct dc_pass pass; /* subjects first, then witnesses */
    size_t subjects, attempts;
    enum dc_witness_kind *kinds;  /* for each member */
    struct dc_history *histories; /* the same */
    const char *failure;
};

struct court {
    struct dc_lab *lab;
    DC_ARRAY(struct candidate) candidates;
    DC_ARRAY(struct hearing *) hearings;
    size_t spare_rounds; /* of --runs each, beyond every hearing's first */
};

/* Adds those of the list that count here, or a note on why none does. */
static void summon(struct court *court, const char *title, const char *list,
                   enum dc_privilege privilege, enum dc_witness_kind kind)
{
    struct dc_lab *lab = court->lab;
    const struct dc_session *session = &lab->session;
    const struct dc_scope own_tasks = {0};
    struct dc_error error = {0};
    dc_events events = {0};
    size_t before = court->candidates.len;
    const char *why = NULL;
    if (dc_events_parse(session->catalog, list, &events, &error))
        why = dc_format(lab->pool, "%s.", error.cause);
    else if (events.len > dc_probe_descriptors(session->probe) * 3 / 4)
        why = "too few files may be open. Raise 'ulimit -Hn'.";
    for (size_t i = 0, count = why ? 0 : events.len; i < count; i++) {
        struct dc_member *member = dc_new(lab->pool, struct dc_member, 1);
        const dc_members alone = {&member, 1, 1};
        if (dc_member_init(lab->pool, member, &events.at[i], privilege, &own_tasks,
                           session->machine, &error))
            continue;
        member->row = SIZE_MAX;
        why = member->why;
        if (member->status == DC_STATUS_OK &&
            dc_probe_attempt(session->probe, &alone, &why) == DC_STATUS_OK)
            dc_append(lab->pool, &court->candidates, {member, kind});
    }
    if (court->candidates.len == before)
        dc_add_once(lab->pool, &lab->notes, "No witness for %s: %s", title,
                    why ? why : "they don't count here.");
}

static void summon_all(struct court *court, bool for_hardware)
{
    struct dc_lab *lab = court->lab;
    const char *interrupts = dc_interrupt_event(lab->pool, lab->session.machine);
    summon(court, "page faults", "page-faults", DC_USER, DC_WITNESS_FAULTS);
    summon(court, "major faults", "major-faults", DC_USER, DC_WITNESS_DISK);
    summon(court, "context switches", "context-switches,cpu-migrations", DC_ALL,
           DC_WITNESS_SCHEDULER);
    summon(court, "system calls", CALL_PREFIX "*", DC_USER, DC_WITNESS_CALLS);
    if (for_hardware && interrupts)
        summon(court, "interrupts", interrupts, DC_USER, DC_WITNESS_INTERRUPTS);
    else if (for_hardware)
        dc_add_once(lab->pool, &lab->notes,
                    "No witness for interrupts: no event is known to count them on this processor, "
                    "so a miscount at each interrupt can't be shown.");
}

static enum dc_nature nature_of(const struct dc_member *member)
{
    const struct dc_event *event = member->event;
    if (dc_member_source(member) != DC_SOURCE_PERF_EVENT || event->kind == DC_EVENT_BREAKPOINT ||
        dc_starts_with(event->name, "syscalls:") || dc_starts_with(event->name, "raw_syscalls:"))
        return DC_NATURE_WORK;
    if (dc_same(event->unit, "ns") || dc_starts_with(event->name, "msr/") ||
        (event->kind == DC_EVENT_CORE &&
         (strcasestr(event->name, "cycles") || strcasestr(event->name, "clk"))))
        return DC_NATURE_TIME;
    return event->kind == DC_EVENT_CORE ? DC_NATURE_HARDWARE : DC_NATURE_SOFTWARE;
}

/* An event would be its own best witness, under any of its names. */
static bool is_same_thing(const struct dc_member *subject, const struct dc_member *witness,
                          enum dc_witness_kind kind)
{
    const struct perf_event_attr *ours = &witness->sites.at->encoding->attr;
    const char *name = subject->event->name;
    if (dc_member_source(subject) != DC_SOURCE_PERF_EVENT)
        return false;
    const struct perf_event_attr *theirs = &subject->sites.at->encoding->attr;
    if (ours->type == theirs->type && ours->config == theirs->config)
        return true;
    if (kind == DC_WITNESS_FAULTS)
        return !dc_takes_counter(subject) && strcasestr(name, "fault");
    return dc_same(name, "sched:sched_switch") && dc_same(witness->event->name, "context-switches");
}

/* The interrupt event needs a counter, so a hardware event is heard apart from the others. */
static bool sits_with(const struct dc_subject *subject, const struct dc_member *other)
{
    return subject->pass->source == DC_SOURCE_PERF_EVENT &&
           (other == subject->member ||
            (!dc_takes_counter(subject->member) && !dc_takes_counter(other)));
}

/* The interrupts of the modes that the subject counts; NULL unless they can be had beside it. */
static struct dc_member *interrupts_for(const struct court *court, const struct dc_subject *subject,
                                        const struct dc_member *interrupts)
{
    struct dc_lab *lab = court->lab;
    if (subject->member->event->kind != DC_EVENT_CORE)
        return NULL;
    struct dc_member *both[] = {subject->member, dc_new(lab->pool, struct dc_member, 1)};
    const dc_members pair = {both, 2, 2};
    const char *why;
    *both[1] = *interrupts;
    both[1]->privilege = subject->member->privilege;
    if (dc_probe_attempt(lab->session.probe, &pair, &why) == DC_STATUS_OK)
        return both[1];
    dc_add_once(lab->pool, &lab->notes,
                "No witness for interrupts beside %s: the two don't fit the free counters.",
                subject->member->event->name);
    return NULL;
}

static struct hearing *open_hearing(struct court *court, const struct dc_subject *subject)
{
    struct dc_pool *pool = court->lab->pool;
    struct hearing *hearing = dc_new(pool, struct hearing, 1);
    dc_members *members = &hearing->pass.members;
    hearing->controls = dc_subject_answer(subject).controls;
    hearing->pass.cell = subject->pass->cell;
    dc_each (member, &subject->pass->members)
        if (sits_with(subject, *member))
            dc_append(pool, members, *member);
    hearing->subjects = members->len;
    hearing->kinds = dc_new(pool, enum dc_witness_kind, members->len + court->candidates.len);
    dc_each (candidate, &court->candidates) {
        if (dc_descriptors(members) >= dc_probe_descriptors(court->lab->session.probe)) {
            dc_add_once(pool, &court->lab->notes,
                        "Some witnesses were left out, since too few files may be open. Raise "
                        "'ulimit -Hn'.");
            break;
        }
        struct dc_member *witness = candidate->kind == DC_WITNESS_INTERRUPTS
                                        ? interrupts_for(court, subject, candidate->member)
                                        : candidate->member;
        if (!witness)
            continue;
        hearing->kinds[members->len] = candidate->kind;
        dc_append(pool, members, witness);
    }
    hearing->histories = dc_new(pool, struct dc_history, members->len);
    dc_append(pool, &court->hearings, hearing);
    return hearing;
}

/* The subject's place among a hearing's members; `subjects` if it has none. */
static size_t seat_of(const struct hearing *hearing, const struct dc_subject *subject)
{
    size_t seat = 0;
    while (seat < hearing->subjects && hearing->pass.members.at[seat] != subject->member)
        seat++;
    return seat;
}

/* Stepped and simulated events can't share a run with witnesses, so their hearing is without them.
 */
static struct hearing *hearing_for(struct court *court, const struct dc_subject *subject)
{
    bool attends = subject->pass->source == DC_SOURCE_PERF_EVENT;
    dc_each (hearing, &court->hearings)
        if ((*hearing)->controls == dc_subject_answer(subject).controls &&
            (attends ? seat_of(*hearing, subject) < (*hearing)->subjects : !(*hearing)->subjects))
            return *hearing;
    return open_hearing(court, subject);
}

/* A run is kept only if it has every count, so that the histories stay in step. */
static int hear_once(struct court *court, struct hearing *hearing, struct dc_error *error)
{
    struct dc_lab *lab = court->lab;
    size_t count = hearing->pass.members.len;
    long double *counts = dc_new(lab->pool, long double, count);
    hearing->attempts++;
    if (dc_lab_run(lab, &hearing->pass, hearing->controls, "witnesses under", counts,
                   &hearing->failure, error))
        return -1;
    bool whole = !hearing->failure;
    for (size_t i = 0; i < count; i++)
        whole &= !isnan(counts[i]);
    for (size_t i = 0; whole && i < count; i++)
        dc_history_add(lab->pool, &hearing->histories[i], counts[i]);
    if (hearing->failure)
        dc_add_once(lab->pool, &lab->notes, "The witnesses' runs ended early: %s.",
                    hearing->failure);
    dc_release(counts);
    return 0;
}

static void diagnose(struct court *court, struct dc_subject *subject)
{
    struct dc_pool *pool = court->lab->pool;
    const struct hearing *hearing = hearing_for(court, subject);
    size_t seat = seat_of(hearing, subject);
    bool is_paired = seat < hearing->subjects && hearing->histories[seat].values.len;
    subject->evidence = (struct dc_evidence){
        .nature = nature_of(subject->member),
        .plain = dc_subject_history(subject, 0),
        .counts =
            is_paired ? &hearing->histories[seat] : dc_subject_history(subject, hearing->controls),
        .is_paired = is_paired,
    };
    for (size_t i = hearing->subjects; i < hearing->pass.members.len; i++) {
        const struct dc_member *member = hearing->pass.members.at[i];
        if (hearing->histories[i].values.len &&
            !is_same_thing(subject->member, member, hearing->kinds[i]))
            dc_append(pool, &subject->evidence.witnesses,
                      {.name = member->event->name,
                       .privilege = member->privilege,
                       .kind = hearing->kinds[i],
                       .history = hearing->histories[i]});
    }
    subject->diagnosis = dc_diagnose(pool, &subject->evidence);
}

static int hear(struct court *court, struct dc_subject *subject, struct dc_error *error)
{
    struct dc_lab *lab = court->lab;
    struct hearing *hearing = hearing_for(court, subject);
    size_t runs = lab->experiment.trials.at->runs;
    bool has_witnesses = hearing->pass.members.len > hearing->subjects;
    lab->most = lab->made + (court->spare_rounds + 1) * runs;
    for (size_t until = runs;; until = hearing->attempts + runs, court->spare_rounds--) {
        while (has_witnesses && !hearing->failure && hearing->attempts < until)
            if (hear_once(court, hearing, error))
                return -1;
        diagnose(court, subject);
        const struct dc_evidence *evidence = &subject->evidence;
        if (!evidence->is_paired || hearing->failure || !court->spare_rounds ||
            (evidence->counts->odd >= ODD_RUNS_WANTED && !subject->diagnosis.is_tentative))
            return 0;
    }
}

static bool is_open(const struct dc_subject *subject)
{
    return dc_subject_answer(subject).finding == DC_FOUND_UNEXPLAINED;
}

int dc_call_witnesses(struct dc_lab *lab, dc_subjects *subjects, struct dc_error *error)
{
    struct court court = {.lab = lab, .spare_rounds = DC_WITNESS_ROUNDS - 1};
    bool any = false, for_hardware = false;
    dc_each (subject, subjects) {
        any |= is_open(subject);
        for_hardware |= is_open(subject) && subject->member->event->kind == DC_EVENT_CORE;
    }
    if (any)
        summon_all(&court, for_hardware);
    dc_each (subject, subjects)
        if (is_open(subject) && hear(&court, subject, error))
            return -1;
    /* Again, since a shared hearing may have gone on for a later subject. */
    dc_each (subject, subjects)
        if (is_open(subject))
            diagnose(&court, subject);
    return 0;
}
