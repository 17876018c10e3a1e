#include <string.h>
#include <unistd.h>

#include "support/support.h"

#define EXPLAIN "detcount explain --format json -e page-faults "

static void need_moody(void)
{
    need_event("page-faults:u");
    need_program("cc");
    shell_ok("rm -f tally; top='%s'; test -e moody || cc -O2 -static -nostdlib -ffreestanding "
             "-fno-pie -fno-stack-protector -Wl,-z,noexecstack,-z,noseparate-code "
             "-I\"$top/experiments\" -o moody \"$top/tests/fixtures/moody.c\" "
             "\"$top\"/experiments/workloads/bare/*.[cS]",
             source_path("."));
}

static void need_controls(const char *controls)
{
    struct outcome outcome =
        shell("detcount run -e page-faults:u -r1 --stabilize %s true", controls);
    if (outcome.status == 4) {
        print_message("%s", outcome.err);
        skip();
    }
}

static void need_random_addresses(void)
{
    need_controls("no-aslr");
    if (dc_same(shell_ok("grep stack /proc/self/maps").out,
                shell_ok("grep stack /proc/self/maps").out)) {
        print_message("addresses are not randomised here\n");
        skip();
    }
}

static const char *list_at(json_t *row, const char *name)
{
    dc_strings words = {0};
    size_t index;
    json_t *word;
    assert_true(json_is_array(field(row, name)));
    json_array_foreach (field(row, name), index, word)
        dc_append(test_pool(), &words, json_string_value(word));
    return dc_join(test_pool(), &words, ",");
}

static json_t *assert_conclusion(json_t *report, const char *finding, const char *controls)
{
    json_t *row = json_array_get(field(report, "rows"), 0);
    assert_string_equal(text_at(report, "format"), "detcount-explain");
    assert_string_equal(text_at(row, "finding"), finding);
    assert_string_equal(list_at(row, "controls"), controls);
    assert_true(json_is_boolean(field(row, "explained")));
    assert_int_equal(json_is_true(field(row, "explained")),
                     dc_same(finding, "explained") || dc_same(finding, "deterministic"));
    return row;
}

static void finds_address_randomisation_and_its_command_works(void **state)
{
    (void)state;
    need_moody();
    need_random_addresses();
    json_t *row = assert_conclusion(shell_json(EXPLAIN "--env 'A=b c' -- ./moody 'address $x'"),
                                    "explained", "no-aslr");
    assert_string_equal(text_at(row, "privilege"), "user");
    assert_near(number_at(row, "outlier_bound"), 0.0495, 0.0001);
    assert_true(number_at(json_array_get(field(row, "steps"), 0), "range") > 0);
    assert_contains(text_at(row, "command"), "--env 'A=b c' -- ./moody 'address $x'");
    assert_contains(shell_ok("%s", text_at(row, "command")).out, " deterministic ");

    const char *text = shell_ok("detcount explain -e page-faults -- ./moody address").out;
    assert_contains(text, "\ndetcount run -e page-faults --privilege user --mux off --stabilize "
                          "no-aslr -- ./moody address\n");
}

static void the_command_spells_out_a_renamed_event(void **state)
{
    (void)state;
    need_event("page-faults:u");
    need_controls("no-aslr");
    json_t *report = shell_json("detcount explain --format json --privilege user "
                                "-e software/config=2,name=pf/ -- touch-pages 1");
    assert_contains(shell_ok("%s", text_at(find_row(report, "event=pf"), "command")).out, "pf:u ");
}

static void finds_controls_that_work_only_together(void **state)
{
    (void)state;
    need_moody();
    need_controls("no-aslr,no-thp");
    assert_conclusion(shell_json(EXPLAIN "-- ./moody both"), "explained", "no-aslr,no-thp");
    assert_conclusion(shell_json(EXPLAIN "--stabilize no-aslr,pin -- ./moody both"), "unexplained",
                      "");
}

