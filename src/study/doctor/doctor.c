/* The trying. tests.c says what to try, and checks.c what it means. */
#include "study/doctor/doctor.h"

#include <sched.h>
#include <unistd.h>

#include "counter/refusal.h"
#include "measure/session.h"
#include "workloads/known.h"

/* No CPU has as many; it ends the search on a PMU that accepts anything. */
enum { MAX_COUNTERS = 64 };
/* Enough for a verdict, where a run is slow or only a counter's sanity is at stake. */
enum { FEW_RUNS = 3 };
/* Retired locks that went through SpecLockMap. */
#define SPEC_LOCK_MAP_COMMITS "r510825"

struct doctor {
    struct dc_pool *pool;
    struct dc_host *host;
    const struct dc_doctor_options *options;
    struct dc_doctor_report *report;
    struct dc_error *error;
};

/* The last, as for --stabilize pin. -1 if detcount may use none. */
static int cpu_of_type(const struct dc_pmu *pmu)
{
    cpu_set_t allowed;
    int chosen = -1;
    if (sched_getaffinity(0, sizeof(allowed), &allowed))
        return -1;
    dc_each (cpu, &pmu->cpus)
        if (*cpu < CPU_SETSIZE && CPU_ISSET(*cpu, &allowed))
            chosen = *cpu;
    return chosen;
}

static struct dc_configuration config_of(const struct doctor *doctor,
                                         const struct dc_known_test *test, const char *command,
                                         const char *events, unsigned runs)
{
    struct dc_pool *pool = doctor->pool;
    dc_strings words = dc_split(pool, command, ' ');
    words.at[0] = dc_format(pool, "%s/%s", doctor->options->workloads, words.at[0]);
    dc_append(pool, &words, NULL);
    struct dc_configuration config = {.name = command, .workload.argv = words.at, .runs = runs};
    /* The first run may have to read the program from disk. */
    config.warmup = 1;
    dc_append(pool, &config.sets, {"default", events});
    dc_append(pool, &config.privileges, DC_USER);
    dc_append(pool, &config.muxes, DC_MUX_OFF);
    if (test->core) {
        config.workload.controls.on[DC_PIN] = config.workload.controls.has_cpu = true;
        config.workload.controls.cpu = cpu_of_type(test->core);
    }
    return config;
}

static void give_up(struct dc_known_test *test, enum dc_status status, struct dc_reason why)
{
    test->status = status;
    test->why = why;
}

static void judge(struct dc_pool *pool, struct dc_known_test *test, const struct dc_series *series,
                  const struct dc_series *baseline)
{
    size_t runs =
        baseline ? DC_MIN(series->readings.len, baseline->readings.len) : series->readings.len;
    long double *counts = dc_new(pool, long double, runs);
    test->runs = 0;
    for (size_t i = 0; i < runs; i++) {
        const struct dc_reading *reading = &series->readings.at[i];
        if (reading->running)
            counts[test->runs++] = reading->value - (baseline ? baseline->readings.at[i].value : 0);
    }
    test->result = dc_judge_counts(counts, test->runs, test->known);
    if (series->status != DC_STATUS_OK)
        give_up(test, series->status,
                (struct dc_reason){dc_strdup(pool, series->why.text),
                                   dc_strdup(pool, series->why.remedy)});
    else if (test->result.health == DC_HEALTH_UNKNOWN)
        give_up(test, DC_STATUS_NOT_COUNTED,
                (struct dc_reason){"too few runs had a counter all the time.",
                                   "Stop other profilers."});
}

/* Measures `count` copies of one test in one {group}. Only a signal is an error. */
static int measure(const struct doctor *doctor, struct dc_known_test *copies, size_t count,
                   unsigned runs)
{
    struct dc_pool *pool = doctor->pool;
    dc_strings names = {0};
    while (names.len < count)
        dc_append(pool, &names, copies->event);
    const char *events =
        count > 1 ? dc_format(pool, "{%s}", dc_join(pool, &names, ",")) : copies->event;
    struct dc_experiment experiment = {.uses_dead_counters = true};
    dc_append(pool, &experiment.configs, config_of(doctor, copies, copies->workload, events, runs));
    if (copies->baseline)
        dc_append(pool, &experiment.configs,
                  config_of(doctor, copies, copies->baseline, events, runs));

    struct dc_dataset *dataset = dc_dataset_new();
    struct dc_error *error = doctor->error;
    bool failed = dc_measure(&experiment, dataset, error);
    struct dc_series *const *series = dataset->series.at;
    for (size_t i = 0; i < count; i++) {
        if (failed)
            give_up(&copies[i], DC_STATUS_NOT_COUNTED, dc_error_reason(pool, error));
        else
            judge(pool, &copies[i], series[i], copies->baseline ? series[count + i] : NULL);
    }
    dc_dataset_free(dataset);
    return failed && error->fault > DC_SIGNAL ? -1 : 0;
}

