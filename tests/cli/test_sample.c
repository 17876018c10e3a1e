/* detcount sample, on page faults and breakpoints, which are exact without a PMU. */
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

/* Pinned, since each CPU has its own period. */
#define FAULTS "detcount sample --format json -w 0 --stabilize pin -e page-faults "
#define QUARTER "--mux emulated --counters 1/4 "

static json_t *entry_of(json_t *row, const char *list, const char *symbol)
{
    size_t i;
    json_t *entry;
    json_array_foreach (field(row, list), i, entry) {
        if (dc_same(text_at(entry, "symbol"), symbol))
            return entry;
    }
    fail_msg("no %s in the %s", symbol, list);
    return NULL;
}

static double share_of(json_t *row, const char *symbol)
{
    return number_at(entry_of(row, "profile", symbol), "share");
}

static void a_period_in_step_gets_the_total_right_and_the_profile_wrong(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json(FAULTS "-c 100,101 -- four-functions 5000");
    assert_string_equal(text_at(report, "format"), "detcount-sample");
    json_t *even = find_row(report, "period=100 privilege=user mux=off runs=3");
    json_t *prime = find_row(report, "period=101");
    assert_near(number_at(even, "truth"), 20000, 10);
    assert_near(number_at(even, "naive"), 20000, 0);
    assert_near(number_at(even, "profile_distance"), 0.75, 0.01);
    assert_true(json_is_true(field(even, "distorted")) && json_is_true(field(even, "in_step")));
    assert_near(number_at(even, "suggested_period"), 101, 0);
    assert_finding(report, "in-step", "page-faults");
    assert_true(json_is_false(field(prime, "distorted")));
    json_t *function = entry_of(prime, "profile", "fault_c");
    assert_near(number_at(function, "share"), 0.25, 0.01);
    assert_true(number_at(function, "low") < 0.24 && number_at(function, "high") > 0.26);
    /* The accuracy allows 2, which is in step too. */
    assert_int_equal((int)number_at(prime, "recommended_period") % 2, 1);
}

/* How the turns fall depends on the machine's load, so the guest's test holds the figures. */
static void multiplexing_lowers_the_naive_total(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json(FAULTS QUARTER "-r 1 -c 11 -- steady-load 200");
    json_t *row = find_row(report, "mux=emulated counters=1 places=4 truth_source=twin");
    double naive = number_at(row, "naive"), running = number_at(row, "running");
    assert_int_equal(json_array_size(field(report, "rows")), 1);
    assert_true(running > 0 && running < 0.9);
    assert_near(number_at(row, "truth"), 20000, 10);
    assert_near(number_at(row, "corrected"), naive / running, 1);
    assert_near(naive + number_at(row, "missed.multiplexing"), number_at(row, "truth"), 11);
    assert_true(json_is_false(field(row, "shares_moved")));
}

static void an_event_without_a_turn_is_not_counted(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json(FAULTS "-e minor-faults --mux emulated --counters 1 --slice 1h "
                                       "-r 1 -c 3 -- touch-pages 300");
    json_t *row = find_row(report, "event=minor-faults status=not-counted");
    assert_true(!field(row, "corrected") && !field(row, "distorted"));
    assert_finding(report, "no-turn", NULL);
}

/* The workload stops its reader for a while, so that samples are lost on any machine. */
static void kept_and_lost_add_up_to_the_truth(void **state)
{
    (void)state;
    need_event("page-faults:u");
    /* Stopped, detcount can't empty its ring. SIGTTOU discards the SIGCONT that would tell it. */
    json_t *report =
        shell_json("trap '' TTOU; " FAULTS "-r 1 -c 1 -m 1 -- sh -c 'four-functions 500; "
                   "kill -STOP $PPID; four-functions 500; kill -CONT $PPID; kill -TTOU $PPID; "
                   "four-functions 500'");
    json_t *row = find_row(report, "period=1");
    if (finding_in(report, "data-missing", NULL)) {
        print_message("this kernel does not report every lost sample\n");
        skip();
    }
    assert_true(number_at(row, "lost") > 100);
    assert_near(number_at(row, "samples") + number_at(row, "lost"), number_at(row, "truth"), 0);
    assert_near(number_at(row, "corrected"), number_at(row, "truth"), 0);
    assert_contains(text_at(finding_in(report, "samples-lost", "page-faults"), "remedy"),
                    "--mmap-pages");
}

static void threads_and_children_are_sampled(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *out =
        shell_ok("detcount sample --format json -r 1 -e page-faults -c 1,5000 -- fork-tree 1000")
            .out;
    json_t *report = parse_json(out);
    json_t *all = find_row(report, "period=1 tasks=8"), *none = find_row(report, "period=5000");
    assert_true(number_at(all, "truth") > 8000);
    assert_near(number_at(all, "corrected"), number_at(all, "truth"), 0);
    assert_lacks(out, "[unknown]");
    assert_near(number_at(none, "naive") + number_at(none, "missed.remainder"),
                number_at(none, "truth"), 0);
    assert_finding(report, "unsampled", "page-faults");
    find_row(report, "tasks=8");
}

static void build_program_and_library(void)
{
    need_program("cc");
    need_program("strip");
    write_file("lib.c", "static char pages[600 << 16];\n"
                        "static void unnamed(int i) { pages[i << 16] = 1; }\n"
                        "void in_library(void) { for (int i = 0; i < 600; i++) unnamed(i); }\n");
    write_file("main.c", "void in_library(void);\nchar table[1200 << 16];\n"
                         "static void in_program(void)\n"
                         "{ for (int i = 0; i < 1200; i++) table[i << 16] = 1; }\n"
                         "int main(void) { in_library(); in_program(); }\n");
    shell_ok("cc -shared -fPIC lib.c -o 'lib my.so' && cc -pie -fPIE main.c './lib my.so' -o main");
}

