/* Whatever happens, at most the run in flight is lost and no workload lives on. */
#include <stdlib.h>

#include "base/random.h"
#include "support/support.h"

#define RUN "detcount run -e page-faults:u --mux off -w 0 "

/* Its fourth run leaves a tree that has shed its group and session, and hangs. */
#define HANGS                                                                                      \
    "-- sh -c 'echo >>tally; [ $(wc -l <tally) = 4 ] || exit 0; "                                  \
    "(setsid sleep 600 & echo $! >>pids); sleep 600 & echo $! $$ >>pids; touch hung; wait'"
#define UNTIL(condition) "for i in $(seq 3000); do " condition " && break; sleep 0.01; done; "

static void start_afresh(void)
{
    need_event("page-faults:u");
    shell_ok("rm -f tally pids hung r r.*");
}

static void assert_none_lives(void)
{
    shell_ok("lives() { for pid in $(cat pids); do grep -qs ') [^Z]' /proc/$pid/stat && return; "
             "done; }; "
             "test -s pids || exit; " UNTIL("! lives") "! lives");
}

static double runs_in(const char *files)
{
    return number_at(find_row(shell_json("detcount report %s --format json", files), "mux=off"),
                     "runs");
}

static void an_interrupt_reports_the_finished_runs(void **state)
{
    (void)state;
    const int signals[] = {2, 15, 1};
    for (size_t i = 0; i < DC_LENGTH(signals); i++) {
        start_afresh();
        struct outcome outcome = shell("env --default-signal " RUN "--save r --format json " HANGS
                                       " & " UNTIL("test -e hung") "kill -%d $!; wait $!",
                                       signals[i]);
        assert_fails(outcome, 128 + signals[i], "interrupted");
        assert_near(number_at(find_row(parse_json(outcome.out), "mux=off"), "runs"), 3, 0);
        assert_contains(outcome.out, "--resume");
        assert_near(runs_in("r"), 3, 0);
        assert_none_lives();
    }
}

static void a_time_out_ends_the_whole_tree(void **state)
{
    (void)state;
    start_afresh();
    assert_fails(shell(RUN "--timeout 2s " HANGS), 1, "timed out");
    assert_none_lives();
}

static void killing_either_of_our_processes_ends_the_whole_tree(void **state)
{
    (void)state;
    const char *const victims[] = {"$!", "$(cat /proc/$!/task/$!/children)"};
    for (size_t i = 0; i < DC_LENGTH(victims); i++) {
        start_afresh();
        shell(RUN "--save r " HANGS " & " UNTIL("test -e hung") "kill -9 %s; wait", victims[i]);
        assert_none_lives();
        assert_near(runs_in("r"), 3, 0);
    }
}

static void kills_at_any_moment_then_resume_give_every_run_once(void **state)
{
    (void)state;
    const char *command = RUN "-r 400 --save r --resume -L n=1,2 -- touch-pages {n}";
    struct dc_random random = dc_random_seed(9, 0);
    start_afresh();
    for (int kills = 0; kills < 12; kills++)
        shell("%s & sleep 0.0%02zu; kill -9 $!; wait; flock r true", command,
              dc_random_below(&random, 40));
    shell_ok("%s", command);
    assert_string_equal(shell_ok("sed 1d r | cut -d, -f1,2 | sort -u | wc -l; wc -l <r").out,
                        "800\n801\n");
    assert_near(runs_in("r"), 400, 0);
}

static void resume_goes_on_from_a_cut_anywhere(void **state)
{
    (void)state;
    struct dc_random random = dc_random_seed(4, 0);
    start_afresh();
    size_t size =
        strtoul(shell_ok(RUN "-r 20 --save r.whole -o o -- true; wc -c <r.whole").out, NULL, 10);
    for (int cuts = 0; cuts < 12; cuts++) {
        shell_ok("head -c %zu r.whole >r; " RUN "-r 20 --save r --resume -- true",
                 cuts < 2 ? size - (size_t)cuts : dc_random_below(&random, size));
        assert_near(runs_in("r"), 20, 0);
    }
}

static void resume_refuses_another_experiment_and_keeps_its_file(void **state)
{
    (void)state;
    start_afresh();
    shell_ok(RUN "-r 3 --save r --seed 1 -- true; cp r r.copy");
    const char *const changes[] = {"-- true x", "-e cs -- true", "-r 4 -- true", "--seed 2 -- true",
                                   "--env A=b -- true"};
    for (size_t i = 0; i < DC_LENGTH(changes); i++)
        assert_fails(shell(RUN "-r 3 --save r --resume %s", changes[i]), 2, "another experiment");
    shell_ok("cmp r r.copy");
    assert_fails(shell("echo notes >r; " RUN "--save r --resume -- true"), 2, "can't resume");
    assert_string_equal(read_file("r"), "notes\n");
}

