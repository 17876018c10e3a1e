/* Several commands in the same rounds, `compare --by`, and the three times. */
#include "support/support.h"

#define RUN "detcount run --mux off --privilege user -w 0 -r 6 "
#define FAULTS RUN "-e page-faults "
#define JSON " --format json"
#define OLD_NEW "--name old --command 'touch-pages 1000' --name new --command 'touch-pages 2000'"

/* Puts the comparison in place of the report's rows. */
static json_t *change_in(json_t *report, const char *values)
{
    json_object_set(report, "rows", field(report, "comparison"));
    return find_row(report, values);
}

static void each_command_is_compared_with_the_first(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report =
        shell_json(FAULTS OLD_NEW " --command 'touch-pages \"500\"' --save three" JSON);
    assert_near(number_at(find_row(report, "workload=new"), "runs"), 6, 0);
    json_t *new = change_in(report, "file=new finding=higher pairs=6");
    assert_near(number_at(new, "difference"), 1000, 10);
    assert_near(number_at(change_in(report, "finding=lower"), "difference"), -500, 10);
    assert_no_finding(report, "workload-renamed", NULL);

    json_t *again = shell_json("detcount compare three --by workload" JSON);
    assert_true(json_equal(field(again, "rows"), field(report, "comparison")));
    const char *text = shell_ok(FAULTS OLD_NEW).out;
    assert_contains(dc_split(test_pool(), text, '\n').at[0], "page-faults:u +");
    assert_contains(text, "higher: ");
    /* The first line claims no change in counts that are invalid. */
    text = shell_ok(FAULTS "--command true --command 'sh -c \"touch-pages 1000; sleep 9 &\"'").out;
    assert_lacks(dc_split(test_pool(), text, '\n').at[0], "page-faults:u +");
    assert_null(field(shell_json(FAULTS "--command true" JSON), "comparison"));
}

/* Each round has its own level, far wider than the difference, and the runs come in any order. */
static void rounds_are_the_pairs(void **state)
{
    (void)state;
    need_event("page-faults:u");
    write_file("levels", "echo >>turns; n=$((($(wc -l <turns) - 1) / 2))\n"
                         "exec touch-pages $((1000 + 300 * n + $1))\n");
    json_t *report = shell_json(FAULTS "--command 'sh levels 0' --command 'sh levels 100'" JSON);
    json_t *change = change_in(report, "finding=higher");
    assert_near(number_at(change, "difference_low"), 100, 40);
    assert_near(number_at(change, "difference_high"), 100, 40);
}

static void only_runs_of_the_same_rounds_escape_drift(void **state)
{
    (void)state;
    json_t *together =
        shell_json(RUN "-e duration_time --command true --command true --save aa" JSON);
    assert_no_finding(together, "drift", NULL);
    assert_string_equal(text_at(change_in(together, "pairs=6"), "file"), "true #2");
    assert_finding(shell_json("detcount compare aa aa" JSON), "drift", "duration_time");

    shell_ok(RUN "-e duration_time --save a -- true; " RUN "-e duration_time --save b -- echo");
    shell_ok(RUN "-e duration_time -L n=1,2 --setup ': {n}' --save setups -- true");
    const char *const apart[] = {"a b --by workload", "setups --by n"};
    for (size_t i = 0; i < DC_LENGTH(apart); i++) {
        json_t *report = shell_json("detcount compare %s" JSON, apart[i]);
        assert_finding(report, "drift", "duration_time");
        assert_null(field(json_array_get(field(report, "rows"), 1), "pairs"));
    }
}

static void a_parameters_values_are_compared_at_each_point_of_the_others(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(FAULTS "-L n=1,3 -L m=00,000 --save sweep -- touch-pages {n}{m}");
    json_t *rows = field(shell_json("detcount compare sweep --by n" JSON), "rows");
    assert_int_equal(json_array_size(rows), 4);
    dc_strings seen = {0};
    for (size_t i = 1; i < 4; i += 2) {
        json_t *row = json_array_get(rows, i);
        const char *m = text_at(row, "parameters.m");
        assert_string_equal(text_at(row, "file"), "n=3");
        assert_near(number_at(row, "difference"), dc_same(m, "00") ? 200 : 2000, 10);
        dc_add_once(test_pool(), &seen, "%s", m);
    }
    assert_int_equal(seen.len, 2);
    assert_fails(shell("detcount compare sweep --by x"), 2, "workload, n, m");
    assert_fails(shell("detcount compare sweep --by workload"), 2, "--by");
}

