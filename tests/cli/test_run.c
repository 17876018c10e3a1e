/* `run` against the real kernel, without multiplexing. */
#include <stdlib.h>

#include "support/support.h"

#define FAULTS "detcount run -e page-faults:u --mux off -r 3 --format json "

static double exact_count(json_t *document, const char *row)
{
    assert_string_equal(text_at(find_row(document, row), "verdict"), "deterministic");
    return number_at(find_row(document, row), "mean");
}

static double faults_of(const char *arguments)
{
    need_event("page-faults:u");
    return exact_count(shell_json(FAULTS "%s", arguments), "event=page-faults");
}

static void more_pages_give_exactly_as_many_more_faults(void **state)
{
    (void)state;
    assert_near(faults_of("-- touch-pages 2100") - faults_of("-- touch-pages 100"), 2000, 0);
}

static void threads_and_children_count(void **state)
{
    (void)state;
    assert_near(faults_of("-- fork-tree 300") - faults_of("-- fork-tree 100"), 8 * 200, 0);
}

static void our_own_work_does_not_count(void **state)
{
    (void)state;
    double plain = faults_of("-- touch-pages 100");
    assert_near(faults_of("--prepare 'touch-pages 500' -I 1ms --timeout 1m -- touch-pages 100"),
                plain, 0);
    need_program("perf");
    const char *counted = shell_ok("perf stat -x, -e page-faults:u touch-pages 100").err;
    assert_near(strtod(counted, NULL), plain, 0);
}

static void eight_breakpoints_count_exactly_the_stores(void **state)
{
    (void)state;
    need_event("mem:0x10000000/8:w:u");
    json_t *document =
        shell_json("detcount run --mux off -r 3 --format json $(for at in 00 08 10 18 20 28 30 38; "
                   "do echo -e,mem:0x100000$at/8:w:u | tr , ' '; done) -- store-loop 50");
    for (int i = 0; i < 8; i++)
        assert_near(
            exact_count(document, dc_format(test_pool(), "event=mem:0x100000%02x/8:w", 8 * i)),
            (i + 1) * 50, 0);
}

static void a_tracepoint_counts_exactly_the_calls(void **state)
{
    (void)state;
    need_event("syscalls:sys_enter_getppid");
    json_t *document = shell_json(
        "detcount run -e syscalls:sys_enter_getppid --mux off -r 3 --format json -- fork-tree 25");
    assert_near(exact_count(document, "privilege=user"), 8 * 25, 0);
    assert_true(json_is_false(field(find_row(document, "privilege=user"), "privilege_applied")));
}

static void a_kernel_event_under_user_is_zero_with_the_reason(void **state)
{
    (void)state;
    need_event("context-switches:u");
    json_t *document = shell_json("detcount run -e context-switches --privilege user --mux off -r "
                                  "3 --format json -- sleep 0.01");
    assert_string_equal(text_at(find_row(document, "event=context-switches"), "verdict"), "zero");
    assert_contains(notes_of(document), "happens only in the kernel");
}

static void sets_copies_and_parameters_are_rows_of_their_own(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *document = shell_json(
        FAULTS
        "-e page-faults:u --set other=minor-faults:u -L n=10,30 --name pages -- touch-pages {n}");
    assert_int_equal(json_array_size(field(document, "rows")), 6);
    assert_near(exact_count(document, "workload=pages copy=1 parameters.n=30") -
                    exact_count(document, "set=other parameters.n=10"),
                20, 0);
}

static void the_default_events_all_count(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *rows = field(shell_json("detcount run -r 2 --mux off --format json -- true"), "rows");
    assert_true(json_array_size(rows) >= 3);
    for (size_t i = 0; i < json_array_size(rows); i++)
        assert_string_equal(text_at(json_array_get(rows, i), "status"), "ok");
}

static void expect_gives_the_overcount(void **state)
{
    (void)state;
    double count = faults_of("-- touch-pages 100");
    json_t *document = shell_json(FAULTS "--expect page-faults:u=100 -- touch-pages 100");
    assert_near(number_at(find_row(document, "mux=off"), "overcount"), count - 100, 0);
}

