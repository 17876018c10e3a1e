#include <math.h>

#include "base/random.h"
#include "support/support.h"

/* Writes intervals of 10 ms, a little late as timers are, with the counts that the shape gives. */
static void write_trace(const char *name, size_t length, double (*shape)(size_t))
{
    dc_strings lines = {0};
    for (size_t i = 0; i < length; i++)
        dc_append(test_pool(), &lines,
                  dc_format(test_pool(), "%.9f,%.0f,,cycles,10000000,100.00,,\n",
                            0.0101 * (double)(i + 1), shape(i)));
    write_file(name, dc_join(test_pool(), &lines, ""));
}

static double rising(size_t i)
{
    return 100 * (double)(i + 1);
}

static double in_step(size_t i)
{
    return i % 16 < 4 ? 1000 : 100;
}

static double noisy(size_t i)
{
    struct dc_random random = dc_random_seed(1, i);
    return 1000 * exp((double)dc_random_below(&random, 300) / 100);
}

static double one_burst(size_t i)
{
    return i == 50 ? 1e6 : 0;
}

static int write_traces(void **unused)
{
    (void)unused;
    write_trace("rising.csv", 4, rising);
    write_trace("in-step.csv", 320, in_step);
    write_trace("noisy.csv", 400, noisy);
    write_trace("burst.csv", 100, one_burst);
    return 0;
}

static json_t *replay(const char *arguments)
{
    return shell_json("detcount replay --format json %s", arguments);
}

static void run_i_has_place_i(void **state)
{
    (void)state;
    /* Place 0 is on in turns 0 and 3, and place 1 in turns 0 and 1, of 1,000 counts in all. */
    json_t *row = find_row(replay("rising.csv --mux emulated --counters 2/4 -r 2"),
                           "source=replay mux=emulated counters=2 places=4");
    assert_string_equal(text_at(row, "error.truth"), "replay");
    assert_near(number_at(row, "max"), 1000, 0);
    assert_near(number_at(row, "min"), 600, 0);
    assert_near(number_at(row, "raw_mean"), 400, 0);
    assert_near(number_at(row, "error.bias"), -0.2, 1e-12);
    assert_near(number_at(row, "slice"), 0.01, 0);
    assert_null(field(row, "low"));
    row = find_row(replay("rising.csv --mux emulated --counters 1/4"), "runs=4");
    assert_near(number_at(row, "error.mean_abs"), 0.4, 1e-12);
}

static void a_turn_is_as_long_as_its_time_enabled(void **state)
{
    (void)state;
    write_file("uneven.csv", "1.000100000,100,,cycles,1000,100.00\n"
                             "1.000100000,0.25,Joules,power/energy-pkg/,1000,100.00\n"
                             "2.000100000,300,,cycles,3000,100.00\n"
                             "2.000100000,1.50,Joules,power/energy-pkg/,3000,100.00\n"
                             "3.000100000,<not counted>,,cycles,0,100.00\n"
                             "3.000100000,<not counted>,Joules,power/energy-pkg/,0,100.00\n");
    json_t *document = replay("uneven.csv --mux emulated --counters 1/3");
    json_t *row = find_row(document, "event=cycles runs=2 uncounted=1");
    assert_near(number_at(row, "error.max_abs"), 0, 0);
    row = find_row(document, "unit=Joules");
    assert_near(number_at(row, "min"), 1, 1e-9);
    assert_near(number_at(row, "max"), 2, 1e-9);
    assert_null(field(row, "raw_mean"));
}

static void a_slice_takes_whole_intervals(void **state)
{
    (void)state;
    json_t *row =
        find_row(replay("rising.csv --mux emulated --counters 1/2 --slice 20ms"), "runs=2");
    assert_near(number_at(row, "min"), 600, 0);
    assert_near(number_at(row, "max"), 1400, 0);
    assert_contains(
        text_at(finding_in(replay("rising.csv --slice 23ms"), "slice-rounded", NULL), "text"),
        "20ms");
    assert_fails(shell("detcount replay rising.csv --slice 4ms"), 2, "intervals of 10ms");
}

static void shuffling_breaks_the_step(void **state)
{
    (void)state;
    json_t *document = replay("in-step.csv --counters 4/16");
    assert_true(number_at(find_row(document, "mux=emulated"), "error.mean_abs") > 0.5);
    assert_near(number_at(find_row(document, "mux=shuffled"), "error.max_abs"), 0, 0);
    assert_finding(document, "in-step", "cycles");
}

static void bars_hold_the_truth_without_being_wide(void **state)
{
    (void)state;
    json_t *row = find_row(replay("noisy.csv --mux shuffled --counters 4/16 -r 1000"), "runs=1000");
    assert_near(number_at(row, "error.bars"), 1000, 0);
    assert_near(number_at(row, "error.covered"), 0.96, 0.03);
    assert_near(number_at(row, "error.half_width") / number_at(row, "error.mean_abs"), 2.75, 0.5);
    assert_near(number_at(row, "error.bias"), 0, 0.01);
}

