#include "study/doctor/checks.h"

#include "base/number.h"
#include "event/catalog.h"

/* Bit 54 of the load-store unit's configuration register turns SpecLockMap off until a reboot. */
#define NO_SPEC_LOCK_MAP                                                                           \
    "sudo modprobe msr && sudo wrmsr -a 0xc0011020 $(($(sudo rdmsr -c 0xc0011020) | 1 << 54))"

const char *const dc_check_state_names[] = {NULL, "ok", "lacking", "unknown"};

struct checker {
    struct dc_pool *pool;
    const struct dc_doctor_report *report;
    const struct dc_machine *machine;
    const struct dc_core_report *core; /* that the checks are about, or NULL */
    dc_checks checks;
};

/* The result lasts until the next check is added. */
static struct dc_check *add(struct checker *checker, const char *name, enum dc_check_state state,
                            const char *summary)
{
    struct dc_check *check = dc_push(checker->pool, &checker->checks);
    *check = (struct dc_check){name, state, summary,
                               .core = checker->core ? checker->core->prefix : NULL};
    return check;
}

static void advise(struct dc_check *check, enum dc_code code, const char *text, const char *remedy)
{
    check->code = code;
    check->advice = (struct dc_reason){text, remedy};
}

static void pass_on_refusal(struct dc_check *check, const char *event, struct dc_reason why)
{
    advise(check, DC_CODE_UNAVAILABLE, why.text, why.remedy);
    check->event = event;
}

static void check_no_pmu(struct checker *checker)
{
    struct dc_check *check =
        add(checker, "counters", DC_CHECK_MISSING, "none: the kernel offers no PMU");
    dc_pairs facts = dc_machine_fingerprint(checker->pool, checker->machine);
    if (dc_same(dc_pairs_find(&facts, "hypervisor"), "none"))
        advise(check, DC_CODE_UNAVAILABLE,
               "The kernel has no driver for this CPU's PMU, or the firmware hides it.",
               "'sudo dmesg | grep -i -e pmu -e perf' may say which.");
    else
        advise(check, DC_CODE_UNAVAILABLE, NULL,
               "Only the host can give a virtual machine a PMU: '-cpu host,pmu=on' in QEMU, "
               "'Virtualize CPU performance counters' in VMware, or in a cloud a bare-metal "
               "instance or one with a virtual PMU.");
}

static void check_no_counters(struct checker *checker)
{
    const struct dc_known_test *test =
        dc_core_test(checker->report, checker->core, DC_INSTRUCTIONS);
    if (!checker->core->pmu && test->status != DC_STATUS_OK)
        check_no_pmu(checker);
    else if (test->status == DC_STATUS_NOT_COUNTED)
        advise(add(checker, "counters", DC_CHECK_MISSING, "none is free"), DC_CODE_COUNTERS_BUSY,
               "Other programs hold every counter.",
               "End the profilers and monitoring agents that are running.");
    else if (test->status == DC_STATUS_OK)
        advise(add(checker, "counters", DC_CHECK_MISSING, "none: they open, but count nonsense"),
               DC_CODE_KNOWN_COUNT, "The hypervisor or emulator offers a PMU and does not back it.",
               "Trust no hardware event here.");
    else
        pass_on_refusal(
            add(checker, "counters", DC_CHECK_MISSING, "none: hardware events do not open"),
            test->event, test->why);
}

static void check_counters(struct checker *checker)
{
    struct dc_pool *pool = checker->pool;
    const struct dc_core_report *core = checker->core;
    if (core->counters < 0) {
        add(checker, "counters", DC_CHECK_UNKNOWN, "there is a PMU, but this user may not try it");
    } else if (!core->counters) {
        check_no_counters(checker);
    } else if (core->counters < core->opened) {
        const char *summary = dc_format(pool, "%d open at once, but only %d of them count",
                                        core->opened, core->counters);
        advise(add(checker, "counters", DC_CHECK_MISSING, summary), DC_CODE_DEAD_COUNTER,
               "The other counters give nonsense with no error. 'detcount run' plans around those "
               "that stay at 0.",
               dc_format(pool,
                         "With perf or --mux kernel, count at most %d hardware events at once.",
                         core->counters));
    } else {
        const char *more =
            dc_format(pool, ", and one %sfor %s", core->dedicated.len > 1 ? "each " : "",
                      dc_join_prose(pool, &core->dedicated, core->dedicated.len));
        add(checker, "counters", DC_CHECK_OK,
            dc_format(pool, "%d free for any event%s", core->counters,
                      core->dedicated.len ? more : ""));
    }
}

static const char *health_words(const struct dc_known_test *test)
{
    static const char *const words[] = {
        [DC_HEALTH_UNKNOWN] = "does not count here",
        [DC_HEALTH_EXACT] = "exact here",
        [DC_HEALTH_OFFSET] = "repeats here, at a wrong count",
        [DC_HEALTH_NOISY] = "does not repeat here",
        [DC_HEALTH_BROKEN] = "broken here",
    };
    return words[test->result.health];
}

