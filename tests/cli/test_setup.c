/* --setup and --cleanup, and the servers that they start. */
#include "support/support.h"

#define RUN "detcount run -e duration_time --privilege all -w 0 -r 2 "
#define JSON " --format json "
#define LOGS "--setup 'printf S >>log' --cleanup 'printf C >>log' "
/* It leaves its session and its parent, as a daemon does. */
#define START "(setsid sleep 600 & echo $! >server)"
#define ALIVE "kill -0 $(cat server)"
#define SERVER "--setup '" START "' --cleanup '" ALIVE " && printf C >>log' "
#define UNTIL(condition) "for i in $(seq 3000); do " condition " && break; sleep 0.01; done; "

static int start_afresh(void **state)
{
    (void)state;
    shell_ok("rm -f log server begun saved; mkfifo begun");
    return 0;
}

static void assert_server_ends(void)
{
    shell_ok("test -s server || exit; " UNTIL("! " ALIVE) "! " ALIVE);
}

static void they_run_once_around_all_the_runs(void **state)
{
    (void)state;
    shell_ok(RUN LOGS "-w 1 --prepare 'printf p >>log' -- sh -c 'printf w >>log'");
    assert_string_equal(read_file("log"), "SpwpwpwC");
    shell_ok("rm log; " RUN LOGS "--command true --command echo; " RUN LOGS "--dry-run -- true");
    assert_string_equal(read_file("log"), "SC");
}

static void each_setup_keeps_its_own_runs(void **state)
{
    (void)state;
    write_file("builds.yaml",
               "parameters: {n: [1, 2]}\n"
               "workloads:\n"
               "  - command: ./made\n"
               "    setup: printf '#!/bin/sh\\nprintf {n} >>log' >made; chmod +x made\n"
               "    cleanup: rm made; printf C >>log\n");
    shell_ok(RUN "-f builds.yaml");
    assert_string_equal(read_file("log"), "11C22C");
}

static void a_server_lives_until_the_cleanup_and_is_not_counted(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *const commands[] = {"run --mux off --privilege user", "explain", "sample"};
    for (size_t i = 0; i < DC_LENGTH(commands); i++) {
        json_t *report = shell_json("rm -f log; detcount %s -e page-faults -r 3 " SERVER JSON
                                    "-- sh -c '" ALIVE "'",
                                    commands[i]);
        assert_no_finding(report, "children-killed", NULL);
        assert_string_equal(read_file("log"), "C");
        shell_ok("! " ALIVE);
    }
    json_t *busy = shell_json(
        RUN "-e page-faults:u --setup 'while touch-pages 5000; do :; done &'" JSON "-- sleep 0.05");
    assert_true(number_at(find_row(busy, "event=page-faults mux=off"), "max") < 1000);
    assert_finding(shell_json(RUN SERVER JSON "-- sh -c 'sleep 600 &'"), "children-killed", NULL);
}

static void the_cleanup_follows_any_failure(void **state)
{
    (void)state;
    assert_int_equal(shell(RUN SERVER "-- false").status, 1);
    assert_fails(shell(RUN SERVER "--setup '" START "; exit 7' -- touch ran"), 1, "--setup");
    assert_string_equal(read_file("log"), "CC");
    shell_ok("test ! -e ran && ! " ALIVE);
    assert_fails(shell(RUN "--cleanup false -- false"), 1, "--cleanup");
}

static void a_failed_cleanup_loses_no_report(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *const commands[] = {"run --mux off --privilege user", "explain", "sample"};
    for (size_t i = 0; i < DC_LENGTH(commands); i++) {
        struct outcome outcome =
            shell("detcount %s -e page-faults -r 3 --cleanup false" JSON "-- true", commands[i]);
        assert_fails(outcome, 1, "--cleanup");
        find_row(parse_json(outcome.out), "event=page-faults");
    }
}

#define WAITS "-- sh -c 'echo $PPID >begun; exec sleep 600' & read worker <begun; "

static void a_signal_is_followed_by_the_cleanup(void **state)
{
    (void)state;
    assert_int_equal(shell(RUN SERVER WAITS "kill -TERM $!; wait $!").status, 143);
    shell_ok("! " ALIVE);
    assert_int_equal(
        shell(RUN SERVER
              "--setup '" START
              "; echo >begun; sleep 600' -- true & read x <begun; kill -TERM $!; wait $!")
            .status,
        143);
    shell_ok("! " ALIVE);
    assert_string_equal(read_file("log"), "CC");
}

static void a_server_ends_however_detcount_is_killed(void **state)
{
    (void)state;
    const char *const victims[] = {"$!", "$worker", "$! $worker"};
    for (size_t i = 0; i < DC_LENGTH(victims); i++) {
        shell("rm -f server; " RUN SERVER WAITS "kill -KILL %s; wait", victims[i]);
        assert_server_ends();
    }
}

static void another_setup_is_another_measurement(void **state)
{
    (void)state;
    shell_ok(RUN "--setup true --save saved -- true; " RUN "--save plain -- true");
    assert_fails(shell("detcount report saved plain"), 2, "setup");
    assert_finding(shell_json("detcount compare saved plain" JSON), "method-differs", NULL);
}

static void a_resumed_file_gets_no_run_of_another_build(void **state)
{
    (void)state;
    const char *run = RUN "--setup 'cp source built' --save saved --resume -- ./built";
    shell_ok("cp /bin/true source; %s; sed -i '$d' saved; cp saved before; echo >>source", run);
    assert_fails(shell("%s", run), 2, "executable_digest");
    shell_ok("cmp saved before; cp /bin/true source; %s", run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(they_run_once_around_all_the_runs, start_afresh),
        cmocka_unit_test_setup(each_setup_keeps_its_own_runs, start_afresh),
        cmocka_unit_test_setup(a_server_lives_until_the_cleanup_and_is_not_counted, start_afresh),
        cmocka_unit_test_setup(the_cleanup_follows_any_failure, start_afresh),
        cmocka_unit_test_setup(a_failed_cleanup_loses_no_report, start_afresh),
        cmocka_unit_test_setup(a_signal_is_followed_by_the_cleanup, start_afresh),
        cmocka_unit_test_setup(a_server_ends_however_detcount_is_killed, start_afresh),
        cmocka_unit_test_setup(another_setup_is_another_measurement, start_afresh),
        cmocka_unit_test_setup(a_resumed_file_gets_no_run_of_another_build, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
