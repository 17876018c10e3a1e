/* --overhead. How near the real slow-down comes is for scripts/bench/multiplexing.py. */
#include "support/support.h"

#define RUN "detcount run -r 3 --format json -e page-faults:u --counters 1/4 "

static json_t *shuffled_row(const char *options)
{
    return find_row(shell_json(RUN "--mux shuffled %s -- steady-load 30", options), "mux=shuffled");
}

static void turns_follow_from_the_cost_of_a_switch(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *options[] = {"", "--overhead 0.5%", "--overhead=2%"};
    const double asked[] = {0.03, 0.005, 0.02};
    for (size_t i = 0; i < DC_LENGTH(asked); i++) {
        json_t *row = shuffled_row(options[i]);
        double cost = number_at(row, "switch_cost");
        assert_true(cost > 0);
        assert_near(number_at(row, "slowdown_asked"), asked[i], 1e-12);
        assert_near(number_at(row, "slice"), cost + cost / asked[i], 1e-6);
        assert_null(field(row, "slowdown"));
    }
}

static void a_slice_fixes_the_turn(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *row = shuffled_row("--slice 700us");
    assert_near(number_at(row, "slice"), 700e-6, 1e-12);
    assert_null(field(row, "first_slice"));
    assert_null(field(row, "slowdown_asked"));
    assert_null(field(row, "switch_cost"));
}

static void the_slow_down_is_against_the_off_runs(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(RUN "--mux off,shuffled --save timed -- steady-load 30");
    shell_ok("sed -Ei 's/\"wall_ns\":[0-9]+/\"wall_ns\":100000000/; "
             "/\"turns\"/s/\"wall_ns\":100/\"wall_ns\":105/' timed");
    json_t *document = shell_json("detcount report --format json timed");
    const char *fields[] = {"slowdown", "slowdown_low", "slowdown_high"};
    for (size_t i = 0; i < DC_LENGTH(fields); i++) {
        assert_near(number_at(find_row(document, "mux=shuffled"), fields[i]), 0.05, 1e-9);
        assert_null(field(find_row(document, "mux=off"), fields[i]));
    }
    assert_contains(shell_ok("detcount report timed").out, "+5.0%");
}

static void runs_of_another_pace_are_not_mixed_in(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(RUN "--mux shuffled --overhead 2%% --save two -- steady-load 30");
    shell_ok(RUN "--mux shuffled --overhead 8%% --save eight -- steady-load 30");
    assert_fails(shell("detcount report two eight"), 2, "slowdown_asked");
    assert_fails(shell(RUN "--mux shuffled --overhead 8%% --save two --resume -- steady-load 30"),
                 2, "overhead");
    assert_contains(shell_ok("detcount compare two eight").out, "slowdown_asked");
    shell_ok("detcount report --readings two >two.csv");
    assert_near(number_at(find_row(shell_json("detcount report --format json two.csv"), "runs=3"),
                          "slowdown_asked"),
                0.02, 1e-12);
}

static void a_file_from_before_pacing_is_resumed_with_its_own_turns(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(RUN "--mux shuffled --save new -- steady-load 30");
    shell_ok(
        "head -n 2 new | sed -E 's/,\"switch_ns\":[0-9]+//; s/,\"slowdown_asked\":[0-9.e-]+//; "
        "s/\"first_slice_ns\":0,//; s/\"slice_ns\":0,//; "
        "s/\"mux\":\"shuffled\",\"counters\":1,/&\"slice_ns\":1000000,\"first_slice_ns\":50000,/' "
        ">old");
    json_t *row = find_row(shell_json(RUN "--mux shuffled --save old --resume -- steady-load 30"),
                           "mux=shuffled runs=3");
    assert_near(number_at(row, "slice"), 1e-3, 1e-12);
    assert_near(number_at(row, "first_slice"), 50e-6, 1e-12);
    assert_lacks(read_file("old"), "switch_ns");
}

static void a_pace_that_cannot_apply_is_refused_or_named(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *values[] = {"2", "0%", "51%", "-2%", "nan%", "%"};
    for (size_t i = 0; i < DC_LENGTH(values); i++)
        assert_fails(shell(RUN "--overhead=%s -- true", values[i]), 2, "from 0.1% to 50%");
    assert_fails(shell(RUN "--overhead 2%% --slice 1ms -- true"), 2, "only one");
    assert_finding(shell_json(RUN "--overhead 2%% -- true"), "option-unused", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turns_follow_from_the_cost_of_a_switch),
        cmocka_unit_test(a_slice_fixes_the_turn),
        cmocka_unit_test(the_slow_down_is_against_the_off_runs),
        cmocka_unit_test(runs_of_another_pace_are_not_mixed_in),
        cmocka_unit_test(a_file_from_before_pacing_is_resumed_with_its_own_turns),
        cmocka_unit_test(a_pace_that_cannot_apply_is_refused_or_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