static void check_trusted_event(struct checker *checker)
{
    struct dc_pool *pool = checker->pool;
    const struct dc_core_report *core = checker->core;
    const char *exact = NULL;
    for (enum dc_quantity quantity = 0; quantity < DC_QUANTITIES; quantity++) {
        const struct dc_known_test *test = dc_core_test(checker->report, core, quantity);
        if (test->is_trusted) {
            enum dc_check_state state = test->status != DC_STATUS_OK ? DC_CHECK_UNKNOWN
                                        : dc_test_works(test) && test->result.repeatable
                                            ? DC_CHECK_OK
                                            : DC_CHECK_MISSING;
            add(checker, "trusted-event", state,
                dc_format(pool, "%s (%s on %s): %s", test->event, test->quantity,
                          core->design->name, health_words(test)));
            return;
        }
        exact = !exact && test->result.correct ? test->event : exact;
    }
    add(checker, "trusted-event", DC_CHECK_FACT,
        dc_format(pool, "none on record for this CPU%s",
                  exact ? dc_format(pool, "; %s was exact here", exact) : ""));
}

static void check_interrupt_event(struct checker *checker)
{
    const struct dc_core_report *core = checker->core;
    bool opens = core->interrupt_status == DC_STATUS_OK && core->counters > 0;
    if (core->interrupt_event)
        add(checker, "interrupt-event", opens ? DC_CHECK_OK : DC_CHECK_UNKNOWN,
            dc_format(checker->pool, "%s: %s", core->interrupt_event,
                      opens ? "opens; no known count can check it" : "does not count here"));
    else
        add(checker, "interrupt-event", DC_CHECK_FACT, "none on record for this CPU");
}

static void check_spec_lock_map(struct checker *checker)
{
    const char *name = "spec-lock-map";
    if (checker->core->spec_lock_map == DC_SPEC_LOCK_MAP_OFF) {
        add(checker, name, DC_CHECK_OK, "off");
    } else if (checker->core->spec_lock_map == DC_SPEC_LOCK_MAP_UNKNOWN) {
        add(checker, name, DC_CHECK_UNKNOWN, "can't be tested without a working counter");
    } else {
        struct dc_check *check = add(checker, name, DC_CHECK_MISSING,
                                     "on: programs with locked instructions will overcount");
        check->command = NO_SPEC_LOCK_MAP;
        advise(check, DC_CODE_KNOWN_COUNT, NULL,
               "Its command needs msr-tools, lasts until a reboot or suspend, and for a virtual "
               "machine must be run on the host.");
    }
}

static void check_core(struct checker *checker, const struct dc_core_report *core)
{
    checker->core = core;
    check_counters(checker);
    if (core->pmu && core->pmu->mux_ns)
        add(checker, "rotation", DC_CHECK_FACT,
            dc_format(checker->pool, "every %s, when events outnumber counters",
                      dc_time_text(checker->pool, core->pmu->mux_ns)));
    check_trusted_event(checker);
    check_interrupt_event(checker);
    if (core->design && core->design->has_spec_lock_map)
        check_spec_lock_map(checker);
    checker->core = NULL;
}

static void check_pmus(struct checker *checker)
{
    struct dc_pool *pool = checker->pool;
    dc_strings families = {0}, names = {0}, types = {0};
    dc_each (pmu, &checker->machine->pmus) {
        dc_add_once(pool, &families, "%s", dc_pmu_family(pool, pmu));
        if (pmu->kind == DC_PMU_CORE)
            dc_add_once(pool, &types, "%s on CPU%s %s", pmu->name, dc_plural(pmu->cpus.len),
                        dc_cpus_text(pool, &pmu->cpus));
    }
    dc_each (family, &families) {
        size_t boxes = 0;
        dc_each (pmu, &checker->machine->pmus)
            boxes += dc_same(dc_pmu_family(pool, pmu), *family);
        dc_append(pool, &names, boxes > 1 ? dc_format(pool, "%s (%zu)", *family, boxes) : *family);
    }
    add(checker, "pmus", DC_CHECK_FACT, names.len ? dc_join(pool, &names, ", ") : "none in sysfs");
    if (types.len > 1)
        advise(add(checker, "hybrid", DC_CHECK_FACT, dc_join_prose(pool, &types, types.len)),
               DC_CODE_CORE_TYPES, "Each core type counts in its own way.",
               "--stabilize pin=CPU keeps a workload on one.");
    else
        add(checker, "hybrid", DC_CHECK_FACT, types.len ? "no" : "no sign of it");
}

