#include <unistd.h>

#include "support/support.h"

static int write_readings(void **state)
{
    (void)state;
    write_file("in.csv", "event,parameters,run,raw,enabled,running\n"
                         "a,n=10,1,18446744073709551615,9,9\n"
                         "=b,n=10,1,7,9,9\n"
                         "a,n=9,2,5,9,9\n"
                         "=b,n=9,2,0,9,0\n");
    return 0;
}

static void csv_has_parameters_as_columns_and_notes_on_stderr(void **state)
{
    (void)state;
    struct outcome all = shell_ok("detcount report in.csv --format csv");
    assert_contains(all.out, "workload,set,parameters,parameters.n,event,");
    assert_contains(all.err, "no turn");
    assert_string_equal(
        shell_ok("detcount report in.csv --format csv --columns event,n,max --sort n,-max").out,
        "event,n,max\na,9,5\n'=b,9,\na,10,18446744073709551615\n'=b,10,7\n");
}

static void the_usual_tables_sort_by_columns_they_do_not_show(void **state)
{
    (void)state;
    write_file("three.csv", "event,raw,enabled,running\nmid,2,9,9\nlow,1,9,9\ntop,3,9,9\n");
    assert_string_equal(shell_ok("detcount report three.csv --sort -median | "
                                 "grep -oE '^(low|mid|top)'")
                            .out,
                        "top\nmid\nlow\n");
}

static void a_parameter_goes_across(void **state)
{
    (void)state;
    assert_string_equal(shell_ok("detcount report in.csv --pivot n --sort n --format csv").out,
                        "event,mux,mean[9],mean[10]\na,off,5,18446744073709551615\n"
                        "'=b,kernel,,\n'=b,off,,7\n");
}

static void a_wrong_name_gets_the_nearest(void **state)
{
    (void)state;
    assert_fails(shell("detcount report in.csv --format latx"), 2, "Did you mean 'latex'?");
    assert_fails(shell("detcount report in.csv --columns maen"), 2, "Did you mean 'mean'?");
    assert_fails(shell("detcount report in.csv --sort -cvv"), 2, "--sort: unknown column 'cvv'");
    assert_fails(shell("detcount report in.csv --pivot cv"), 2, "does not identify a row");
    assert_fails(shell("detcount compare in.csv in.csv --format github-benchmark"), 2,
                 "no github-benchmark form");
}

static void a_failed_command_leaves_files_as_they_were(void **state)
{
    (void)state;
    write_file("old.txt", "precious");
    assert_fails(shell("detcount report missing.csv -o old.txt"), 2, "missing.csv");
    assert_fails(shell("detcount report missing.csv -o new.txt"), 2, "missing.csv");
    const char *limited = "ulimit -f 1; detcount report in.csv --format json -o";
    assert_fails(shell("%s old.txt", limited), 1, "can't write old.txt");
    assert_fails(shell("%s new.txt", limited), 1, "can't write new.txt");
    assert_string_equal(read_file("old.txt"), "precious");
    assert_string_equal(shell_ok("echo old.txt* new.txt*").out, "old.txt new.txt*\n");
}

static void a_replaced_file_keeps_its_mode_and_links(void **state)
{
    (void)state;
    shell_ok("seq 9999 >real && chmod 640 real && ln -s real soft && seq 9999 >one && ln one two");
    shell_ok("for to in soft one; do detcount report in.csv -o $to || exit; done");
    const char *report = shell_ok("detcount report in.csv").out;
    assert_string_equal(read_file("real"), report);
    assert_string_equal(read_file("two"), report);
    assert_string_equal(shell_ok("stat -c %%a real; readlink soft").out, "640\nreal\n");
}

static void pipes_and_standard_output_work(void **state)
{
    (void)state;
    const char *report = shell_ok("detcount report in.csv").out;
    assert_string_equal(shell_ok("detcount report in.csv -o /dev/fd/3 3>&1 >&2 | cat").out, report);
    shell_ok("echo before >log && detcount report in.csv -o /dev/stdout >>log");
    assert_string_equal(read_file("log"), dc_format(test_pool(), "before\n%s", report));
}

static void lost_output_is_a_failure(void **state)
{
    (void)state;
    assert_fails(shell("detcount report in.csv >/dev/full"), 1, "No space left");
    assert_fails(shell("mkfifo gone && exec 3<>gone 4>gone 3<&- && detcount report in.csv >&4"), 1,
                 "Broken pipe");
}

static void mistakes_are_found_before_measuring(void **state)
{
    (void)state;
    const char *run = "detcount run -e page-faults:u -L size=1,2";
    assert_fails(shell("%s -o no/folder -- touch ran{size}", run), 1, "can't write no/folder");
    assert_fails(shell("%s --pivot szie -- touch ran{size}", run), 2, "Did you mean 'size'?");
    assert_int_equal(access(scratch_path("ran1"), F_OK), -1);
}

static void measurements_are_never_written_over(void **state)
{
    (void)state;
    assert_fails(shell("detcount report in.csv -o ./in.csv"), 2, "is an input");
    need_event("page-faults:u");
    assert_fails(shell("detcount run -e page-faults:u -r 3 --save runs -o runs -- true"), 2,
                 "--save");
    shell_ok("detcount run -e page-faults:u -r 3 --save kept -- true");
    assert_fails(shell("detcount report in.csv -o kept"), 2, "holds measured runs");
    assert_near(
        number_at(find_row(shell_json("detcount report kept --format json"), "mux=off"), "runs"), 3,
        0);
}

static void no_output_may_be_another_file_of_the_command(void **state)
{
    (void)state;
    write_file("fed", "precious");
    write_file("top.yaml", "output: fed\ninput: fed\nworkloads:\n  - command: cat\n");
    write_file("own.yaml", "workloads:\n  - command: cat\n    input: fed\n");
    const char *const commands[] = {
        "compare in.csv a=b=fed -o fed",
        "plot a=fed --format html -o ./fed",
        "replay fed -o fed",
        "run --input fed -o fed -- cat",
        "run --input fed --save fed --force -- cat",
        "explain --input fed -o fed -- cat",
        "run -f fed -o fed",
        "run -f top.yaml",
        "run -f own.yaml --max-cv 1% --junit fed",
        "run --max-cv 1% --junit new --save ./new -- true",
    };
    for (size_t i = 0; i < DC_LENGTH(commands); i++)
        assert_fails(shell("detcount %s", commands[i]), 2, "would replace");
    assert_string_equal(read_file("fed"), "precious");
    shell_ok("detcount check in.csv --min-running 0%% -o /dev/null --junit /dev/null");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_has_parameters_as_columns_and_notes_on_stderr),
        cmocka_unit_test(the_usual_tables_sort_by_columns_they_do_not_show),
        cmocka_unit_test(a_parameter_goes_across),
        cmocka_unit_test(a_wrong_name_gets_the_nearest),
        cmocka_unit_test(a_failed_command_leaves_files_as_they_were),
        cmocka_unit_test(a_replaced_file_keeps_its_mode_and_links),
        cmocka_unit_test(pipes_and_standard_output_work),
        cmocka_unit_test(lost_output_is_a_failure),
        cmocka_unit_test(mistakes_are_found_before_measuring),
        cmocka_unit_test(measurements_are_never_written_over),
        cmocka_unit_test(no_output_may_be_another_file_of_the_command),
    };
    return cmocka_run_group_tests(tests, write_readings, NULL);
}
