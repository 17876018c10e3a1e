/* --mux packed where detcount rotates, live and replayed, and the advice on modes. */
#include <stdlib.h>

#include "support/models.h"

#define FOUR "-e page-faults,task-clock,cpu-clock,minor-faults --privilege user "

static int write_traces(void **unused)
{
    (void)unused;
    /* Linux's rule on 16 slots is in step with the first; full groups of 4 are with the second. */
    shell_ok("for period in 16 4; do awk -v p=$period 'BEGIN { for (i = 0; i < 64; i++) "
             "for (e = 1; e <= 6; e++) printf \"%%.9f,%%d,,r%%d,10000000,100.00\\n\", "
             "0.01 * (i + 1), i %% p < p / 4 ? 500 : 100, e }' >$period.csv; done");
    return 0;
}

static json_t *replay(const char *arguments)
{
    return shell_json("detcount replay --format json --counters 4/16 %s", arguments);
}

static void full_groups_come_round_sooner(void **state)
{
    (void)state;
    json_t *report = replay("16.csv --mux emulated,packed");
    json_t *row = find_row(report, "event=r1 mux=emulated-packed runs=4 running=0.25");
    assert_near(number_at(row, "error.max_abs"), 0, 0);
    assert_true(number_at(find_row(report, "event=r1 mux=emulated"), "error.mean_abs") > 0.5);
    assert_finding(report, "better-mode", "r1");
    assert_turn_groups(report, "emulated-packed", "1 1 1 1 2 2");
    assert_string_equal(text_at(report, "perf_command"),
                        "perf stat -e '{r1,r2,r3,r4},{r5,r6}' -- COMMAND");
}

static void a_worse_mode_is_not_advised(void **state)
{
    (void)state;
    json_t *report = replay("4.csv --mux emulated,packed");
    assert_near(number_at(find_row(report, "event=r1 mux=emulated-packed"), "error.mean_abs"), 0.75,
                1e-9);
    assert_no_finding(report, "better-mode", NULL);
}

static void a_replay_keeps_operands_together(void **state)
{
    (void)state;
    json_t *report = replay("4.csv --mux packed,shuffled --derive 'q = r1 / r6'");
    assert_near(number_at(find_row(report, "event=q mux=emulated-packed"), "error.max_abs"), 0, 0);
    assert_near(number_at(find_row(report, "event=q mux=shuffled"), "error.max_abs"), 0, 0);
    find_row(report, "event=r6 mux=shuffled turn_group=1");
    /* Loose events stand in different slots, and see different parts of the run. */
    report = replay("16.csv --mux emulated --derive 'q = r1 / r6'");
    assert_true(number_at(find_row(report, "event=q"), "error.max_abs") > 1);
}

static void operands_are_counted_together_and_the_file_says_so(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok("detcount run -r 2 " FOUR "--mux packed,shuffled --slice 1ms --save live.jsonl "
             "--derive 'same = page-faults / minor-faults' -- touch-pages 20000");
    json_t *report = shell_json("detcount report live.jsonl --format json");
    find_row(report, "event=minor-faults mux=shuffled turn_group=1");
    json_t *row = find_row(report, "event=minor-faults mux=emulated-packed turn_group=1");
    assert_true(number_at(row, "running") < 1);
    assert_near(number_at(row, "running"),
                number_at(find_row(report, "event=page-faults mux=emulated-packed"), "running"),
                1e-3);
    assert_string_equal(text_at(report, "perf_command"),
                        "perf stat -e '{page-faults:u,minor-faults:u},{task-clock:u,cpu-clock:u}' "
                        "-- touch-pages 20000");
    report = shell_json("detcount report live.jsonl --format json --mux packed -e cpu-clock");
    assert_turn_groups(report, "emulated-packed", "2");
    assert_non_null(field(report, "perf_command"));
}

static void runs_in_other_groups_pool_without_a_turn_group(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok("run='detcount run -r 1 " FOUR "--mux shuffled'; $run --save a.jsonl -- true && "
             "$run --save b.jsonl --derive 'd = page-faults - minor-faults' -- true");
    json_t *report = shell_json("detcount report a.jsonl b.jsonl --format json");
    assert_null(field(find_row(report, "event=task-clock"), "turn_group"));
}

static void the_printed_command_runs_under_perf(void **state)
{
    (void)state;
    need_program("perf");
    need_event("page-faults:u");
    const char *command =
        text_at(shell_json("detcount run --dry-run --format json --mux packed " FOUR
                           "-- sh -c 'echo \"$0\"' \"it's a \\$word\""),
                "perf_command");
    struct outcome perf = shell_ok("%s", command);
    assert_string_equal(perf.out, "it's a $word\n");
    assert_contains(perf.err, "minor-faults:u");
    assert_lacks(perf.err, "<not");
}

static void the_command_attaches_to_the_same_process(void **state)
{
    (void)state;
    need_event("page-faults:u");
    struct outcome outcome = shell_ok("echo $$ >&2; detcount run --dry-run --format json --mux "
                                      "packed " FOUR "-p $$ --duration 50ms");
    const char *command = text_at(parse_json(outcome.out), "perf_command");
    assert_contains(command, dc_format(test_pool(), " -p %ld ", strtol(outcome.err, NULL, 10)));
    assert_contains(command, " -- sleep 0.05");
}

static void sample_refuses_it(void **state)
{
    (void)state;
    assert_fails(shell("detcount sample --mux packed -- true"), 2, "packed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(full_groups_come_round_sooner),
        cmocka_unit_test(a_worse_mode_is_not_advised),
        cmocka_unit_test(a_replay_keeps_operands_together),
        cmocka_unit_test(operands_are_counted_together_and_the_file_says_so),
        cmocka_unit_test(runs_in_other_groups_pool_without_a_turn_group),
        cmocka_unit_test(the_printed_command_runs_under_perf),
        cmocka_unit_test(the_command_attaches_to_the_same_process),
        cmocka_unit_test(sample_refuses_it),
    };
    return cmocka_run_group_tests(tests, write_traces, NULL);
}