static void check_watchdog(struct checker *checker)
{
    if (!checker->machine->watchdog)
        add(checker, "watchdog", DC_CHECK_OK, "off");
    else if (!checker->machine->core_pmus)
        add(checker, "watchdog", DC_CHECK_OK, "on, with no counter to hold");
    else
        add(checker, "watchdog", DC_CHECK_MISSING, "on: it usually holds a counter on each CPU")
            ->command = "sudo sysctl kernel.nmi_watchdog=0";
}

/* `level` is the highest perf_event_paranoid that allows it. */
static void check_permission(struct checker *checker, const char *name, const char *event,
                             const struct dc_availability *found, int level, const char *what)
{
    struct dc_pool *pool = checker->pool;
    int paranoid = checker->machine->paranoid;
    if (found->status == DC_STATUS_OK) {
        add(checker, name, DC_CHECK_OK, dc_format(pool, "%s may be counted", what));
        return;
    }
    /* A seccomp filter or a security policy is not lifted by the sysctl. */
    bool is_paranoid = paranoid > level && found->status == DC_STATUS_NOT_PERMITTED &&
                       checker->report->paranoid_decides;
    struct dc_check *check = add(
        checker, name, DC_CHECK_MISSING,
        dc_format(pool, "%s may not be counted%s", what,
                  is_paranoid ? dc_format(pool, " (perf_event_paranoid is %d)", paranoid) : ""));
    if (is_paranoid)
        check->command = dc_format(pool, "sudo sysctl kernel.perf_event_paranoid=%d", level);
    else
        pass_on_refusal(check, event, found->why);
}

static void check_tracefs(struct checker *checker)
{
    const struct dc_doctor_report *report = checker->report;
    if (report->tracefs.path)
        add(checker, "tracefs", DC_CHECK_OK,
            report->mounted_tracefs ? "readable, through a mount of detcount's own" : "readable");
    else
        add(checker, "tracefs", DC_CHECK_MISSING, report->tracefs.cause)->command =
            report->tracefs.command;
}

static void check_breakpoints(struct checker *checker)
{
    const struct dc_doctor_report *report = checker->report;
    if (report->breakpoints)
        add(checker, "breakpoints", DC_CHECK_OK,
            dc_format(checker->pool, "%d at once", report->breakpoints));
    else if (report->user.status != DC_STATUS_OK)
        add(checker, "breakpoints", DC_CHECK_UNKNOWN, "can't be tried without user-mode");
    else
        add(checker, "breakpoints", DC_CHECK_MISSING, "none opens");
}

dc_checks dc_doctor_checks(struct dc_pool *pool, const struct dc_doctor_report *report)
{
    struct checker checker = {pool, report, report->machine, NULL, {0}};
    check_pmus(&checker);
    dc_each (core, &report->cores)
        check_core(&checker, core);
    check_watchdog(&checker);
    check_permission(&checker, "user-mode", DC_PERMISSION_EVENT ":u", &report->user, 2,
                     "your programs");
    check_permission(&checker, "kernel-mode", DC_PERMISSION_EVENT ":k", &report->kernel, 1,
                     "their work in the kernel");
    check_permission(&checker, "system-wide", DC_PERMISSION_EVENT, &report->system_wide, 0,
                     "whole CPUs and sockets");
    check_tracefs(&checker);
    check_breakpoints(&checker);
    return checker.checks;
}

static const char *hardware_verdict(const struct dc_doctor_report *report)
{
    const char *verdict = "Hardware events do not count here.";
    dc_each (core, &report->cores) {
        if (core->counters > 0)
            return "Hardware events count here.";
        if (core->counters < 0)
            verdict = "This user may not count hardware events.";
        else if (dc_core_test(report, core, DC_INSTRUCTIONS)->status == DC_STATUS_NOT_COUNTED)
            verdict = "No hardware counter is free.";
    }
    return verdict;
}

const char *dc_doctor_verdict(struct dc_pool *pool, const struct dc_doctor_report *report)
{
    enum { MAX_NAMES = 3 };
    dc_strings exact = {0}, broken = {0}, parts = {0};
    bool has_counters = dc_has_counters(report);
    dc_each (test, &report->tests) {
        if (test->result.health == DC_HEALTH_BROKEN)
            dc_append(pool, &broken, test->event);
        if (test->result.correct && test->is_hardware == has_counters)
            dc_append(pool, &exact, test->event);
    }
    dc_append(pool, &parts, hardware_verdict(report));
    if (has_counters && exact.len)
        dc_add_once(pool, &parts, "Exact: %s.", dc_join_prose(pool, &exact, MAX_NAMES));
    else if (has_counters)
        dc_append(pool, &parts, "None of those tried is exact.");
    else if (exact.len)
        dc_add_once(pool, &parts, "Of the events that need no PMU, %zu proved exact.", exact.len);
    if (broken.len)
        dc_add_once(pool, &parts, "Broken: %s.", dc_join_prose(pool, &broken, MAX_NAMES));
    return dc_join(pool, &parts, " ");
}
