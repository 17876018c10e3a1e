/*
 * Counts other events beside those that stay unexplained. Tracing system calls adds to the kernel's
 * work and changes timing, so these are runs of their own, after the search.
 */
#include <math.h>
#include <string.h>

#include "machine/core_design.h"
#include "study/explain/explain.h"

/* Enough to tell a covariate that follows from one that coincides. */
#define ODD_RUNS_WANTED 5
#define CALL_PREFIX "syscalls:sys_enter_"

struct candidate {
    struct dc_planned_event *planned;
    enum dc_covariate_kind kind;
};

/* Runs under one set of controls, which several subjects may share. */
struct covariate_pass {
    dc_control_set controls;
    struct dc_pass plan; /* subjects first, then covariates */
    size_t subjects, attempts;
    enum dc_covariate_kind *kinds; /* for each event */
    struct dc_history *histories;  /* the same */
    const char *failure;
};

struct covariate_study {
    struct dc_explainer *explainer;
    DC_ARRAY(struct candidate) candidates;
    DC_ARRAY(struct covariate_pass *) passes;
    size_t spare_rounds; /* of --runs each, beyond each pass's first */
};

/* `subject` is NULL where it holds for them all. */
static void note_missing(const struct covariate_study *study,
                         const struct dc_explain_subject *subject, const char *text,
                         const char *remedy)
{
    struct dc_pool *pool = study->explainer->pool;
    struct dc_findings *findings = &study->explainer->findings;
    if (subject)
        dc_finding_add_row(pool, findings, DC_CODE_NO_COVARIATE,
                           dc_planned_key(pool, subject->planned), text, remedy);
    else
        dc_finding_add(pool, findings, DC_CODE_NO_COVARIATE, text, remedy);
}

/* Adds those of the list that count here, or a finding on why none does. */
static void add_candidates(struct covariate_study *study, const char *title, const char *list,
                           enum dc_privilege privilege, enum dc_covariate_kind kind)
{
    struct dc_explainer *explainer = study->explainer;
    const struct dc_session *session = &explainer->session;
    const struct dc_scope own_tasks = {0};
    struct dc_error error = {0};
    dc_events events = {0};
    size_t before = study->candidates.len;
    struct dc_reason why = {0};
    if (dc_events_parse(session->host.catalog, list, &events, &error))
        why.text = dc_error_reason(explainer->pool, &error).text;
    else if (events.len > dc_probe_descriptors(session->host.probe) * 3 / 4)
        why = (struct dc_reason){"too few files may be open.", "Raise 'ulimit -Hn'."};
    for (size_t i = 0, count = why.text ? 0 : events.len; i < count; i++) {
        struct dc_planned_event *planned = dc_new(explainer->pool, struct dc_planned_event, 1);
        if (dc_planned_event_init(explainer->pool, planned, &events.at[i], privilege, &own_tasks,
                                  session->host.machine, &error))
            continue;
        planned->row = SIZE_MAX;
        if (dc_host_try(&session->host, planned))
            dc_append(explainer->pool, &study->candidates, {planned, kind});
        why = planned->why;
    }
    if (study->candidates.len == before)
        note_missing(study, NULL,
                     dc_format(explainer->pool, "No covariate for %s: %s", title,
                               why.text ? why.text : "they don't count here."),
                     why.remedy);
}

static void find_candidates(struct covariate_study *study, bool for_hardware)
{
    struct dc_explainer *explainer = study->explainer;
    const char *interrupts = dc_interrupt_event(explainer->pool, explainer->session.host.machine);
    add_candidates(study, "page faults", "page-faults", DC_USER, DC_COVARIATE_FAULTS);
    add_candidates(study, "major faults", "major-faults", DC_USER, DC_COVARIATE_DISK);
    add_candidates(study, "context switches", "context-switches,cpu-migrations", DC_ALL,
                   DC_COVARIATE_SCHEDULER);
    add_candidates(study, "system calls", CALL_PREFIX "*", DC_USER, DC_COVARIATE_CALLS);
    if (for_hardware && interrupts)
        add_candidates(study, "interrupts", interrupts, DC_USER, DC_COVARIATE_INTERRUPTS);
    else if (for_hardware)
        note_missing(study, NULL,
                     "No covariate for interrupts: no event is known to count them on this "
                     "processor, so a miscount at each interrupt can't be shown.",
                     NULL);
}