static void two_threads_need_pin_and_fifo(void **state)
{
    (void)state;
    need_moody();
    need_controls("pin,fifo");
    if (dc_same(shell_ok("nproc").out, "1\n")) {
        print_message("with one CPU there is nothing to pin\n");
        skip();
    }
    assert_conclusion(shell_json(EXPLAIN "-r10 --stabilize pin,fifo -- ./moody threads"),
                      "explained", "pin,fifo");
}

static void finds_the_hash_seed_of_a_stepped_count(void **state)
{
    (void)state;
    need_moody();
    need_event("step::instructions");
    const char *start =
        "unset PYTHONHASHSEED; detcount explain --format json -e step::instructions";
    assert_conclusion(shell_json("%s -r5 --stabilize fixed-env,hash-seeds ./moody hash", start),
                      "explained", "hash-seeds");
    json_t *row = assert_conclusion(shell_json("%s -r10 --stabilize none ./moody hash", start),
                                    "unexplained", "");
    assert_string_equal(text_at(row, "cause"), "work");
    json_t *covariate = json_array_get(field(row, "witnesses"), 0);
    assert_true(number_at(covariate, "range") > 0);
    assert_null(field(covariate, "correlation"));
}

static void work_that_follows_the_clock_is_unexplained(void **state)
{
    (void)state;
    need_moody();
    json_t *report = shell_json(EXPLAIN "-- ./moody clock");
    json_t *row = assert_conclusion(report, "unexplained", "");
    assert_null(field(row, "command"));
    assert_finding(report, "conclusion", "page-faults");
    json_t *steps = field(row, "steps");
    assert_lacks(list_at(json_array_get(steps, json_array_size(steps) - 1), "controls"), "fifo");
}

static void the_system_call_that_follows_the_count_is_named(void **state)
{
    (void)state;
    need_moody();
    need_event("syscalls:sys_enter_getppid");
    json_t *row = assert_conclusion(shell_json(EXPLAIN "--stabilize none -- ./moody clock"),
                                    "unexplained", "");
    assert_string_equal(text_at(row, "cause"), "work");
    assert_string_equal(text_at(row, "witness"), "syscalls:sys_enter_getppid");
    assert_near(number_at(json_array_get(field(row, "witnesses"), 0), "slope"), 1, 1e-9);
}

static void one_odd_run_in_thirty_is_reported(void **state)
{
    (void)state;
    need_moody();
    json_t *report =
        shell_json("detcount run -e page-faults:u --mux off --format json ./moody odd");
    json_t *row = find_row(report, "runs=30 distinct=2 verdict=variable");
    assert_near(number_at(row, "max") - number_at(row, "median"), 1, 0);
    assert_finding(report, "odd-runs", "page-faults");

    report = shell_json(EXPLAIN "--stabilize pin -- ./moody odd");
    row = json_array_get(field(report, "rows"), 0);
    assert_true(json_is_false(field(row, "explained")));
    assert_true(number_at(json_array_get(field(row, "steps"), 0), "odd_runs") >= 1);
}

static void drift_is_not_credited_to_a_control(void **state)
{
    (void)state;
    need_moody();
    json_t *report = shell_json(EXPLAIN "-r10 -- ./moody warms");
    assert_string_equal(text_at(assert_conclusion(report, "unexplained", ""), "cause"), "drift");
    assert_contains(text_at(finding_in(report, "conclusion", "page-faults"), "remedy"),
                    "--warmup 4");
    need_moody();
    assert_conclusion(shell_json(EXPLAIN "--warmup 4 -- ./moody warms"), "deterministic", "");
    report = shell_json(EXPLAIN "-- ./moody grows");
    assert_near(number_at(assert_conclusion(report, "unexplained", ""), "drift"), 1, 1e-9);
}

