/* What doctor would try on other machines, and what it would say of made-up results. */
#include <math.h>

#include "backend/backend.h"
#include "study/doctor/checks.h"
#include "study/doctor/listing.h"
#include "support/machines.h"
#include "support/support.h"

#define JUDGE(known, ...)                                                                          \
    dc_judge_counts((long double[]){__VA_ARGS__}, DC_LENGTH(((long double[]){__VA_ARGS__})), known)

static void repeatable_and_correct_are_separate(void **state)
{
    (void)state;
    struct dc_known_count_result exact = JUDGE(1000, 1000, 1000, 1000);
    assert_true(exact.health == DC_HEALTH_EXACT && exact.repeatable && exact.correct);
    assert_true(exact.overcount == 0);

    struct dc_known_count_result offset = JUDGE(1000, 1003, 1003, 1003);
    assert_true(offset.health == DC_HEALTH_OFFSET && offset.repeatable && !offset.correct);
    assert_true(offset.overcount == 3);

    struct dc_known_count_result right_on_average = JUDGE(1000, 1001, 1000, 999);
    assert_int_equal(right_on_average.health, DC_HEALTH_NOISY);
    assert_false(right_on_average.repeatable || right_on_average.correct);
}

static void nonsense_is_broken(void **state)
{
    (void)state;
    assert_int_equal(JUDGE(1000, 0, 0, 0).health, DC_HEALTH_BROKEN);
    assert_true(JUDGE(1000, 0, 0, 0).is_zero);
    assert_int_equal(JUDGE(1000, 2000, 2000, 2000).health, DC_HEALTH_BROKEN);
    assert_int_equal(JUDGE(1000, 1101, 1101, 1102).health, DC_HEALTH_BROKEN);
    assert_int_equal(JUDGE(1000, 1100, 1100, 1100).health, DC_HEALTH_OFFSET);
    /* One wild run does not make the event another. */
    assert_int_equal(JUDGE(1000, 1000, 9000, 1000).health, DC_HEALTH_NOISY);
}

static void too_few_runs_prove_nothing(void **state)
{
    (void)state;
    struct dc_known_count_result two = JUDGE(1000, 1000, 1000);
    assert_true(two.health == DC_HEALTH_UNKNOWN && !two.repeatable && !two.correct);
    assert_true(isnan(dc_judge_counts(NULL, 0, 1000).overcount));
}

static void spec_lock_map_is_off_only_if_the_pmu_works(void **state)
{
    (void)state;
    struct dc_known_count_result moved = JUDGE(0, 0, 59, 0), still = JUDGE(0, 0, 0, 0);
    struct dc_known_count_result untried = dc_judge_counts(NULL, 0, 0);
    assert_int_equal(dc_judge_spec_lock_map(&moved, true), DC_SPEC_LOCK_MAP_ON);
    assert_int_equal(dc_judge_spec_lock_map(&still, true), DC_SPEC_LOCK_MAP_OFF);
    assert_int_equal(dc_judge_spec_lock_map(&still, false), DC_SPEC_LOCK_MAP_UNKNOWN);
    assert_int_equal(dc_judge_spec_lock_map(&untried, true), DC_SPEC_LOCK_MAP_UNKNOWN);
}

static struct dc_doctor_report prepared(const char *machine)
{
    return dc_doctor_prepare(test_pool(), made_up_machine(machine), &(dc_pairs){0});
}

/* With a star on a trusted one. Each must be a name that the machine's catalog takes. */
static const char *hardware_events(const char *machine)
{
    struct dc_doctor_report report = prepared(machine);
    struct dc_catalog *catalog =
        dc_catalog_open(test_pool(), report.machine, dc_backend_providers(test_pool()));
    dc_strings names = {0};
    dc_each (test, &report.tests) {
        dc_events events = {0};
        struct dc_error error;
        if (!test->is_hardware || !test->event)
            continue;
        assert_int_equal(dc_events_parse(catalog, test->event, &events, &error), 0);
        assert_int_equal(events.at->encodings.len, 1);
        assert_true(!test->core || events.at->encodings.at->pmu == test->core);
        dc_append(test_pool(), &names,
                  dc_format(test_pool(), "%s%s", test->event, test->is_trusted ? "*" : ""));
    }
    dc_catalog_close(catalog);
    return dc_join(test_pool(), &names, " ");
}

