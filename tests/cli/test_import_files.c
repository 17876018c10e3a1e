/* Several files at once: the same one twice, and one event under two names. */
#include "support/support.h"

static void a_file_given_twice_is_refused(void **state)
{
    (void)state;
    write_file("a.csv", "50,,page-faults,869531,100.00,,\n");
    write_file("b.csv", "50,,page-faults,830573,100.00,,\n");
    shell_ok("cp a.csv copy.csv && ln -s a.csv link.csv");
    assert_fails(shell("detcount report a.csv b.csv a.csv"), 2, "a.csv");
    assert_fails(shell("detcount report a.csv link.csv"), 2, "link.csv");
    assert_fails(shell("cat copy.csv | detcount report a.csv -"), 2, "a.csv");
    find_row(shell_json("detcount report --format json a.csv b.csv"), "runs=2");
    shell_ok("detcount compare a.csv a.csv");
}

static void equal_counts_without_times_may_be_other_runs(void **state)
{
    (void)state;
    write_file("1.txt", "                50      page-faults\n");
    shell_ok("cp 1.txt 2.txt");
    json_t *document = shell_json("detcount report --format json 1.txt 2.txt");
    find_row(document, "runs=2");
    assert_finding(document, "input-doubtful", "page-faults");
    assert_fails(shell("detcount report 1.txt ./1.txt"), 2, "1.txt");
}

static void either_name_finds_an_imported_event(void **state)
{
    (void)state;
    write_file("x.csv", "200,,cpu-cycles,900,100.00\n50,,branch-instructions,900,100.00\n");
    json_t *document = shell_json("detcount report --format json x.csv --expect cycles=190 "
                                  "--derive 'per = cycles / branches'");
    assert_near(number_at(find_row(document, "event=cpu-cycles"), "overcount"), 10, 0);
    assert_near(number_at(find_row(document, "event=per"), "mean"), 4, 0);
}

static void measured_aliases_pool_and_compare_as_typed(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok("detcount run -e faults:u --mux off -r 3 --save short.jsonl -- true");
    shell_ok("detcount run -e page-faults:u --mux off -r 2 --save long.jsonl -- true");
    find_row(shell_json("detcount report --format json short.jsonl long.jsonl"),
             "event=faults runs=5");
    write_file("perf.csv", "50,,page-faults:u,869531,100.00,,\n");
    json_t *document = shell_json("detcount compare --format json short.jsonl perf.csv");
    assert_no_finding(document, "not-paired", NULL);
    find_row(document, "event=faults source=import mean=50");
    shell_ok("detcount check short.jsonl --min-runs 3 --max-cv page-faults=1000%%");
    document = shell_json("detcount run -e faults:u,page-faults:u --mux off -r 2 --format json "
                          "--derive 'd = page-faults - faults' -- true");
    find_row(document, "event=faults runs=2");
    find_row(document, "event=page-faults runs=2");
    assert_near(number_at(find_row(document, "event=d"), "max"), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_given_twice_is_refused),
        cmocka_unit_test(equal_counts_without_times_may_be_other_runs),
        cmocka_unit_test(either_name_finds_an_imported_event),
        cmocka_unit_test(measured_aliases_pool_and_compare_as_typed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