static void libraries_and_stripped_files_are_named(void **state)
{
    (void)state;
    need_event("page-faults:u");
    build_program_and_library();
    const char *command = FAULTS "--stabilize no-thp -r 1 -c 1 --data -- ./main";
    json_t *row = find_row(shell_json("%s", command), "period=1");
    double samples = number_at(row, "samples");
    assert_near(share_of(row, "in_program") * samples, 1200, 2);
    assert_near(share_of(row, "unnamed") * samples, 600, 2);
    assert_string_equal(text_at(entry_of(row, "profile", "unnamed"), "object"), "lib my.so");
    assert_near(number_at(entry_of(row, "data", "table"), "share") * samples, 1200, 2);
    assert_near(number_at(entry_of(row, "data", "pages"), "share") * samples, 600, 2);

    const char *listed = shell_ok("nm 'lib my.so' | grep unnamed && strip 'lib my.so'").out;
    const char *offset = dc_format(test_pool(), "lib my.so+0x%lx", strtoul(listed, NULL, 16));
    row = find_row(shell_json("%s", command), "period=1");
    assert_near(share_of(row, offset) * number_at(row, "samples"), 600, 2);
}

static void a_breakpoint_gives_its_address_and_no_latency(void **state)
{
    (void)state;
    need_event("mem:0x10000008/8:w:u");
    json_t *report = shell_json("detcount sample --format json -r 1 --stabilize pin --data -c 5 "
                                "-e mem:0x10000008/8:w -- store-loop 500");
    json_t *row = find_row(report, "truth=1000 samples=200");
    assert_string_equal(text_at(json_array_get(field(row, "data"), 0), "address"), "0x10000000");
    assert_true(!field(row, "latency") && !field(row, "levels"));
    assert_finding(report, "data-missing", NULL);
}

static void a_frequency_gives_its_mean_period(void **state)
{
    (void)state;
    need_event("cpu-clock:u");
    json_t *report = shell_json(
        "detcount sample --format json -r 1 -w 0 -e cpu-clock -F 500 --data -- steady-load 60");
    json_t *row = find_row(report, "frequency=500 period=2000000");
    assert_near(number_at(row, "naive"), 2e6 * number_at(row, "samples"), 0);
    assert_finding(report, "data-missing", "cpu-clock");
}

static long peak_kilobytes(int rounds)
{
    shell_ok(FAULTS "-r 1 -c 1 -- sh -c 'four-functions %d; grep VmHWM /proc/$PPID/status >peak'",
             rounds);
    return strtol(read_file("peak") + strlen("VmHWM:"), NULL, 10);
}

/* Over a million samples in all. The smaller run is large enough to touch all of the ring. */
static void memory_goes_by_function_and_not_by_sample(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_true(peak_kilobytes(62500) < peak_kilobytes(15000) + 2000);
}

static void an_ordinary_users_locked_memory_is_enough(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json("ulimit -l 64; " FAULTS "-r 1 -c 7 -- touch-pages 700");
    assert_near(number_at(find_row(report, "period=7"), "samples"), 100, 1);
}

static void every_format_has_the_profile(void **state)
{
    (void)state;
    need_event("page-faults:u");
    static const char *const formats[] = {"text", "csv", "markdown", "latex"};
    for (size_t i = 0; i < DC_LENGTH(formats); i++)
        assert_contains(shell_ok(FAULTS "-r 1 -c 7 --format %s -- touch-pages 70", formats[i]).out,
                        i ? "workload" : "by function (reference: period 1, every event)");
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    assert_fails(shell("detcount sample -c 0 -- true"), 2, "--period: can't use '0'");
    assert_fails(shell("detcount sample -c 1,000 -- true"), 2, "commas only between");
    assert_fails(shell("detcount sample -F fast -- true"), 2, "--frequency");
    assert_fails(shell("detcount sample -m 3 -- true"), 2, "Give 2 or 4");
    assert_fails(shell("detcount sample --accuracy 5 -- true"), 2, "as 2% or as 0.02");
    assert_fails(shell("detcount sample -c 5"), 2, "no command");
    assert_fails(shell("detcount sample --columns nope -- true"), 2, "nope");
    assert_fails(shell("detcount sample -e step::instructions -- true"), 4, "only counted");
    need_event("page-faults:u");
    assert_fails(shell(FAULTS "-F 999999999 -- true"), 4, "perf_event_max_sample_rate");
    assert_fails(shell(FAULTS "-- false"), 1, "exited with status 1");
    assert_fails(shell(FAULTS "-i -r 1 --timeout 20ms -- sleep 60"), 1, "every run was killed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_period_in_step_gets_the_total_right_and_the_profile_wrong),
        cmocka_unit_test(multiplexing_lowers_the_naive_total),
        cmocka_unit_test(an_event_without_a_turn_is_not_counted),
        cmocka_unit_test(kept_and_lost_add_up_to_the_truth),
        cmocka_unit_test(threads_and_children_are_sampled),
        cmocka_unit_test(libraries_and_stripped_files_are_named),
        cmocka_unit_test(a_breakpoint_gives_its_address_and_no_latency),
        cmocka_unit_test(a_frequency_gives_its_mean_period),
        cmocka_unit_test(memory_goes_by_function_and_not_by_sample),
        cmocka_unit_test(an_ordinary_users_locked_memory_is_enough),
        cmocka_unit_test(every_format_has_the_profile),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
