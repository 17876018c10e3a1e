#include "study/doctor/checks.h"

#include <string.h>

#include "base/number.h"
#include "event/catalog.h"

/* Bit 54 of the load-store unit's configuration register turns SpecLockMap off until a reboot. */
#define NO_SPEC_LOCK_MAP                                                                           \
    "sudo modprobe msr && sudo wrmsr -a 0xc0011020 $(($(sudo rdmsr -c 0xc0011020) | 1 << 54))"

const char *const dc_check_state_names[] = {NULL, "ok", "lacking", "unknown"};

struct writer {
    struct dc_pool *pool;
    const struct dc_doctor_report *report;
    const struct dc_machine *machine;
    const struct dc_core_report *core; /* that the checks are about, or NULL */
    dc_checks checks;
};

/* The result lasts until the next check is added. */
static struct dc_check *add(struct writer *writer, const char *name, enum dc_check_state state,
                            const char *finding)
{
    struct dc_check *check = dc_push(writer->pool, &writer->checks);
    *check =
        (struct dc_check){name, state, finding, .core = writer->core ? writer->core->prefix : NULL};
    return check;
}

static const char *no_pmu_advice(const struct writer *writer)
{
    dc_pairs facts = dc_machine_fingerprint(writer->pool, writer->machine);
    if (dc_same(dc_pairs_find(&facts, "hypervisor"), "none"))
        return "The kernel has no driver for this CPU's PMU, or the firmware hides it. "
               "'sudo dmesg | grep -i -e pmu -e perf' may say which.";
    return "Only the host can give a virtual machine a PMU: '-cpu host,pmu=on' in QEMU, "
           "'Virtualize "
           "CPU performance counters' in VMware, or in a cloud a bare-metal instance or one with "
           "a virtual PMU.";
}

static void check_no_counters(struct writer *writer)
{
    const struct dc_known_test *test = dc_core_test(writer->report, writer->core, DC_INSTRUCTIONS);
    const char *finding = "none: hardware events do not open", *advice = test->why;
    if (!writer->core->pmu && test->status != DC_STATUS_OK) {
        finding = "none: the kernel offers no PMU";
        advice = no_pmu_advice(writer);
    } else if (test->status == DC_STATUS_NOT_COUNTED) {
        finding = "none is free";
        advice = "Other programs hold every counter. End the profilers and monitoring agents that "
                 "are running.";
    } else if (test->status == DC_STATUS_OK) {
        finding = "none: they open, but count nonsense";
        advice = "The hypervisor or emulator offers a PMU and does not back it. Trust no hardware "
                 "event here.";
    }
    add(writer, "counters", DC_CHECK_LACKING, finding)->advice = advice;
}

