/* What a machine can count, and whether correctly, found by trying. */
#pragma once

#include "machine/core_design.h"
#include "machine/tracefs.h"
#include "study/doctor/availability.h"
#include "study/doctor/known_count.h"

/* What is tried to learn what this user may count. */
#define DC_PERMISSION_EVENT "page-faults"

/* One event on a workload whose count is known. */
struct dc_known_test {
    const char *event;    /* NULL where no event is known to count the quantity */
    const char *quantity; /* one of dc_quantity_names, or "page-faults", "system-calls" */
    const char *workload;
    const char *baseline; /* a workload whose count is subtracted, or NULL */
    long double known;
    const struct dc_pmu *core; /* the core type, on a hybrid machine */
    bool is_hardware;
    bool is_trusted; /* this processor's trusted event */

    enum dc_status status;
    struct dc_reason why;
    size_t runs;
    struct dc_known_count_result result;
};
typedef DC_ARRAY(struct dc_known_test) dc_known_tests;

/* One type of core. A machine with no PMU has one all the same. */
struct dc_core_report {
    const struct dc_pmu *pmu;            /* or NULL */
    const struct dc_core_design *design; /* or NULL */
    const char *prefix;                  /* its PMU's name on a hybrid machine, else NULL */
    int counters;                        /* general ones that count at once; -1 if unknown */
    int opened;                          /* those that open and run at once, whatever they count */
    dc_strings dedicated;                /* events that count beside those, on their own counters */
    const char *interrupt_event;         /* or NULL */
    enum dc_status interrupt_status;
    enum dc_spec_lock_map spec_lock_map;
};

struct dc_doctor_report {
    const struct dc_machine *machine;
    struct dc_availability user, kernel, system_wide;
    bool paranoid_decides; /* lowering perf_event_paranoid would lift a ban on those */
    struct dc_tracefs tracefs;
    bool mounted_tracefs; /* privately, for want of a mount */
    int breakpoints;      /* that count at once */
    DC_ARRAY(struct dc_core_report) cores;
    dc_known_tests tests;
};

struct dc_doctor_options {
    const char *workloads; /* the folder of the known-count programs */
    unsigned runs;
    dc_pairs events; /* further ones to try, each with the name of its quantity */
};

int dc_doctor_examine(struct dc_host *host, const struct dc_doctor_options *options,
                      struct dc_doctor_report *report, struct dc_error *error);

/* Pure: the cores and tests that suit a machine, with nothing tried yet. */
struct dc_doctor_report dc_doctor_prepare(struct dc_pool *pool, const struct dc_machine *machine,
                                          const dc_pairs *events);
/* The event for one core type: "r11c4", or "cpu_core/r11c4/". */
const char *dc_core_event(struct dc_pool *pool, const struct dc_core_report *core,
                          const char *name);
/* The core's own test of a quantity. */
const struct dc_known_test *dc_core_test(const struct dc_doctor_report *report,
                                         const struct dc_core_report *core,
                                         enum dc_quantity quantity);
/* It gave the known count, or one near it. */
bool dc_test_works(const struct dc_known_test *test);
/* On some type of core. */
bool dc_has_counters(const struct dc_doctor_report *report);