static enum dc_nature nature_of(const struct dc_planned_event *planned)
{
    const struct dc_event *event = planned->event;
    if (event->provider || event->kind == DC_EVENT_BREAKPOINT ||
        dc_starts_with(event->name, "syscalls:") || dc_starts_with(event->name, "raw_syscalls:"))
        return DC_NATURE_WORK;
    if (dc_same(event->unit, "ns") || dc_starts_with(event->name, "msr/") ||
        (event->kind == DC_EVENT_CORE &&
         (strcasestr(event->name, "cycles") || strcasestr(event->name, "clk"))))
        return DC_NATURE_TIME;
    return event->kind == DC_EVENT_CORE ? DC_NATURE_HARDWARE : DC_NATURE_SOFTWARE;
}

/* An event would be its own best covariate, under any of its names. */
static bool is_same_thing(const struct dc_planned_event *subject,
                          const struct dc_planned_event *covariate, enum dc_covariate_kind kind)
{
    const struct perf_event_attr *ours = &covariate->targets.at->encoding->attr;
    const char *name = subject->event->name;
    if (!subject->targets.len)
        return false;
    const struct perf_event_attr *theirs = &subject->targets.at->encoding->attr;
    if (ours->type == theirs->type && ours->config == theirs->config)
        return true;
    if (kind == DC_COVARIATE_FAULTS)
        return !dc_takes_counter(subject) && strcasestr(name, "fault");
    return dc_same(name, "sched:sched_switch") &&
           dc_same(covariate->event->name, "context-switches");
}

/* The interrupt event needs a counter, so a hardware event is measured apart from the others. */
static bool shares_runs(const struct dc_explain_subject *subject,
                        const struct dc_planned_event *other)
{
    return !subject->pass->provider &&
           (other == subject->planned ||
            (!dc_takes_counter(subject->planned) && !dc_takes_counter(other)));
}

/* The interrupts of the modes that the subject counts; NULL unless they can be had beside it. */
static struct dc_planned_event *interrupts_for(const struct covariate_study *study,
                                               const struct dc_explain_subject *subject,
                                               const struct dc_planned_event *interrupts)
{
    struct dc_explainer *explainer = study->explainer;
    if (subject->planned->event->kind != DC_EVENT_CORE)
        return NULL;
    struct dc_planned_event *both[] = {subject->planned,
                                       dc_new(explainer->pool, struct dc_planned_event, 1)};
    const dc_planned_events pair = {both, 2, 2};
    struct dc_reason why;
    *both[1] = *interrupts;
    both[1]->privilege = subject->planned->privilege;
    if (dc_probe_attempt(explainer->session.host.probe, &pair, &why) == DC_STATUS_OK)
        return both[1];
    note_missing(study, subject,
                 "no covariate for interrupts, since the two don't fit the free counters.", NULL);
    return NULL;
}

static struct covariate_pass *add_pass(struct covariate_study *study,
                                       const struct dc_explain_subject *subject)
{
    struct dc_pool *pool = study->explainer->pool;
    struct covariate_pass *pass = dc_new(pool, struct covariate_pass, 1);
    dc_planned_events *events = &pass->plan.events;
    pass->controls = dc_subject_answer(subject).controls;
    pass->plan.cell = subject->pass->cell;
    dc_each (planned, &subject->pass->events)
        if (shares_runs(subject, *planned))
            dc_append(pool, events, *planned);
    pass->subjects = events->len;
    pass->kinds = dc_new(pool, enum dc_covariate_kind, events->len + study->candidates.len);
    dc_each (candidate, &study->candidates) {
        if (dc_descriptors(events) >= dc_probe_descriptors(study->explainer->session.host.probe)) {
            note_missing(study, subject,
                         "some covariates were left out, since too few files may be open.",
                         "Raise 'ulimit -Hn'.");
            break;
        }
        struct dc_planned_event *covariate =
            candidate->kind == DC_COVARIATE_INTERRUPTS
                ? interrupts_for(study, subject, candidate->planned)
                : candidate->planned;
        if (!covariate)
            continue;
        pass->kinds[events->len] = candidate->kind;
        dc_append(pool, events, covariate);
    }
    pass->histories = dc_new(pool, struct dc_history, events->len);
    dc_append(pool, &study->passes, pass);
    return pass;
}

/* The subject's index among the pass's events; `subjects` if it is not there. */
static size_t index_of(const struct covariate_pass *pass, const struct dc_explain_subject *subject)
{
    size_t index = 0;
    while (index < pass->subjects && pass->plan.events.at[index] != subject->planned)
        index++;
    return index;
}

