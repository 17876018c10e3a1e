/*
 * The Alder Lake model: CPU 0 is a P-core, and CPU 1 an E-core. Each counts the other's
 * instructions too, so detcount and the workload share one, and counts have a margin.
 */
#include <stdlib.h>
#include <string.h>

#include "support/models.h"

#define ON_P "taskset 1 "
#define ON_E "taskset 2 "
#define TWELVE "-e $(repeat 12 cpu_core/branches/) "

/* The idle CPU may take a timer interrupt. */
static void assert_known(json_t *report, const char *event)
{
    json_t *row = find_row(report, dc_format(test_pool(), "event=%s", event));
    assert_near(number_at(row, "min"), KNOWN_LOOP_INSTRUCTIONS, KNOWN_LOOP_INSTRUCTIONS * 0.02);
}

static const char *const either_type_counts_commands[] = {
    ON_P RUN "--mux off -e '{instructions,cycles},slots,topdown-retiring,topdown-mem-bound'" KNOWN,
    ON_E RUN "--mux off -e '{instructions,cycles},slots,topdown-retiring'" KNOWN,
    ON_P PERF("-e '{cpu_core/slots/u,cpu_core/topdown-retiring/u}' known-loop"),
    NULL,
};

static void either_type_counts(void **state)
{
    for (size_t type = 0; type < 2; type++) {
        assert_known(guest_json(state, type), "cycles");
        assert_known(guest_json(state, type), "topdown-retiring");
    }
    assert_known(guest_json(state, 0), "slots");
    assert_known(guest_json(state, 0), "topdown-mem-bound");
    find_row(guest_json(state, 1), "event=slots status=not-counted");
    assert_contains(guest_ok(state, 2).out, "topdown-retiring/u=10");
}

static const char *const time_on_another_type_is_not_scaled_for_commands[] = {
    ON_P RUN "--mux off -e instructions,cpu_core/branches/ -- hop",
    ON_P RUN "--mux kernel,emulated,shuffled --counters 6 " TWELVE "-- hop",
    ON_P RUN "--mux kernel --truth twin -I 50ms " TWELVE "-- hop",
    ON_P PERF("-e cpu_core/event=0xc4/u hop"),
    NULL,
};

static void time_on_another_type_is_not_scaled_for(void **state)
{
    double both = number_at(find_row(guest_json(state, 0), "event=instructions"), "mean");
    double one = number_at(find_row(guest_json(state, 0), "event=cpu_core/branches/"), "mean");
    assert_near(one / both, 0.5, 0.02);
    assert_near(strtod(strrchr(guest_ok(state, 3).out, '=') + 1, NULL) / one, 1, 0.02);
    /* Scaled to the whole run, each would be 100% too high. */
    assert_scaled_rows(guest_json(state, 1), "kernel", 12, 0.1);
    assert_scaled_rows(guest_json(state, 1), "emulated", 12, 0.1);
    assert_scaled_rows(guest_json(state, 1), "shuffled", 12, 0.1);
    assert_scaled_rows(guest_json(state, 2), "kernel", 12, 0.1);
}

static const char *const one_type_can_have_a_dead_counter_commands[] = {
    WITH_DEAD("128", RUN "--mux off --stabilize pin=0 -e $(repeat 8 branches)" KNOWN), NULL};

static void one_type_can_have_a_dead_counter(void **state)
{
    json_t *report = guest_json(state, 0);
    assert_contains(text_at(finding_in(report, "dead-counter", NULL), "text"), "cpu_core");
    assert_true(number_at(find_row(report, "copy=7"), "min") >= KNOWN_LOOP_INSTRUCTIONS);
}

static const char *const packed_groups_fit_both_types_commands[] = {
    ON_P PACKED("-e $(repeat 9 branches),cpu_core/r11/,cpu_core/topdown-retiring/" STEADY),
    PACKED_PERF_UNDER(ON_P) " | grep -v 'not counted'",
    ON_E PACKED("-e $(repeat 6 branches),$(repeat 6 r11)" STEADY),
    PACKED_PERF_UNDER(ON_E) " | grep -v 'not counted'",
    NULL,
};

/* perf prints a line for each core type, and the workload stays on one. */
static void packed_groups_fit_both_types(void **state)
{
    assert_scaled_rows(guest_json(state, 0), "kernel-packed", 11, 0.1);
    assert_perf_counted(guest_ok(state, 1), 12);
    assert_scaled_rows(guest_json(state, 2), "kernel-packed", 12, 0.1);
    assert_perf_counted(guest_ok(state, 3), 12);
}

#define ATTACHED(mask)                                                                             \
    "sh -c 'echo $$ >/cg/a/cgroup.procs; exec taskset " mask                                       \
    " store-loop 1000000000' & sleep 0.1; "                                                        \
    "for target in \"-p $!\" '-G a'; do detcount run $target --duration 30ms -r 1 --mux off "      \
    "-e branches:u --format csv --columns running | tail -1; done; kill $!"
static const char *const a_running_target_counts_whole_on_either_type_commands[] = {
    "mkdir /cg; mount -t cgroup2 none /cg; mkdir /cg/a; echo +pids "
    ">/cg/cgroup.subtree_control; " ATTACHED("1"),
    ATTACHED("2"), NULL};

static void a_running_target_counts_whole_on_either_type(void **state)
{
    assert_string_equal(guest_ok(state, 0).out, "1\n1\n");
    assert_string_equal(guest_ok(state, 1).out, "1\n1\n");
}

/* The first count ends while the cgroup is on the P-core, to which it never returns. */
static const char *const a_cpu_that_the_cgroup_has_left_adds_no_time_commands[] = {
    "mkdir /cg/b; sh -c 'echo $$ >/cg/b/cgroup.procs; exec " ON_P "store-loop 1000000000' & "
    "sleep 0.1; " ON_E RUN "-G b --duration 1ms --mux off -e cpu-clock >/dev/null; "
    "taskset -p 2 $! >/dev/null; " ON_E RUN "-G b --duration 100ms --mux emulated,shuffled "
    "--counters 1/2 -e branches; kill $!",
    NULL};

static void a_cpu_that_the_cgroup_has_left_adds_no_time(void **state)
{
    /* With the wall time of that CPU, each would be over 100% too high. */
    assert_scaled_rows(guest_json(state, 0), "emulated", 1, 0.1);
    assert_scaled_rows(guest_json(state, 0), "shuffled", 1, 0.1);
}

#define REGIONS RUN "-r 5 --regions --mux off -e instructions,branches -- marked nest"
static const char *const a_region_is_whole_on_either_type_commands[] = {ON_P REGIONS, ON_E REGIONS,
                                                                        NULL};

/* An interrupt of the idle CPU can only add to a run, so the least is exact. */
static void a_region_is_whole_on_either_type(void **state)
{
    for (size_t i = 0; i < 2; i++) {
        json_t *row = find_row(guest_json(state, i), "region=inner");
        assert_near(number_at(row, "runs"), 5, 0);
        assert_near(number_at(row, "min"), 603, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(either_type_counts),
        guest_test(time_on_another_type_is_not_scaled_for),
        guest_test(one_type_can_have_a_dead_counter),
        guest_test(a_running_target_counts_whole_on_either_type),
        guest_test(a_cpu_that_the_cgroup_has_left_adds_no_time),
        guest_test(a_region_is_whole_on_either_type),
        guest_test(packed_groups_fit_both_types),
    };
    guest_prepare(tests, DC_LENGTH(tests),
                  "--pmu alderlake --perf --shift 3 --with \"$top/tests/guest/hop.c\" "
                  "--with \"$top/tests/fixtures/marked.c\"");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