static int run_test(const struct doctor *doctor, struct dc_known_test *test)
{
    test->result = dc_judge_counts(NULL, 0, test->known);
    if (!test->event) {
        give_up(test, DC_STATUS_NOT_SUPPORTED,
                (struct dc_reason){.text = "no event is on record for this on this CPU."});
        return 0;
    }
    if (test->core && cpu_of_type(test->core) < 0) {
        give_up(test, DC_STATUS_NOT_PERMITTED,
                (struct dc_reason){"detcount may run on no CPU of that core type.",
                                   "Widen its affinity or cpuset."});
        return 0;
    }
    /* The probe holds on to a tracepoint, so its slow closing comes after the report. */
    struct dc_availability found = dc_try_event(doctor->host, test->event);
    if (found.status != DC_STATUS_OK) {
        give_up(test, found.status, found.why);
        return 0;
    }
    return measure(doctor, test, 1, found.provider ? FEW_RUNS : doctor->options->runs);
}

/* Intel has a counter of its own for instructions, so branches show the general ones better. */
static const struct dc_known_test *sound_test(const struct dc_doctor_report *report,
                                              const struct dc_core_report *core)
{
    static const enum dc_quantity choices[] = {DC_BRANCHES, DC_COND_BRANCHES, DC_INSTRUCTIONS};
    for (size_t i = 0; i < DC_LENGTH(choices); i++)
        if (dc_test_works(dc_core_test(report, core, choices[i])))
            return dc_core_test(report, core, choices[i]);
    return NULL;
}

static size_t hold_copies(struct dc_host *host, dc_planned_events *held, const char *event)
{
    while (held->len < MAX_COUNTERS && dc_try_holding(host, held, event))
        continue;
    return held->len;
}

/* A hypervisor may offer more counters than it backs, so each must also give the known count. */
static int count_counters(const struct doctor *doctor, struct dc_core_report *core)
{
    static const char *const dedicated[] = {"cycles", "instructions", "ref-cycles"};
    const struct dc_known_test *sound = sound_test(doctor->report, core);
    if (!sound) {
        enum dc_status status = dc_core_test(doctor->report, core, DC_INSTRUCTIONS)->status;
        core->counters = core->pmu && status == DC_STATUS_NOT_PERMITTED ? -1 : 0;
        return 0;
    }
    /* Even if they count wrongly, branches take only the general counters. */
    const struct dc_known_test *branches = dc_core_test(doctor->report, core, DC_BRANCHES);
    dc_planned_events held = {0};
    size_t all = hold_copies(doctor->host, &held, sound->event);
    size_t opened = all;
    if (branches != sound && branches->status == DC_STATUS_OK) {
        held.len = 0;
        opened = hold_copies(doctor->host, &held, branches->event);
    }
    for (size_t i = 0; opened && i < DC_LENGTH(dedicated); i++)
        if (dc_try_holding(doctor->host, &held, dc_core_event(doctor->pool, core, dedicated[i])))
            dc_append(doctor->pool, &core->dedicated, dedicated[i]);

    struct dc_known_test *copies = dc_new(doctor->pool, struct dc_known_test, all);
    for (size_t i = 0; i < all; i++) {
        copies[i] = *sound;
        copies[i].result.health = DC_HEALTH_UNKNOWN;
    }
    if (all && measure(doctor, copies, all, FEW_RUNS))
        return -1;
    core->opened = core->counters = (int)opened;
    for (size_t i = 0; i < all && core->counters; i++)
        core->counters -= !dc_test_works(&copies[i]);
    return 0;
}

static int examine_core(const struct doctor *doctor, struct dc_core_report *core)
{
    if (count_counters(doctor, core))
        return -1;
    if (core->interrupt_event)
        core->interrupt_status = dc_try_event(doctor->host, core->interrupt_event).status;
    if (!core->design || !core->design->has_spec_lock_map)
        return 0;
    struct dc_known_test commits = {.event = SPEC_LOCK_MAP_COMMITS, .workload = "known-locked"};
    if (run_test(doctor, &commits))
        return -1;
    /* Raw events may be filtered where generic ones pass, so the proof that counters work must be
     * raw too. */
    const struct dc_known_test *raw_test = dc_core_test(doctor->report, core, DC_COND_BRANCHES);
    core->spec_lock_map = dc_judge_spec_lock_map(&commits.result, dc_test_works(raw_test));
    return 0;
}

static int count_breakpoints(struct dc_host *host)
{
    dc_planned_events held = {0};
    while (held.len < MAX_COUNTERS &&
           dc_try_holding(host, &held,
                          dc_format(host->pool, "mem:%#zx/8:w", STORE_LOOP_ADDRESS + 8 * held.len)))
        continue;
    return (int)held.len;
}

int dc_doctor_examine(struct dc_host *host, const struct dc_doctor_options *options,
                      struct dc_doctor_report *report, struct dc_error *error)
{
    const struct doctor doctor = {host->pool, host, options, report, error};
    *report = dc_doctor_prepare(host->pool, host->machine, &options->events);
    report->user = dc_try_event(host, DC_PERMISSION_EVENT ":u");
    report->kernel = dc_try_event(host, DC_PERMISSION_EVENT ":k");
    report->system_wide = dc_try_system_wide(host, DC_PERMISSION_EVENT);
    report->paranoid_decides = dc_paranoid_decides(host->machine);
    report->breakpoints = count_breakpoints(host);

    report->tracefs = dc_tracefs_open(host->pool, host->machine);
    struct dc_tracefs opened = report->tracefs;
    report->mounted_tracefs = opened.mount >= 0;
    dc_tracefs_close(&opened);

    dc_each (test, &report->tests)
        if (run_test(&doctor, test))
            return -1;
    dc_each (core, &report->cores)
        if (examine_core(&doctor, core))
            return -1;
    return 0;
}