static void each_core_type_has_its_own_events(void **state)
{
    (void)state;
    assert_string_equal(hardware_events("xeon"), "instructions branches r1c4* r81d0 r82d0");
    assert_string_equal(hardware_events("zen"), "instructions branches rd1*");
    assert_string_equal(hardware_events("alder-lake"),
                        "cpu_atom/instructions/ cpu_atom/branches/ cpu_atom/r7ec4/* "
                        "cpu_atom/r81d0/ cpu_atom/r82d0/ "
                        "cpu_core/instructions/ cpu_core/branches/ cpu_core/r11c4/* "
                        "cpu_core/r81d0/ cpu_core/r82d0/");
    assert_contains(hardware_events("big-little"),
                    "armv8_cortex_a55/branches/ armv8_cortex_a55/r6/");
    assert_contains(hardware_events("big-little"), "armv8_cortex_a76/r21/*");
}

/* A machine on which every event gave its known count and four counters work. */
static struct dc_doctor_report healthy(const char *machine)
{
    struct dc_doctor_report report = prepared(machine);
    dc_each (test, &report.tests)
        if (test->event)
            test->result = JUDGE(test->known, test->known, test->known, test->known);
    dc_each (core, &report.cores)
        core->counters = core->opened = 4;
    return report;
}

static struct dc_check check_of(const struct dc_doctor_report *report, const char *name)
{
    dc_checks checks = dc_doctor_checks(test_pool(), report);
    dc_each (check, &checks)
        if (dc_same(check->name, name))
            return *check;
    fail_msg("no check '%s'", name);
    return (struct dc_check){0};
}

static void a_server_is_described(void **state)
{
    (void)state;
    struct dc_doctor_report report = healthy("xeon");
    dc_append(test_pool(), &report.cores.at->dedicated, "instructions");
    dc_append(test_pool(), &report.cores.at->dedicated, "ref-cycles");
    assert_string_equal(check_of(&report, "counters").summary,
                        "4 free for any event, and one each for instructions and ref-cycles");
    assert_contains(check_of(&report, "pmus").summary, "uncore_imc (4)");
    assert_contains(check_of(&report, "rotation").summary, "every 4ms");
    assert_string_equal(check_of(&report, "watchdog").command, "sudo sysctl kernel.nmi_watchdog=0");
    assert_contains(check_of(&report, "trusted-event").summary, "r1c4 (cond-branches");
    assert_int_equal(check_of(&report, "trusted-event").state, DC_CHECK_OK);
    assert_contains(check_of(&report, "interrupt-event").summary, "r1cb");
    assert_contains(dc_doctor_verdict(test_pool(), &report), "Hardware events count here. Exact");
}

static void hybrid_cores_are_named(void **state)
{
    (void)state;
    struct dc_doctor_report report = healthy("alder-lake");
    assert_string_equal(check_of(&report, "hybrid").summary,
                        "cpu_atom on CPUs 4-7 and cpu_core on CPUs 0-3");
    assert_string_equal(check_of(&report, "counters").core, "cpu_atom");
}

static void a_trusted_event_must_earn_it(void **state)
{
    (void)state;
    struct dc_doctor_report report = healthy("zen");
    report.tests.at[DC_COND_BRANCHES].result = JUDGE(100000, 0, 0, 0);
    assert_int_equal(check_of(&report, "trusted-event").state, DC_CHECK_MISSING);
    assert_contains(check_of(&report, "trusted-event").summary, "broken here");
    assert_contains(dc_doctor_verdict(test_pool(), &report), "Broken: rd1.");
}