/* A back end's own events can't share a run with covariates, so their pass has no subject. */
static struct covariate_pass *pass_for(struct covariate_study *study,
                                       const struct dc_explain_subject *subject)
{
    bool is_beside = !subject->pass->provider;
    dc_each (pass, &study->passes)
        if ((*pass)->controls == dc_subject_answer(subject).controls &&
            (is_beside ? index_of(*pass, subject) < (*pass)->subjects : !(*pass)->subjects))
            return *pass;
    return add_pass(study, subject);
}

/* A run is kept only if it has every count, so that the histories stay in step. */
static int run_once(struct covariate_study *study, struct covariate_pass *pass,
                    struct dc_error *error)
{
    struct dc_explainer *explainer = study->explainer;
    size_t count = pass->plan.events.len;
    long double *counts = dc_new(explainer->pool, long double, count);
    pass->attempts++;
    if (dc_explainer_run(explainer, &pass->plan, pass->controls, "covariates under", counts,
                         &pass->failure, error))
        return -1;
    bool whole = !pass->failure;
    for (size_t i = 0; i < count; i++)
        whole &= !isnan(counts[i]);
    for (size_t i = 0; whole && i < count; i++)
        dc_history_add(explainer->pool, &pass->histories[i], counts[i]);
    if (pass->failure)
        note_missing(
            study, NULL,
            dc_format(explainer->pool, "The runs with covariates ended early: %s.", pass->failure),
            NULL);
    dc_release(counts);
    return 0;
}

static void diagnose(struct covariate_study *study, struct dc_explain_subject *subject)
{
    struct dc_pool *pool = study->explainer->pool;
    const struct covariate_pass *pass = pass_for(study, subject);
    size_t index = index_of(pass, subject);
    bool is_paired = index < pass->subjects && pass->histories[index].values.len;
    subject->evidence = (struct dc_evidence){
        .nature = nature_of(subject->planned),
        .plain = dc_subject_history(subject, 0),
        .counts = is_paired ? &pass->histories[index] : dc_subject_history(subject, pass->controls),
        .is_paired = is_paired,
    };
    for (size_t i = pass->subjects; i < pass->plan.events.len; i++) {
        const struct dc_planned_event *planned = pass->plan.events.at[i];
        if (pass->histories[i].values.len &&
            !is_same_thing(subject->planned, planned, pass->kinds[i]))
            dc_append(pool, &subject->evidence.covariates,
                      {.name = planned->event->name,
                       .privilege = planned->privilege,
                       .kind = pass->kinds[i],
                       .history = pass->histories[i]});
    }
    subject->diagnosis = dc_diagnose(pool, &subject->evidence);
}

static int measure_subject(struct covariate_study *study, struct dc_explain_subject *subject,
                           struct dc_error *error)
{
    struct dc_explainer *explainer = study->explainer;
    struct covariate_pass *pass = pass_for(study, subject);
    size_t runs = explainer->experiment.configs.at->runs;
    bool has_covariates = pass->plan.events.len > pass->subjects;
    explainer->session.runner.total =
        explainer->session.runner.done + (study->spare_rounds + 1) * runs;
    for (size_t until = runs;; until = pass->attempts + runs, study->spare_rounds--) {
        while (has_covariates && !pass->failure && pass->attempts < until)
            if (run_once(study, pass, error))
                return -1;
        diagnose(study, subject);
        const struct dc_evidence *evidence = &subject->evidence;
        if (!evidence->is_paired || pass->failure || !study->spare_rounds ||
            (evidence->counts->odd >= ODD_RUNS_WANTED && !subject->diagnosis.is_tentative))
            return 0;
    }
}

static bool is_unexplained(const struct dc_explain_subject *subject)
{
    return dc_subject_answer(subject).conclusion == DC_FOUND_UNEXPLAINED;
}

int dc_measure_covariates(struct dc_explainer *explainer, dc_explain_subjects *subjects,
                          struct dc_error *error)
{
    struct covariate_study study = {.explainer = explainer,
                                    .spare_rounds = DC_COVARIATE_ROUNDS - 1};
    bool any = false, for_hardware = false;
    dc_each (subject, subjects) {
        any |= is_unexplained(subject);
        for_hardware |= is_unexplained(subject) && subject->planned->event->kind == DC_EVENT_CORE;
    }
    if (any)
        find_candidates(&study, for_hardware);
    dc_each (subject, subjects)
        if (is_unexplained(subject) && measure_subject(&study, subject, error))
            return -1;
    /* Again, since a shared pass may have gone on for a later subject. */
    dc_each (subject, subjects)
        if (is_unexplained(subject))
            diagnose(&study, subject);
    return 0;
}
