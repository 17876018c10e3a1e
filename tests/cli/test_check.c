#include "support/support.h"

/* Three runs each: one count that repeats, one that varies by 10%, and one multiplexed 10% high. */
static int write_readings(void **unused)
{
    (void)unused;
    write_file("runs.csv", "run,event,mux,raw,enabled,running,truth\n"
                           "1,steady,off,500,9,9,\n1,shaky,off,90,9,9,\n"
                           "2,steady,off,500,9,9,\n2,shaky,off,100,9,9,\n"
                           "3,steady,off,500,9,9,\n3,shaky,off,110,9,9,\n"
                           "4,steady,kernel,275,8,4,500\n5,steady,kernel,275,8,4,500\n"
                           "6,steady,kernel,275,8,4,500\n");
    write_file("old.csv", "run,event,raw,enabled,running\n"
                          "1,steady,400,9,9\n2,steady,400,9,9\n3,steady,400,9,9\n"
                          "1,shaky,90,9,9\n2,shaky,100,9,9\n3,shaky,110,9,9\n");
    return 0;
}

static void the_exit_status_is_the_worst_outcome(void **state)
{
    (void)state;
    assert_contains(shell_ok("detcount check runs.csv --deterministic steady --min-runs 3 "
                             "--max-error 10%% --min-running 50%%")
                        .out,
                    "Gates: 3 passed");
    assert_fails(shell("detcount check runs.csv --deterministic steady"), 4, "too few runs");
    struct outcome both = shell("detcount check runs.csv --deterministic steady --max-cv 5%%");
    assert_fails(both, 3, "gate failed: --max-cv 5%: shaky: cv 10.0% over 3 runs");
    assert_contains(both.err, "gate undecided: --deterministic steady");
    assert_contains(both.out, "1 failed, 1 undecided, 1 passed");
}

static void json_has_a_row_for_each_result(void **state)
{
    (void)state;
    struct outcome outcome = shell("detcount check runs.csv --max-bias 5%% --max-cv typo=1%% "
                                   "--format json");
    assert_int_equal(outcome.status, 3);
    json_t *document = parse_json(outcome.out);
    assert_string_equal(text_at(document, "format"), "detcount-check");
    assert_string_equal(text_at(document, "outcome"), "failed");
    json_t *bias = find_row(document, "gate=max-bias event=steady mux=kernel outcome=failed");
    assert_near(number_at(bias, "value"), 0.1, 1e-12);
    assert_near(number_at(bias, "limit"), 0.05, 1e-12);
    json_t *typo = find_row(document, "pattern=typo outcome=undecided");
    assert_null(field(typo, "event"));
    assert_null(field(typo, "value"));
}

static void a_baseline_gets_the_derived_rows_too(void **state)
{
    (void)state;
    assert_fails(shell("detcount check runs.csv --baseline old.csv --max-change steady=20%%"), 3,
                 "change +25.0% exactly (from 400 to 500)");
    assert_fails(shell("detcount check runs.csv --baseline old.csv --max-change rest=1%% "
                       "--derive 'rest = steady - shaky'"),
                 3, "(from 300 to 400)");
}

static void options_that_would_check_nothing_are_refused(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "no gate to check"},
        {"--max-cv 5", "% sign"},
        {"--max-change 1%", "needs --baseline"},
        {"--max-cv 50% --baseline old.csv", "needs --max-change"},
        {"--max-change 1% --baseline nowhere.csv", "nowhere.csv"},
        {"--min-runs 3", "no gate for it"},
        {"--deterministic steady --min-runs 0", "--min-runs"},
        {"--deterministic --max-cv=1%", "not an event"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_fails(shell("detcount check runs.csv %s", cases[i][0]), 2, cases[i][1]);
}

static const char *junit_says(const char *expression)
{
    return shell_ok("python3 -c 'import xml.etree.ElementTree as tree\n"
                    "top = tree.parse(\"gates.xml\").getroot()\nprint(ascii(%s))'",
                    expression)
        .out;
}

static void junit_is_well_formed_for_any_name(void **state)
{
    (void)state;
    need_program("python3");
    write_file("odd.txt", "<a&\"]]>\x01\xff\xef\xbf\xbf\xc3\xa9");
    assert_int_equal(
        shell("detcount check runs.csv --max-cv 5%% --deterministic \"$(cat odd.txt)\" "
              "--junit gates.xml")
            .status,
        3);
    assert_string_equal(junit_says("[case[0].tag for case in top.iter(\"testcase\")]"),
                        "['system-out', 'failure', 'error']\n");
    assert_string_equal(junit_says("[top.get(n) for n in (\"tests\", \"failures\", \"errors\")]"),
                        "['3', '1', '1']\n");
    assert_string_equal(junit_says("top[0][2].get(\"name\")"),
                        "'<a&\"]]>\\\\x01\\\\xff\\\\uffff\\xe9'\n");
}

static void junit_keeps_no_stale_pass_and_replaces_no_input(void **state)
{
    (void)state;
    shell_ok("detcount check runs.csv --max-cv 50%% --junit gates.xml");
    assert_contains(read_file("gates.xml"), "errors=\"0\"");
    assert_fails(shell("detcount check nowhere.csv --max-cv 50%% --junit gates.xml"), 2, "nowhere");
    assert_contains(read_file("gates.xml"), "errors=\"1\"");

    const char *const clashes[] = {"--junit ./runs.csv", "--junit ./old.csv", "-o ./old.csv",
                                   "-o ./runs.csv", "--junit same -o same"};
    const char *runs = read_file("runs.csv"), *old = read_file("old.csv");
    for (size_t i = 0; i < DC_LENGTH(clashes); i++)
        assert_fails(
            shell("detcount check runs.csv --baseline old.csv --max-change 1%% %s", clashes[i]), 2,
            "would replace");
    assert_string_equal(read_file("runs.csv"), runs);
    assert_string_equal(read_file("old.csv"), old);
    assert_fails(shell("detcount check runs.csv --max-cv 50%% --junit /dev/full"), 1, "/dev/full");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_exit_status_is_the_worst_outcome),
        cmocka_unit_test(json_has_a_row_for_each_result),
        cmocka_unit_test(a_baseline_gets_the_derived_rows_too),
        cmocka_unit_test(options_that_would_check_nothing_are_refused),
        cmocka_unit_test(junit_is_well_formed_for_any_name),
        cmocka_unit_test(junit_keeps_no_stale_pass_and_replaces_no_input),
    };
    return cmocka_run_group_tests(tests, write_readings, NULL);
}
