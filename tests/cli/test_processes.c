/* What can happen to the processes of a run: lost counters, suspension, and being left behind. */
#include <unistd.h>

#include "support/support.h"
#include "workload/exec_watch.h"

#define FAULTS "-e page-faults:u -w 0 --format json "
#define RUN "detcount run --mux off -r 2 " FAULTS
#define UNTIL(condition) "for i in $(seq 3000); do " condition " && break; sleep 0.01; done; "

/* Makes ./unreadable, and gives what makes a command an ordinary user's. */
static const char *set_up_loss(void)
{
    need_event("page-faults:u");
    need_program("setpriv");
    need_program("cc");
    if (*shell_ok("cat /proc/sys/fs/suid_dumpable").out == '1') {
        print_message("with fs.suid_dumpable=1 the kernel drops no counters\n");
        skip();
    }
    shell_ok("test -e churn && exit; install -m 111 \"$(command -v known-tiny)\" unreadable && "
             "cc -pthread -o churn '%s'",
             source_path("tests/fixtures/churn.c"));
    const char *user = geteuid() ? "" : "setpriv --bounding-set -all --inh-caps -all";
    if (shell("%s " RUN "-- true", user).status == 4) {
        print_message("an ordinary user may not count here\n");
        skip();
    }
    return user;
}

static void the_shortest_child_that_loses_its_counters_is_noticed(void **state)
{
    (void)state;
    const char *user = set_up_loss();
    const char *const commands[] = {RUN "--save lost", "detcount explain -r 3 " FAULTS,
                                    "detcount sample -r 2 " FAULTS};
    for (size_t i = 0; i < DC_LENGTH(commands); i++) {
        struct outcome outcome = shell("%s %s -- sh -c './unreadable; true'", user, commands[i]);
        assert_finding(parse_json(outcome.out), "counters-lost", NULL);
    }
    assert_finding(shell_json("detcount report lost --format json"), "counters-lost", NULL);
    assert_int_equal(shell("detcount check lost --max-cv 100%%").status, 4);
    shell_ok("detcount report lost --readings -o lost.csv");
    assert_finding(shell_json("detcount report lost.csv --format json"), "counters-lost",
                   "page-faults");
    assert_int_equal(shell("detcount check lost.csv --max-cv 100%%").status, 4);
    assert_finding(shell_json("%s " RUN "-- ./unreadable", user), "counters-lost", NULL);
}

static void only_the_workloads_loss_counts(void **state)
{
    (void)state;
    const char *user = set_up_loss();
    json_t *report = shell_json("%s " RUN "--prepare ./unreadable -- true", user);
    assert_no_finding(report, "counters-lost", NULL);
}

static void need_every_run_watched(void)
{
    if (sysconf(_SC_NPROCESSORS_ONLN) > DC_MAX_WATCHED_CPUS) {
        print_message("with this many CPUs only the first run is watched\n");
        skip();
    }
}

static void a_loss_in_late_runs_is_noticed(void **state)
{
    (void)state;
    need_every_run_watched();
    const char *user = set_up_loss();
    write_file("count", "1\n");
    write_file("late.sh", "read n <count; echo $((n + 1)) >count; [ $n -le 40 ] || ./unreadable\n");
    json_t *report = shell_json("%s " RUN "-r 43 --save late -- sh late.sh", user);
    assert_finding(report, "counters-lost", NULL);
    assert_string_equal(shell_ok("grep -c lost_at_exec late").out, "3\n");
}

/* The records of these rounds would fill the rings more than once, after a run that was short. */
static void one_loss_is_told_from_thousands_of_ordinary_ends(void **state)
{
    (void)state;
    need_every_run_watched();
    const char *user = set_up_loss();
    shell_ok("%s " RUN
             "--save many -- sh -c 'test -e warm && exec ./churn 800 ./unreadable; >warm'",
             user);
    assert_string_equal(shell_ok("grep -o '\"lost_at_exec\":[0-9]*' many").out,
                        "\"lost_at_exec\":1\n");
}