static void spec_lock_map_comes_with_its_command(void **state)
{
    (void)state;
    struct dc_doctor_report report = healthy("zen");
    report.cores.at->spec_lock_map = DC_SPEC_LOCK_MAP_ON;
    assert_contains(check_of(&report, "spec-lock-map").command, "wrmsr -a 0xc0011020");
    report.cores.at->spec_lock_map = DC_SPEC_LOCK_MAP_OFF;
    assert_int_equal(check_of(&report, "spec-lock-map").state, DC_CHECK_OK);
}

static void counters_that_only_open_are_not_claimed(void **state)
{
    (void)state;
    struct dc_doctor_report report = healthy("zen");
    report.cores.at->opened = 6;
    assert_string_equal(check_of(&report, "counters").summary,
                        "6 open at once, but only 4 of them count");
    assert_int_equal(check_of(&report, "counters").state, DC_CHECK_MISSING);
    assert_int_equal(check_of(&report, "counters").code, DC_CODE_DEAD_COUNTER);
    report.cores.at->counters = 0;
    assert_int_equal(check_of(&report, "counters").code, DC_CODE_KNOWN_COUNT);
    assert_contains(dc_doctor_verdict(test_pool(), &report), "do not count here");
}

static void the_sysctl_is_offered_only_where_it_would_help(void **state)
{
    (void)state;
    struct dc_doctor_report report = healthy("vm");
    report.kernel.status = DC_STATUS_NOT_PERMITTED;
    report.kernel.why.text = "some reason";
    report.paranoid_decides = true;
    assert_string_equal(check_of(&report, "kernel-mode").command,
                        "sudo sysctl kernel.perf_event_paranoid=1");
    report.paranoid_decides = false;
    assert_null(check_of(&report, "kernel-mode").command);
    assert_ptr_equal(check_of(&report, "kernel-mode").advice.text, report.kernel.why.text);
}

/* The names that the patterns find on the made-up Xeon, or the error's remedy. */
static const char *found_by(const char *patterns)
{
    struct dc_catalog *catalog =
        dc_catalog_open(test_pool(), made_up_machine("xeon"), dc_backend_providers(test_pool()));
    dc_strings words = dc_split(test_pool(), patterns, ';'), names = {0};
    dc_known_events found = {0};
    struct dc_error error;
    int status = dc_find_events(catalog, test_pool(), &words, &found, &error);
    dc_catalog_close(catalog);
    dc_each (event, &found)
        dc_append(test_pool(), &names, event->name);
    return status ? dc_strdup(test_pool(), error.remedy) : dc_join(test_pool(), &names, " ");
}

static void patterns_find_names_kinds_and_descriptions(void **state)
{
    (void)state;
    assert_string_equal(found_by("OPENAT"), "syscalls:sys_enter_openat");
    assert_string_equal(found_by("sched:*;sched_switch;m??or-faults"),
                        "sched:sched_switch minor-faults major-faults");
    assert_string_equal(found_by("tracepoints"), found_by("mine:*;sched:*;syscalls:*"));
    assert_string_equal(found_by("cpu/event=0x3c,umask=1/"), "cpu/event=0x3c,umask=1/");
    assert_string_equal(found_by("waited for I/O"), "major-faults");
    assert_string_equal(found_by("page-fautls"), "Did you mean 'page-faults'?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeatable_and_correct_are_separate),
        cmocka_unit_test(nonsense_is_broken),
        cmocka_unit_test(too_few_runs_prove_nothing),
        cmocka_unit_test(spec_lock_map_is_off_only_if_the_pmu_works),
        cmocka_unit_test(each_core_type_has_its_own_events),
        cmocka_unit_test(a_server_is_described),
        cmocka_unit_test(hybrid_cores_are_named),
        cmocka_unit_test(a_trusted_event_must_earn_it),
        cmocka_unit_test(spec_lock_map_comes_with_its_command),
        cmocka_unit_test(counters_that_only_open_are_not_claimed),
        cmocka_unit_test(the_sysctl_is_offered_only_where_it_would_help),
        cmocka_unit_test(patterns_find_names_kinds_and_descriptions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