static void zero_shows_nothing(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json("detcount explain --format json -e context-switches "
                                "--privilege user -- known-short");
    assert_null(field(assert_conclusion(report, "zero", ""), "outlier_bound"));
    assert_contains(text_at(finding_in(report, "always-zero", "context-switches"), "remedy"),
                    "--privilege all");
}

static void privilege_is_user_where_the_event_counts_there(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json(EXPLAIN "-r3 -e context-switches,minor-faults:k --stabilize none "
                                        "-- known-short");
    assert_int_equal(json_array_size(field(report, "rows")), 3);
    find_row(report, "event=page-faults privilege=user finding=deterministic");
    find_row(report, "event=context-switches privilege=all");
    find_row(report, "event=minor-faults privilege=kernel");
}

static void a_control_that_breaks_the_workload_explains_nothing(void **state)
{
    (void)state;
    need_moody();
    /* Without its variable it gives up at once, which would repeat very well. */
    static const char *const flags[] = {"", "--ignore-failure"};
    for (size_t i = 0; i < DC_LENGTH(flags); i++) {
        json_t *report = shell_json("NEEDED=1 " EXPLAIN "-r5 %s --stabilize no-thp,fixed-env -- sh "
                                    "-c 'test $NEEDED && exec ./moody clock'",
                                    flags[i]);
        assert_conclusion(report, "unexplained", "");
        assert_contains(text_at(finding_in(report, "control-failed", "page-faults"), "text"),
                        "fixed-env");
    }
}

static void refusals_have_their_statuses(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_fails(shell(EXPLAIN), 2, "no command");
    assert_fails(shell(EXPLAIN "-r2 true"), 2, "--runs");
    assert_fails(shell(EXPLAIN "--columns nonsense touch ran"), 2, "nonsense");
    assert_fails(shell(EXPLAIN "--stabilize pin=99999 touch ran"), 4, "pin can't be applied");
    assert_fails(shell(EXPLAIN "false"), 1, "exited with status 1");
    assert_fails(shell(EXPLAIN "-w0 --timeout 20ms sleep 9"), 1, "timed out");
    assert_fails(shell(EXPLAIN "-w0 -r3 -i --timeout 20ms sleep 9"), 4, "none of the events");
    need_program("setpriv");
    assert_fails(shell("ulimit -r 0; %s " EXPLAIN "--stabilize all,fifo touch ran",
                       geteuid() ? "" : "setpriv --bounding-set -sys_nice --inh-caps -sys_nice"),
                 4, "fifo can't be applied");
    shell_ok("test ! -e ran");
}

static void every_format_has_the_finding(void **state)
{
    (void)state;
    need_moody();
    static const char *const formats[] = {"text", "csv", "markdown", "latex"};
    for (size_t i = 0; i < DC_LENGTH(formats); i++)
        assert_contains(
            shell_ok(
                "detcount explain -e page-faults -r5 --stabilize pin --format %s ./moody clock",
                formats[i])
                .out,
            "unexplained");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_address_randomisation_and_its_command_works),
        cmocka_unit_test(the_command_spells_out_a_renamed_event),
        cmocka_unit_test(finds_controls_that_work_only_together),
        cmocka_unit_test(two_threads_need_pin_and_fifo),
        cmocka_unit_test(finds_the_hash_seed_of_a_stepped_count),
        cmocka_unit_test(work_that_follows_the_clock_is_unexplained),
        cmocka_unit_test(the_system_call_that_follows_the_count_is_named),
        cmocka_unit_test(one_odd_run_in_thirty_is_reported),
        cmocka_unit_test(drift_is_not_credited_to_a_control),
        cmocka_unit_test(zero_shows_nothing),
        cmocka_unit_test(privilege_is_user_where_the_event_counts_there),
        cmocka_unit_test(a_control_that_breaks_the_workload_explains_nothing),
        cmocka_unit_test(refusals_have_their_statuses),
        cmocka_unit_test(every_format_has_the_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