static void report_prints_what_run_printed(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *const formats[] = {"text", "json"};
    for (size_t i = 0; i < DC_LENGTH(formats); i++) {
        const char *live =
            shell_ok(
                "detcount run -e page-faults,task-clock,instructions -r 3 -I 5 --show-intervals "
                "--mux off,on,shuffled --save r --force --format %s --name \"$(printf "
                "'caf\\351')\" -- steady-load 12",
                formats[i])
                .out;
        assert_string_equal(
            shell_ok("detcount report r --show-intervals --format %s", formats[i]).out, live);
    }
}

static void the_workload_gets_its_input_and_words_and_no_shell(void **state)
{
    (void)state;
    need_event("page-faults:u");
    write_file("input", "fed\n");
    struct outcome shown = shell_ok(FAULTS "-r 2 -w 1 --input input --show-output -- cat");
    assert_string_equal(shown.err, "fed\nfed\nfed\n");
    parse_json(shown.out);
    assert_string_equal(shell_ok(FAULTS "-r 1 -w 0 --show-output -- echo '$HOME' '*' -r").err,
                        "$HOME * -r\n");
    assert_string_equal(shell_ok(FAULTS "-- echo hidden").err, "");
}

static void the_workload_inherits_no_descriptor_or_signal_state(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *look = "sh -c 'ls /proc/self/fd; ulimit -n; grep ^Sig[BI] /proc/self/status'";
    assert_string_equal(
        shell_ok(FAULTS "-r 1 -w 0 --save s --force -o o --show-output -- %s", look).err,
        shell_ok("%s", look).out);
}

static void a_dry_run_runs_and_writes_nothing(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *plan = shell_ok("detcount run --dry-run -e page-faults:u --save dry -- touch ran; "
                                "test ! -e ran -a ! -e dry")
                           .out;
    assert_contains(plan, "60 runs after 1 to warm up");
    assert_contains(plan, "emulated");
}

static void the_seed_decides_the_order(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *order = FAULTS "-w 0 -r 8 -L n=1,2,3 --show-output --seed %d -- echo {n}";
    const char *first = shell_ok(order, 1).err;
    assert_string_equal(shell_ok(order, 1).err, first);
    assert_string_not_equal(shell_ok(order, 2).err, first);
}

static void a_survey_folds_what_never_happens(void **state)
{
    (void)state;
    need_event("syscalls:sys_enter_getppid");
    const char *survey = "ulimit -n 40; detcount run -e 'syscalls:sys_enter_*et*' -r 3 --privilege "
                         "all %s -- fork-tree 5";
    const char *text = shell_ok(survey, "").out;
    assert_contains(text, "always zero");
    assert_lacks(text, "sys_enter_setuid ");
    json_t *document = shell_json(survey, "--format json");
    assert_string_equal(text_at(json_array_get(field(document, "rows"), 0), "event"),
                        "syscalls:sys_enter_getppid");
    assert_string_equal(text_at(find_row(document, "event=syscalls:sys_enter_setuid"), "verdict"),
                        "zero");
}

static void progress_shows_only_on_a_terminal(void **state)
{
    (void)state;
    need_event("page-faults:u");
    need_program("script");
    assert_string_equal(shell_ok(FAULTS "-- sleep 0.2").err, "");
    assert_contains(
        shell_ok("TERM=xterm script -qec '" FAULTS "-r 6 -o o -- sleep 0.2' /dev/null").out,
        " left");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_pages_give_exactly_as_many_more_faults),
        cmocka_unit_test(threads_and_children_count),
        cmocka_unit_test(our_own_work_does_not_count),
        cmocka_unit_test(eight_breakpoints_count_exactly_the_stores),
        cmocka_unit_test(a_tracepoint_counts_exactly_the_calls),
        cmocka_unit_test(a_kernel_event_under_user_is_zero_with_the_reason),
        cmocka_unit_test(sets_copies_and_parameters_are_rows_of_their_own),
        cmocka_unit_test(the_default_events_all_count),
        cmocka_unit_test(expect_gives_the_overcount),
        cmocka_unit_test(report_prints_what_run_printed),
        cmocka_unit_test(the_workload_gets_its_input_and_words_and_no_shell),
        cmocka_unit_test(the_workload_inherits_no_descriptor_or_signal_state),
        cmocka_unit_test(a_dry_run_runs_and_writes_nothing),
        cmocka_unit_test(the_seed_decides_the_order),
        cmocka_unit_test(a_survey_folds_what_never_happens),
        cmocka_unit_test(progress_shows_only_on_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