/* A steady count with one burst, of which a quarter of all orders see anything. */
static double covered_beside(const char *event, const char *other)
{
    dc_strings lines = {0};
    struct dc_random random = dc_random_seed(1, 0);
    for (int i = 0; i < 200; i++) {
        const char *names[] = {event, other};
        for (size_t j = 0; j < DC_LENGTH(names); j++)
            dc_append(test_pool(), &lines,
                      dc_format(test_pool(), "%.2f,%d,,%s,10000000,100.00,,\n", 0.01 * (i + 1),
                                (i == 2 ? 30000 : 1000) + (int)dc_random_below(&random, 50),
                                names[j]));
    }
    write_file("two.csv", dc_join(test_pool(), &lines, ""));
    json_t *document = replay("two.csv --mux shuffled --counters 4/16 -r 400");
    return number_at(find_row(document, dc_format(test_pool(), "event=%s", event)),
                     "error.covered");
}

static void cycles_and_instructions_reveal_a_burst_that_the_turns_missed(void **state)
{
    (void)state;
    assert_near(covered_beside("branches", "cache-misses"), 0.25, 0.1);
    assert_true(covered_beside("branches", "cycles") > 0.9);
    assert_true(covered_beside("cycles", "instructions") > 0.9);
}

static void an_event_is_not_its_own_check_under_another_name(void **state)
{
    (void)state;
    assert_near(covered_beside("cycles", "cpu-cycles"), 0.25, 0.1);
    assert_near(covered_beside("instructions", "inst_retired.any"), 0.25, 0.1);
}

static void bars_are_withheld_with_a_reason(void **state)
{
    (void)state;
    json_t *document = replay("burst.csv --mux shuffled --counters 4/16 -r 20");
    assert_near(number_at(find_row(document, "runs=20"), "error.withheld"), 20, 0);
    assert_finding(document, "interval-withheld", "cycles");
    assert_finding(replay("rising.csv --mux shuffled"), "interval-withheld", "cycles");
}

static void the_seed_fixes_the_order(void **state)
{
    (void)state;
    assert_true(json_equal(replay("noisy.csv"), replay("- <noisy.csv")));
    assert_false(json_equal(replay("noisy.csv"), replay("noisy.csv --seed 2")));
}

static void lists_give_a_table(void **state)
{
    (void)state;
    const char *lists = "noisy.csv --counters 4/8,4/16,4/8 --slice 10ms,40ms -r 16";
    assert_int_equal(json_array_size(field(replay(lists), "rows")), 8);
    assert_contains(shell_ok("detcount replay %s", lists).out,
                    "counters  slots  slice  emulated  shuffled");
    json_t *document = replay("noisy.csv --counters 4/4");
    assert_null(field(find_row(document, "mux=shuffled"), "error"));
    assert_finding(document, "not-multiplexed", NULL);
}

static void only_a_whole_trace_is_taken(void **state)
{
    (void)state;
    write_file("nearly.csv",
               "1.000100000,5,,cycles,9990,99.90\n2.000100000,5,,cycles,9990,99.90\n");
    find_row(replay("nearly.csv"), "mux=emulated status=ok");
    write_file("shared.csv", "1.000100000,5,,cs,1000,100.00\n1.000100000,5,,cycles,500,50.00\n");
    assert_fails(shell("detcount replay shared.csv"), 2, "cycles was counted for 50.0%");
    write_file("total.csv", "5,,cycles,500,100.00\n");
    assert_fails(shell("detcount replay total.csv"), 2, "no intervals");
    assert_fails(shell("detcount replay noisy.csv --mux kernel"), 2, "shuffled");
    assert_fails(shell("detcount replay noisy.csv --counters 0/4"), 2, "--counters");
    assert_fails(shell("detcount replay noisy.csv -o noisy.csv"), 2, "would replace");
}

static void our_own_intervals_are_a_trace(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *measured = shell_json("detcount run -e page-faults:u -r 1 -I 1ms --save own.jsonl "
                                  "--format json -- touch-pages 20000");
    json_t *document = replay("own.jsonl --mux emulated --counters 1/1");
    assert_near(number_at(find_row(document, "event=page-faults privilege=user"), "mean"),
                number_at(find_row(measured, "mux=off"), "mean"), 0);
    assert_finding(document, "data-missing", "page-faults");
}

static void the_findings_of_the_trace_are_carried(void **state)
{
    (void)state;
    write_trace("whole.csv", 40, rising);
    shell_ok("head -c -20 whole.csv >cut.csv");
    assert_no_finding(replay("whole.csv"), "cut-short", NULL);
    assert_finding(replay("cut.csv"), "cut-short", NULL);
    need_event("page-faults:u");
    shell_ok("detcount run -e page-faults:u -r 1 -I 1ms --mux off -i --save failed.jsonl -- sh -c "
             "'touch-pages 20000; exit 1'");
    assert_finding(replay("failed.jsonl --mux emulated"), "workload-failed", "page-faults");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(run_i_has_place_i),
        cmocka_unit_test(a_turn_is_as_long_as_its_time_enabled),
        cmocka_unit_test(a_slice_takes_whole_intervals),
        cmocka_unit_test(shuffling_breaks_the_step),
        cmocka_unit_test(bars_hold_the_truth_without_being_wide),
        cmocka_unit_test(cycles_and_instructions_reveal_a_burst_that_the_turns_missed),
        cmocka_unit_test(an_event_is_not_its_own_check_under_another_name),
        cmocka_unit_test(bars_are_withheld_with_a_reason),
        cmocka_unit_test(the_seed_fixes_the_order),
        cmocka_unit_test(lists_give_a_table),
        cmocka_unit_test(only_a_whole_trace_is_taken),
        cmocka_unit_test(our_own_intervals_are_a_trace),
        cmocka_unit_test(the_findings_of_the_trace_are_carried),
    };
    return cmocka_run_group_tests(tests, write_traces, NULL);
}