/* Every other attempt suspends detcount's worker, does its work meanwhile, and resumes it. */
#define SUSPENDS(work)                                                                             \
    "-- sh -c 'echo >>tally; if rm once; then signal=true; else signal=kill; >once; fi; "          \
    "$signal -STOP $PPID; " work "; $signal -CONT $PPID'"

static void a_run_during_which_detcount_was_stopped_is_made_again(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok("rm -f tally once");
    json_t *report = shell_json("detcount run -r 2 --mux emulated --counters 1/2 --prepare "
                                "'echo >>tally' " FAULTS SUSPENDS("touch-pages 2000"));
    assert_near(number_at(find_row(report, "mux=emulated"), "runs"), 2, 0);
    assert_string_equal(shell_ok("wc -l <tally").out, "8\n");
}

static void a_second_attempt_starts_its_samples_afresh(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok("rm -f tally once");
    json_t *report =
        shell_json("detcount sample -r 1 --period 1 " FAULTS SUSPENDS("touch-pages 5000"));
    assert_near(number_at(find_row(report, "period=1"), "samples"), 5000, 1000);
}

static void ctrl_z_for_longer_than_the_time_out_loses_nothing(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *report =
        shell_json("rm -f once; mkfifo begun go; " RUN "--timeout 2s -- sh -c "
                   "'test -e once && exit; touch once; echo $PPID >begun; read x <go' & "
                   "read worker <begun; kill -TSTP $!; " UNTIL(
                       "grep -q ') T' /proc/$!/stat") "sleep 2.1; kill -CONT $!; wait $!");
    assert_near(number_at(find_row(report, "mux=off"), "runs"), 2, 0);
    assert_no_finding(report, "workload-failed", NULL);
}

static void endless_suspensions_are_an_error(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_int_equal(shell(RUN "-- sh -c 'kill -STOP $PPID; kill -CONT $PPID'").status, 4);
}

static void what_prepare_leaves_running_is_reported(void **state)
{
    (void)state;
    need_event("page-faults:u");
    assert_finding(shell_json(RUN "--prepare 'sleep 600 &' -- true"), "prepare-children-killed",
                   NULL);
    assert_no_finding(shell_json(RUN "--prepare true -- true"), "prepare-children-killed", NULL);
    assert_fails(shell(RUN "--prepare 'sleep 600 &' -- false"), 1, "--prepare");
    assert_lacks(shell(RUN "--show-output -- false").err, "--show-output");
}

static void python_ends_when_plot_is_killed(void **state)
{
    (void)state;
    write_file("trace.csv", "event,time,raw,enabled,running\nb,0.1,5,8,8\nb,0.2,12,16,16\n");
    write_file("python", "#!/bin/sh\necho $$ >started\nexec sleep 60\n");
    shell_ok(
        "chmod +x python; mkfifo started; "
        "DETCOUNT_PYTHON=./python detcount plot trace.csv -o x.svg 2>/dev/null & "
        "read pid <started; kill -9 $!; lives() { grep -qs ') [^Z]' /proc/$pid/stat; }; " UNTIL(
            "! lives") "! lives");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shortest_child_that_loses_its_counters_is_noticed),
        cmocka_unit_test(only_the_workloads_loss_counts),
        cmocka_unit_test(a_loss_in_late_runs_is_noticed),
        cmocka_unit_test(one_loss_is_told_from_thousands_of_ordinary_ends),
        cmocka_unit_test(a_run_during_which_detcount_was_stopped_is_made_again),
        cmocka_unit_test(a_second_attempt_starts_its_samples_afresh),
        cmocka_unit_test(ctrl_z_for_longer_than_the_time_out_loses_nothing),
        cmocka_unit_test(endless_suspensions_are_an_error),
        cmocka_unit_test(what_prepare_leaves_running_is_reported),
        cmocka_unit_test(python_ends_when_plot_is_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