static void change_gates_need_no_baseline_with_several_commands(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_fails(shell(FAULTS OLD_NEW " --max-increase 5%% --save two"), 3, "(new)");
    shell_ok("detcount check two --max-decrease 5%% --max-increase 200%%");
    assert_int_equal(shell("detcount check two --max-change 5%%").status, 3);
    shell_ok("detcount check two --baseline two --max-change 5%%");
    assert_fails(shell(FAULTS "--max-increase 5%% -- touch ran"), 2, "--baseline");
    shell_ok("test ! -e ran");
}

static void mistakes_with_commands_are_refused(void **state)
{
    (void)state;
    assert_fails(shell(RUN "'echo a' 'echo b'"), 1, "--command");
    assert_fails(shell(RUN "--command echo a"), 2, "--command");
    assert_fails(shell(RUN "--command ''"), 2, "--command");
    assert_fails(shell(RUN "--command 'echo | cat'"), 2, "sh -c");
    assert_fails(shell(RUN "--command true --name a --command echo --name b"), 2, "--name b");
    assert_fails(shell(RUN "--prepare a --command true --prepare b --command echo"), 2,
                 "--prepare");
    assert_fails(shell(RUN "--name a --command true --name a --command echo"), 2, "'a'");
}

static void times_share_the_runs_of_other_events_and_are_never_multiplexed(void **state)
{
    (void)state;
    need_event("task-clock:u");
    write_file("work", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done; sleep 0.1\n");
    json_t *report =
        shell_json("detcount run -r 1 -w 0 --privilege user --mux emulated -I 20ms --save times "
                   "-e duration_time,task-clock,user_time,system_time --derive 'idle = "
                   "duration_time - task-clock' "
                   "--format json -- sh work");
    assert_int_equal(json_array_size(field(report, "rows")), 7);
    assert_true(number_at(find_row(report, "event=idle mux=emulated"), "mean") > 5e7);
    assert_true(number_at(find_row(report, "event=idle mux=off unit=ns"), "mean") > 5e7);
    double user =
        number_at(find_row(report, "event=user_time mux=off unit=ns source=time"), "mean");
    double system = number_at(find_row(report, "event=system_time mux=off"), "mean");
    json_t *line = shell_json("grep '\"pass\":0,' times");
    assert_near(number_at(find_row(report, "event=duration_time"), "mean"),
                number_at(line, "wall_ns"), 0);
    assert_near(user, number_at(line, "user_ns"), 0);
    assert_true(user > system);
    assert_true(
        json_equal(field(shell_json("detcount report times" JSON), "rows"), field(report, "rows")));
    assert_fails(shell(RUN "-e '{task-clock,user_time}' -- true"), 2, "user_time");
}

static void times_are_listed_and_compare_with_perfs(void **state)
{
    (void)state;
    assert_true(json_is_true(
        field(find_row(shell_json("detcount list user_time" JSON), "event=user_time"), "opens")));
    write_file("perf.csv", "1000,ns,duration_time,1000,100.00,,\n");
    shell_ok("detcount run -r 3 -e duration_time --privilege all --save ours -- true");
    json_t *row = find_row(shell_json("detcount compare perf.csv ours" JSON), "file=ours");
    assert_near(number_at(row, "difference"), number_at(row, "mean") - 1000, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_command_is_compared_with_the_first),
        cmocka_unit_test(rounds_are_the_pairs),
        cmocka_unit_test(only_runs_of_the_same_rounds_escape_drift),
        cmocka_unit_test(a_parameters_values_are_compared_at_each_point_of_the_others),
        cmocka_unit_test(change_gates_need_no_baseline_with_several_commands),
        cmocka_unit_test(mistakes_with_commands_are_refused),
        cmocka_unit_test(times_share_the_runs_of_other_events_and_are_never_multiplexed),
        cmocka_unit_test(times_are_listed_and_compare_with_perfs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
