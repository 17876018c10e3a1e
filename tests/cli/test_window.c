/* --delay and --control, on page faults, which are exact without a PMU. */
#include "support/support.h"

#define RUN "detcount run -r 2 --privilege user --format json "
#define FAULTS RUN "--mux off -e page-faults "
/* Its code and stack have had their faults by the first enable. */
#define WARM " -- ./controlled 1 ping "

static int build(void **state)
{
    (void)state;
    shell_ok("cc -o controlled %s", source_path("tests/fixtures/controlled.c"));
    return 0;
}

static double faults(json_t *report)
{
    return number_at(find_row(report, "event=page-faults"), "mean");
}

static void only_what_lies_between_enable_and_disable_counts(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *words = "500 enable 100 enable disable 700 disable enable 20 disable 900";
    json_t *report = shell_json(FAULTS "--control -D -1" WARM "%s", words);
    assert_near(faults(report), 120, 0);
    assert_finding(report, "inexact-window", NULL);
    assert_near(faults(shell_json(FAULTS "--control" WARM "fifo %s", words)), 120, 0);
    assert_true(faults(shell_json(FAULTS "--control -D 0" WARM "%s", words)) > 620);
}

static void a_shell_can_speak_it_from_an_experiment_file(void **state)
{
    (void)state;
    need_event("page-faults:u");
    write_file("script", "./controlled 9000; echo enable >&$PERF_CTL_FD\n"
                         "read ack <&$PERF_CTL_FD_ACK; ./controlled 3000\n");
    write_file("x.yaml", "control: true\ndelay: -1\nworkloads: {script: sh script}\n");
    assert_near(faults(shell_json(FAULTS "--stabilize fixed-env -f x.yaml")), 3200, 200);
}

static void a_delay_leaves_out_the_start(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report = shell_json(RUN "-w 0 --mux off -e page-faults,duration_time -D 300 -- "
                                    "./controlled 1 sleep sleep 100");
    assert_near(faults(report), 100, 10);
    assert_no_finding(report, "counters-lost", NULL);
}

static void every_mode_scales_to_the_enabled_time(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report =
        shell_json(RUN "-w 0 -r 1 -e page-faults,minor-faults,task-clock,duration_time --mux "
                       "off,kernel,emulated,shuffled --slice 200us -I 5ms --control" WARM
                       "40000 enable 10000 disable 40000 enable 10000 disable 10000");
    static const char *const modes[] = {"off", "kernel", "emulated", "shuffled"};
    for (size_t i = 0; i < DC_LENGTH(modes); i++) {
        json_t *row =
            find_row(report, dc_format(test_pool(), "event=page-faults mux=%s", modes[i]));
        if (i < 2) {
            assert_near(number_at(row, "mean"), 20000, 0);
        } else {
            /* On a busy machine it may have had no turn. Otherwise its twin counted the 20,000. */
            if (field(row, "mean")) {
                assert_near(number_at(row, "error.bias"), number_at(row, "mean") / 20000 - 1, 1e-6);
                assert_true(number_at(row, "raw_mean") <= 20000);
            }
        }
    }
    assert_no_finding(report, "counters-lost", NULL);
}

static void elapsed_time_leaves_out_the_pauses(void **state)
{
    (void)state;
    const char *run = RUN "-w 0 -r 1 --mux off -e duration_time --control" WARM;
    json_t *report = shell_json("%s sleep enable disable sleep", run);
    assert_true(number_at(find_row(report, "event=duration_time"), "mean") < 400e6);
    report = shell_json("%s enable sleep", run);
    assert_true(number_at(find_row(report, "event=duration_time"), "mean") >= 400e6);
}

static void a_run_that_was_never_enabled_has_no_count(void **state)
{
    (void)state;
    need_event("page-faults:u");
    static const char *const windows[] = {"--control", "-D 100s"};
    for (size_t i = 0; i < DC_LENGTH(windows); i++) {
        json_t *row,
            *report = parse_json(
                shell(RUN "-e page-faults,task-clock,duration_time %s -- true", windows[i]).out);
        size_t index;
        assert_true(json_array_size(field(report, "rows")) > 0);
        json_array_foreach (field(report, "rows"), index, row)
            assert_null(field(row, "mean"));
        assert_finding(report, "never-enabled", NULL);
        assert_no_finding(report, "counter-taken", NULL);
    }
}

static void a_command_that_is_not_carried_out_is_named(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_finding(shell_json(FAULTS "--control" WARM "enable '?disabel' ping"), "control-ignored",
                   NULL);
    assert_finding(shell_json(FAULTS "--control" WARM "enable 'disable cycles'"), "control-ignored",
                   NULL);
}

static void runs_with_another_window_are_kept_apart(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *command = "-- ./controlled 20000";
    shell_ok(FAULTS "--save whole.jsonl %s", command);
    shell_ok(FAULTS "-D 100us --save late.jsonl %s", command);
    assert_fails(shell("detcount report whole.jsonl late.jsonl"), 2, "window");
    assert_fails(shell(FAULTS "-D 2 --save late.jsonl --resume %s", command), 2, "delay");
    assert_finding(shell_json("detcount compare whole.jsonl late.jsonl --format json"),
                   "method-differs", NULL);

    shell_ok(RUN "-e page-faults --mux emulated --counters 1/2 --slice 100us -D 100us "
                 "--save shared.jsonl %s",
             command);
    json_t *both = shell_json("detcount report whole.jsonl shared.jsonl --format json");
    assert_null(field(find_row(both, "mux=emulated"), "error.disturbance"));
}

static void a_skewed_run_is_reported_from_its_file(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok(FAULTS "--control --save skew.jsonl" WARM "enable");
    assert_no_finding(shell_json("detcount report skew.jsonl --format json"), "window-skewed",
                      NULL);
    shell_ok("sed -i '$s/^{/{\"skewed\":1,/' skew.jsonl");
    assert_finding(shell_json("detcount report skew.jsonl --format json"), "window-skewed", NULL);
}

static void what_cannot_be_switched_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-D -1", "--control"},
        {"-D -2", "--delay"},
        {"-D 5 -e dbi::instructions", "dbi::instructions"},
        {"--control -e user_time", "user_time"},
        {"-D 5 --by-function -e page-faults", "--by-function"},
        {"--control fd:3,4", "PERF_CTL_FD"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_fails(shell("detcount run --dry-run %s -- true", cases[i][0]), 2, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_lies_between_enable_and_disable_counts),
        cmocka_unit_test(a_shell_can_speak_it_from_an_experiment_file),
        cmocka_unit_test(a_delay_leaves_out_the_start),
        cmocka_unit_test(every_mode_scales_to_the_enabled_time),
        cmocka_unit_test(elapsed_time_leaves_out_the_pauses),
        cmocka_unit_test(a_run_that_was_never_enabled_has_no_count),
        cmocka_unit_test(a_command_that_is_not_carried_out_is_named),
        cmocka_unit_test(runs_with_another_window_are_kept_apart),
        cmocka_unit_test(a_skewed_run_is_reported_from_its_file),
        cmocka_unit_test(what_cannot_be_switched_is_refused),
    };
    return cmocka_run_group_tests(tests, build, NULL);
}