static void a_second_writer_is_refused(void **state)
{
    (void)state;
    start_afresh();
    struct outcome outcome = shell(RUN "--save r " HANGS " & " UNTIL("test -e hung") RUN
                                   "--save r --force -- true; "
                                   "status=$?; kill $!; wait; exit $status");
    assert_fails(outcome, 2, "another detcount is writing r");
    assert_near(runs_in("r"), 3, 0);
}

static void a_full_disk_keeps_whole_lines_and_can_be_resumed(void **state)
{
    (void)state;
    start_afresh();
    assert_fails(shell("ulimit -f 8; " RUN "-r 200 --save r -- true"), 1, "--resume");
    assert_in_range(runs_in("r"), 1, 199);
    assert_string_equal(shell_ok("tail -c 2 r").out, "}\n");
    shell_ok(RUN "-r 200 --save r --resume -- true");
    assert_near(runs_in("r"), 200, 0);
    assert_fails(shell(RUN "--save /dev/full -- true"), 1, "No space left");
}

static void a_lost_report_is_an_error_and_the_runs_are_kept(void **state)
{
    (void)state;
    start_afresh();
    assert_fails(shell(RUN "-r 3 --save r -- true >/dev/full"), 1, "No space left");
    assert_near(runs_in("r"), 3, 0);
    const char *closed =
        shell("{ " UNTIL("test -e hung") RUN "-r 3 --save r --force -- true; echo exit $? >&2; } | "
                                             "{ exec <&-; touch hung; }")
            .err;
    assert_contains(closed, "Broken pipe");
    assert_contains(closed, "exit 1");
    assert_near(runs_in("r"), 3, 0);
}

static void closed_standard_descriptors_do_not_corrupt_the_file(void **state)
{
    (void)state;
    start_afresh();
    shell(RUN "-r 3 --save r --show-output -- sh -c 'echo a; echo b >&2; exit 0' <&- >&- 2>&-");
    assert_near(runs_in("r"), 3, 0);
}

static void unruly_workloads_are_survived(void **state)
{
    (void)state;
    start_afresh();
    shell_ok(RUN "-r 2 -- head -c 200000000 /dev/zero");
    shell_ok(RUN "-r 2 -- sh -c 'trap \"\" TERM; kill 0'");
    shell_ok(
        RUN
        "-r 2 --mux shuffled -- sh -c 'for i in $(seq 300); do sleep 600 & echo $! >>pids; done'");
    assert_none_lives();
    assert_fails(shell(RUN "-- sh -c 'kill -STOP $$'"), 1, "stopped by a signal");
}

static void many_runs_leak_no_descriptor_or_process(void **state)
{
    (void)state;
    start_afresh();
    const char *held =
        shell_ok(
            RUN
            "-r 150 --mux shuffled --save r --prepare "
            "'echo $(ls /proc/$PPID/fd | wc -l) $(wc -w </proc/$PPID/task/$PPID/children) >>tally' "
            "-o o -- true; uniq tally | wc -l")
            .out;
    assert_string_equal(held, "1\n");
}

static void shards_pool_and_a_missing_one_is_named(void **state)
{
    (void)state;
    start_afresh();
    shell_ok("for i in 1 2 3; do " RUN "-r 10 --shard $i/3 --save r.$i -- true || exit; done");
    assert_near(runs_in("r.1 r.2 r.3"), 10, 0);
    assert_lacks(shell_ok("detcount report r.1 r.2 r.3").out, "missing");
    assert_contains(notes_of(shell_json("detcount report r.1 r.3 --format json")),
                    "shard 2/3 is missing");
    assert_fails(shell("detcount report r.1 r.1"), 2, "same runs");
}

static void runs_of_different_machines_are_not_pooled(void **state)
{
    (void)state;
    start_afresh();
    shell_ok(RUN "-r 3 --save r.1 -- true; " RUN "-r 3 --save r.2 -- true");
    assert_near(runs_in("r.1 r.2"), 6, 0);
    assert_fails(shell("sed 's/\"cpu\":\"/&other /' r.2 >r; detcount report r.1 r"), 2,
                 "detcount compare");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupt_reports_the_finished_runs),
        cmocka_unit_test(a_time_out_ends_the_whole_tree),
        cmocka_unit_test(killing_either_of_our_processes_ends_the_whole_tree),
        cmocka_unit_test(kills_at_any_moment_then_resume_give_every_run_once),
        cmocka_unit_test(resume_goes_on_from_a_cut_anywhere),
        cmocka_unit_test(resume_refuses_another_experiment_and_keeps_its_file),
        cmocka_unit_test(a_second_writer_is_refused),
        cmocka_unit_test(a_full_disk_keeps_whole_lines_and_can_be_resumed),
        cmocka_unit_test(a_lost_report_is_an_error_and_the_runs_are_kept),
        cmocka_unit_test(closed_standard_descriptors_do_not_corrupt_the_file),
        cmocka_unit_test(unruly_workloads_are_survived),
        cmocka_unit_test(many_runs_leak_no_descriptor_or_process),
        cmocka_unit_test(shards_pool_and_a_missing_one_is_named),
        cmocka_unit_test(runs_of_different_machines_are_not_pooled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