static void check_counters(struct writer *writer)
{
    struct dc_pool *pool = writer->pool;
    const struct dc_core_report *core = writer->core;
    if (core->counters < 0) {
        add(writer, "counters", DC_CHECK_UNKNOWN, "there is a PMU, but this user may not try it");
    } else if (!core->counters) {
        check_no_counters(writer);
    } else if (core->counters < core->opened) {
        add(writer, "counters", DC_CHECK_LACKING,
            dc_format(pool, "%d open at once, but only %d of them count", core->opened,
                      core->counters))
            ->advice = dc_format(pool,
                                 "The other counters give nonsense with no error. Measure at most "
                                 "%d hardware events in a --set.",
                                 core->counters);
    } else {
        const char *more =
            dc_format(pool, ", and one %sfor %s", core->dedicated.len > 1 ? "each " : "",
                      dc_join_prose(pool, &core->dedicated, core->dedicated.len));
        add(writer, "counters", DC_CHECK_OK,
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
    return words[test->judgement.health];
}

static void check_trusted_event(struct writer *writer)
{
    struct dc_pool *pool = writer->pool;
    const struct dc_core_report *core = writer->core;
    const char *exact = NULL;
    for (enum dc_quantity quantity = 0; quantity < DC_QUANTITIES; quantity++) {
        const struct dc_known_test *test = dc_core_test(writer->report, core, quantity);
        if (test->is_trusted) {
            enum dc_check_state state = test->status != DC_STATUS_OK ? DC_CHECK_UNKNOWN
                                        : dc_test_works(test) && test->judgement.repeatable
                                            ? DC_CHECK_OK
                                            : DC_CHECK_LACKING;
            add(writer, "trusted-event", state,
                dc_format(pool, "%s (%s on %s): %s", test->event, test->quantity,
                          core->design->name, health_words(test)));
            return;
        }
        exact = !exact && test->judgement.correct ? test->event : exact;
    }
    add(writer, "trusted-event", DC_CHECK_FACT,
        dc_format(pool, "none on record for this CPU%s",
                  exact ? dc_format(pool, "; %s was exact here", exact) : ""));
}

static void check_interrupt_event(struct writer *writer)
{
    const struct dc_core_report *core = writer->core;
    bool opens = core->interrupt_status == DC_STATUS_OK && core->counters > 0;
    if (core->interrupt_event)
        add(writer, "interrupt-event", opens ? DC_CHECK_OK : DC_CHECK_UNKNOWN,
            dc_format(writer->pool, "%s: %s", core->interrupt_event,
                      opens ? "opens; no known count can check it" : "does not count here"));
    else
        add(writer, "interrupt-event", DC_CHECK_FACT, "none on record for this CPU");
}

static void check_spec_lock_map(struct writer *writer)
{
    const char *name = "spec-lock-map";
    if (writer->core->spec_lock_map == DC_SPEC_LOCK_MAP_OFF) {
        add(writer, name, DC_CHECK_OK, "off");
    } else if (writer->core->spec_lock_map == DC_SPEC_LOCK_MAP_UNKNOWN) {
        add(writer, name, DC_CHECK_UNKNOWN, "can't be tested without a working counter");
    } else {
        struct dc_check *check = add(writer, name, DC_CHECK_LACKING,
                                     "on: programs with locked instructions will overcount");
        check->command = NO_SPEC_LOCK_MAP;
        check->advice = "Its command needs msr-tools, lasts until a reboot or suspend, and for a "
                        "virtual machine must be run on the host.";
    }
}

static void check_core(struct writer *writer, const struct dc_core_report *core)
{
    writer->core = core;
    check_counters(writer);
    if (core->pmu && core->pmu->mux_ns)
        add(writer, "rotation", DC_CHECK_FACT,
            dc_format(writer->pool, "every %s, when events outnumber counters",
                      dc_time_text(writer->pool, core->pmu->mux_ns)));
    check_trusted_event(writer);
    check_interrupt_event(writer);
    if (core->design && core->design->has_spec_lock_map)
        check_spec_lock_map(writer);
    writer->core = NULL;
}

static void check_pmus(struct writer *writer)
{
    struct dc_pool *pool = writer->pool;
    dc_strings families = {0}, names = {0}, types = {0};
    dc_each (pmu, &writer->machine->pmus) {
        dc_add_once(pool, &families, "%s", dc_pmu_family(pool, pmu));
        if (pmu->kind == DC_PMU_CORE)
            dc_add_once(pool, &types, "%s on CPU%s %s", pmu->name, dc_plural(pmu->cpus.len),
                        dc_cpus_text(pool, &pmu->cpus));
    }
    dc_each (family, &families) {
        size_t boxes = 0;
        dc_each (pmu, &writer->machine->pmus)
            boxes += dc_same(dc_pmu_family(pool, pmu), *family);
        dc_append(pool, &names, boxes > 1 ? dc_format(pool, "%s (%zu)", *family, boxes) : *family);
    }
    add(writer, "pmus", DC_CHECK_FACT, names.len ? dc_join(pool, &names, ", ") : "none in sysfs");
    if (types.len > 1)
        add(writer, "hybrid", DC_CHECK_FACT, dc_join_prose(pool, &types, types.len))->advice =
            "Each core type counts in its own way. --stabilize pin=CPU keeps a workload on one.";
    else
        add(writer, "hybrid", DC_CHECK_FACT, types.len ? "no" : "no sign of it");
}

static void check_watchdog(struct writer *writer)
{
    if (!writer->machine->watchdog)
        add(writer, "watchdog", DC_CHECK_OK, "off");
    else if (!writer->machine->core_pmus)
        add(writer, "watchdog", DC_CHECK_OK, "on, with no counter to hold");
    else
        add(writer, "watchdog", DC_CHECK_LACKING, "on: it usually holds a counter on each CPU")
            ->command = "sudo sysctl kernel.nmi_watchdog=0";
}

/* `level` is the highest perf_event_paranoid that allows it. */
static void check_permission(struct writer *writer, const char *name,
                             const struct dc_availability *found, int level, const char *what)
{
    struct dc_pool *pool = writer->pool;
    int paranoid = writer->machine->paranoid;
    if (found->status == DC_STATUS_OK) {
        add(writer, name, DC_CHECK_OK, dc_format(pool, "%s may be counted", what));
        return;
    }
    /* A seccomp filter or a security policy is not mended by the sysctl. */
    bool is_paranoid = paranoid > level && found->why && strstr(found->why, "sudo sysctl");
    struct dc_check *check = add(
        writer, name, DC_CHECK_LACKING,
        dc_format(pool, "%s may not be counted%s", what,
                  is_paranoid ? dc_format(pool, " (perf_event_paranoid is %d)", paranoid) : ""));
    if (is_paranoid)
        check->command = dc_format(pool, "sudo sysctl kernel.perf_event_paranoid=%d", level);
    else
        check->advice = found->why;
}

static void check_tracefs(struct writer *writer)
{
    const struct dc_doctor_report *report = writer->report;
    if (report->tracefs.path)
        add(writer, "tracefs", DC_CHECK_OK,
            report->mounted_tracefs ? "readable, through a mount of detcount's own" : "readable");
    else
        add(writer, "tracefs", DC_CHECK_LACKING, report->tracefs.cause)->command =
            report->tracefs.command;
}

static void check_breakpoints(struct writer *writer)
{
    const struct dc_doctor_report *report = writer->report;
    if (report->breakpoints)
        add(writer, "breakpoints", DC_CHECK_OK,
            dc_format(writer->pool, "%d at once", report->breakpoints));
    else if (report->user.status != DC_STATUS_OK)
        add(writer, "breakpoints", DC_CHECK_UNKNOWN, "can't be tried without user-mode");
    else
        add(writer, "breakpoints", DC_CHECK_LACKING, "none opens");
}

dc_checks dc_doctor_checks(struct dc_pool *pool, const struct dc_doctor_report *report)
{
    struct writer writer = {pool, report, report->machine, NULL, {0}};
    check_pmus(&writer);
    dc_each (core, &report->cores)
        check_core(&writer, core);
    check_watchdog(&writer);
    check_permission(&writer, "user-mode", &report->user, 2, "your programs");
    check_permission(&writer, "kernel-mode", &report->kernel, 1, "their work in the kernel");
    check_permission(&writer, "system-wide", &report->system_wide, 0, "whole CPUs and sockets");
    check_tracefs(&writer);
    check_breakpoints(&writer);
    return writer.checks;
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
        if (test->judgement.health == DC_HEALTH_BROKEN)
            dc_append(pool, &broken, test->event);
        if (test->judgement.correct && test->is_hardware == has_counters)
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
