/* -p, -t and --per-thread. Cgroups are tested in the guest. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/support.h"

#define WRITES "mem:0x10000000:w:u"
#define RUN "detcount run --format json "
#define ONCE RUN "--mux off -r 1 -w 0 "
#define text(...) dc_format(test_pool(), __VA_ARGS__)

/* Of relay.c with 4 lines, in each of its two processes. */
enum { PER_REQUEST = 2 * (10 + 20 + 30 + 40) };

static int target;

static void build_relay(void)
{
    need_event(WRITES);
    shell_ok("test -e relay || cc -pthread -o relay '%s'", source_path("tests/fixtures/relay.c"));
}

/* Outside the test's own shells, like a server. */
static void start(const char *command)
{
    need_event("page-faults:u");
    shell_ok("rm -f pid; (sh -c 'echo $$ >new; mv new pid; exec %s' >/dev/null 2>&1 &); "
             "until test -e pid && ! grep -qx sh /proc/$(cat pid)/comm; do sleep 0.01; done",
             command);
    target = (int)strtol(read_file("pid"), NULL, 10);
}

static void start_relay(int microseconds)
{
    build_relay();
    shell_ok("rm -f relay.ready");
    start(text("./relay serve 4 %d", microseconds));
    shell_ok("until test -e relay.ready; do sleep 0.01; done");
}

static void start_sleeper(void)
{
    start("sleep 100");
    shell_ok("until grep -q '^State:.S' /proc/%d/status; do sleep 0.01; done", target);
}

static int stop_target(void **state)
{
    (void)state;
    if (target)
        kill(target, SIGKILL);
    target = 0;
    return 0;
}

static void assert_always(json_t *report, const char *row, double count)
{
    assert_near(number_at(find_row(report, row), "min"), count, 0);
    assert_near(number_at(find_row(report, row), "max"), count, 0);
}

static void every_thread_counts_once_while_they_come_and_go(void **state)
{
    (void)state;
    start_relay(3000);
    json_t *report = shell_json(RUN "-p %d -e " WRITES ",page-faults:u,task-clock:u --mux off "
                                    "-r 12 -- ./relay ask",
                                target);
    assert_always(report, "event=mem:0x10000000:w", PER_REQUEST);
    assert_no_finding(report, "threads-missed", NULL);
    assert_finding(report, "windows", NULL);
}

static void a_lack_of_descriptors_loses_no_thread_in_silence(void **state)
{
    (void)state;
    size_t refusals = 0;
    start_relay(3000);
    for (int limit = 20; limit < 60; limit++) {
        struct outcome outcome =
            shell("ulimit -n %d; " ONCE "-p %d -e " WRITES " -- ./relay ask", limit, target);
        refusals += outcome.status != 0;
        if (outcome.status)
            assert_fails(outcome, 4, "ulimit");
        else if (!finding_in(parse_json(outcome.out), "threads-missed", NULL))
            assert_always(parse_json(outcome.out), "mux=off", PER_REQUEST);
    }
    assert_in_range(refusals, 1, 39);
}

static void a_child_that_is_also_named_counts_once(void **state)
{
    (void)state;
    start_relay(0);
    assert_always(shell_json(ONCE "-p %d,$(ps -o pid= --ppid %d | xargs),%d -e " WRITES
                                  " -- ./relay ask",
                             target, target, target),
                  "mux=off", PER_REQUEST);
}

static void threads_are_chosen_by_number_and_split_by_name(void **state)
{
    (void)state;
    start_relay(0);
    const char *tids =
        text("$(grep -l 'line[13]' /proc/%d/task/*/comm | cut -d/ -f5 | paste -sd,)", target);
    assert_always(shell_json(ONCE "-t %s -e " WRITES " -- ./relay ask", tids), "mux=off", 10 + 30);
    assert_int_equal(shell(ONCE "-p %s -- true", tids).status, 2);

    json_t *report = shell_json(ONCE "-p %d --per-thread -e " WRITES " -- ./relay ask", target);
    assert_always(report, "thread=line1", 2 * 10);
    assert_always(report, "thread=line4", 2 * 40);
    assert_always(report, "thread=relay", 0);
}

static void a_row_says_that_it_holds_threads_born_in_the_window(void **state)
{
    (void)state;
    start_relay(3000);
    /* A thread does at most one request, so each line has a birth in the window. */
    json_t *report = shell_json(
        ONCE "-p %d --per-thread -e " WRITES " -- sh -c './relay ask; ./relay ask'", target);
    double sum = 0;
    for (size_t i = 1; i < json_array_size(field(report, "rows")); i++) {
        json_t *row = json_array_get(field(report, "rows"), i);
        if (dc_ends_with(text_at(row, "thread"), " + children"))
            sum += number_at(row, "mean");
    }
    assert_near(sum, 2 * PER_REQUEST, 0);
}

static void a_commands_threads_count_under_their_last_names(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        double writes;
    } threads[] = {{"short", 150},    {"after", 11}, {"child", 8},
                   {"known-tiny", 9}, {"left", 7},   {"main", 1}};
    build_relay();
    json_t *report = shell_json(RUN "--per-thread --mux off,shuffled -r 3 -e " WRITES
                                    ",page-faults:u --save names.jsonl -- ./relay names");
    for (size_t i = 0; i < DC_LENGTH(threads); i++)
        assert_always(report, text("event=mem:0x10000000:w mux=off thread=%s", threads[i].name),
                      threads[i].writes);
    assert_always(report, "event=mem:0x10000000:w mux=off", 192);
    assert_true(json_equal(report, shell_json("detcount report names.jsonl --format json")));
}

static void a_traced_command_gets_its_signals_and_keeps_its_status(void **state)
{
    (void)state;
    need_event("page-faults:u");
    const char *run = ONCE "--per-thread -e page-faults:u";
    shell_ok("%s -- sh -c 'trap \"exit 0\" USR1; kill -USR1 $$; exit 1'", run);
    shell_ok("%s -- sh -c 'sleep 9 & kill -STOP $!; until grep -q \"^State:.[Tt]\" "
             "/proc/$!/status; do :; done; kill $!; kill -CONT $!; wait $!; test $? = 143'",
             run);
    assert_int_equal(shell("%s -- false", run).status, 1);
    assert_int_equal(shell("%s --timeout 50ms -- sh -c 'sleep 9 | sleep 9'", run).status, 1);
}

static void an_idle_target_counts_0_and_its_load_generator_nothing(void **state)
{
    (void)state;
    start_sleeper();
    json_t *report = shell_json(RUN "-p %d -e page-faults:u,task-clock:u -r 3 "
                                    "--mux off,kernel,emulated,shuffled -- touch-pages 500",
                                target);
    assert_int_equal(json_array_size(field(report, "rows")), 8);
    for (size_t i = 0; i < 8; i++) {
        json_t *row = json_array_get(field(report, "rows"), i);
        assert_true(number_at(row, "runs") == 3 && number_at(row, "max") == 0);
    }
}

static void a_busy_target_that_got_no_turn_is_uncounted(void **state)
{
    (void)state;
    start_relay(0);
    json_t *report = shell_json(RUN "-p %d -e " WRITES ",page-faults:u --mux emulated -r 1 "
                                    "--counters 1 --slice 1m -- ./relay ask",
                                target);
    assert_near(number_at(find_row(report, "event=mem:0x10000000:w"), "raw_mean"), PER_REQUEST, 0);
    assert_null(field(find_row(report, "event=page-faults"), "mean"));
}

static void a_window_has_its_length_twins_and_intervals(void **state)
{
    (void)state;
    start("store-loop 1000000000");
    json_t *report = shell_json(RUN "-p %d --duration 200ms -I 20 -r 1 --mux shuffled --save "
                                    "window.jsonl -e task-clock:u,cpu-clock:u,duration_time",
                                target);
    json_t *row = find_row(report, "event=task-clock mux=shuffled");
    assert_string_equal(text_at(row, "error.truth"), "twin");
    assert_true(number_at(row, "running") < 1);
    assert_true(number_at(find_row(report, "event=duration_time"), "min") >= 200e6);
    assert_contains(read_file("window.jsonl"), "\"marks\"");
}

static void delay_and_control_switch_the_targets_counters(void **state)
{
    (void)state;
    start_relay(0);
    assert_always(shell_json(ONCE "-p %d -e " WRITES " --control -- sh -c './relay ask; "
                                  "echo enable >&8; read ack <&9; ./relay ask'",
                             target),
                  "mux=off", PER_REQUEST);
    json_t *delayed = shell_json(ONCE "-p %d -e duration_time -D 20 --duration 10ms", target);
    assert_finding(delayed, "inexact-window", NULL);
    /* Not a 0, although no counter has any time. */
    assert_int_equal(shell(ONCE "-p %d -e " WRITES " -D 1m -- ./relay ask", target).status, 4);
}

static void the_runs_before_a_targets_exit_are_kept(void **state)
{
    (void)state;
    start_sleeper();
    write_file("third", text("echo >>runs; test $(wc -l <runs) = 3 || exit 0; kill %d\n"
                             "while grep -q '^State:.[^Z]' /proc/%d/status; do :; done\n",
                             target, target));
    struct outcome outcome = shell(ONCE "-r 5 -p %d -e page-faults:u -- sh third", target);
    assert_int_equal(outcome.status, 1);
    assert_near(number_at(find_row(parse_json(outcome.out), "mux=off"), "runs"), 2, 0);
    assert_int_equal(shell(ONCE "-p %d --duration 1ms", target).status, 2);
    target = 0;
}

static void the_target_outlives_every_way_of_ending(void **state)
{
    (void)state;
    start_sleeper();
    const char *status =
        text("grep -v SigQ /proc/%d/status | grep -E '^(State|Sig|Shd|Trac|Cpus|.*ctxt)'", target);
    const char *before = shell_ok("%s", status).out;
    const char *run = text(ONCE "-p %d -e page-faults:u --per-thread", target);
    assert_int_equal(shell("%s --timeout 20ms -- sleep 9", run).status, 1);
    assert_int_equal(shell("%s -- sh -c 'kill -INT $PPID; sleep 9'", run).status, 128 + SIGINT);
    assert_int_equal(shell("%s -- sh -c 'kill -KILL $PPID; sleep 9'", run).status, 128 + SIGKILL);
    assert_string_equal(shell_ok("%s", status).out, before);
}

static void detcount_does_not_count_itself_below_the_target(void **state)
{
    (void)state;
    build_relay();
    assert_always(shell_json(ONCE "-p $$ -e " WRITES " -- ./relay names; true"), "mux=off", 0);
}

static void files_resume_and_gates_take_windows(void **state)
{
    (void)state;
    start_relay(0);
    write_file("attach.yaml", text("events: " WRITES "\nmux: off\nruns: 3\nworkloads:\n"
                                   "  asked: {pid: %d, command: ./relay ask}\n"
                                   "  idle: {pid: %d, duration: 2ms}\n",
                                   target, target));
    json_t *report = shell_json(RUN "-f attach.yaml --save whole.jsonl");
    assert_always(report, "workload=asked", PER_REQUEST);
    assert_always(report, "workload=idle", 0);
    shell_ok("head -3 whole.jsonl >part.jsonl; "
             "sed 's/\"start-time\": *\"/&1/' part.jsonl >reused.jsonl");
    assert_always(shell_json(RUN "-f attach.yaml --save part.jsonl --resume"), "workload=asked",
                  PER_REQUEST);
    assert_fails(shell(RUN "-f attach.yaml --save reused.jsonl --resume"), 2, "start-time");

    const char *run = text(RUN "-p %d --name server -e " WRITES " --mux off -r 3", target);
    shell_ok("%s --save once.jsonl -- ./relay ask", run);
    shell_ok("%s --save twice.jsonl -- sh -c './relay ask; ./relay ask'", run);
    json_t *change = shell_json("detcount compare once.jsonl twice.jsonl --format json");
    assert_near(number_at(find_row(change, "finding=higher"), "change"), 1, 0);
}

static void what_cannot_be_right_is_refused(void **state)
{
    (void)state;
    static const char *const options[] = {
        "-p $$",
        "-p 0 --duration 1ms",
        "-p server --duration 1ms",
        "-p 2147483647 --duration 1ms",
        "--duration 1ms -- true",
        "-p $$ --duration 1ms -- true",
        "-p $$ --duration 1us",
        "-p $$ -t $$ -- true",
        "-p $$ -a -- true",
        "-p $$ --stabilize no-aslr -- true",
        "-p $$ --by-function -- true",
        "-p $$ --duration 1ms --control",
        "-p $$ -e step::instructions -- true",
        "-p $$ -e user_time -- true",
        "-G x --per-thread -- true",
        "--per-thread -a -- true",
        "--per-thread -e step::instructions -- true",
    };
    for (size_t i = 0; i < DC_LENGTH(options); i++)
        assert_fails(shell("detcount run --dry-run %s", options[i]), 2, "detcount:");
    assert_fails(shell("detcount explain -p $$"), 2, "detcount run");
    assert_fails(shell("detcount sample -G x"), 2, "detcount run");
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, stop_target)
    const struct CMUnitTest tests[] = {
        TEST(every_thread_counts_once_while_they_come_and_go),
        TEST(a_lack_of_descriptors_loses_no_thread_in_silence),
        TEST(a_child_that_is_also_named_counts_once),
        TEST(threads_are_chosen_by_number_and_split_by_name),
        TEST(a_row_says_that_it_holds_threads_born_in_the_window),
        TEST(a_commands_threads_count_under_their_last_names),
        TEST(a_traced_command_gets_its_signals_and_keeps_its_status),
        TEST(an_idle_target_counts_0_and_its_load_generator_nothing),
        TEST(a_busy_target_that_got_no_turn_is_uncounted),
        TEST(a_window_has_its_length_twins_and_intervals),
        TEST(delay_and_control_switch_the_targets_counters),
        TEST(the_runs_before_a_targets_exit_are_kept),
        TEST(the_target_outlives_every_way_of_ending),
        TEST(detcount_does_not_count_itself_below_the_target),
        TEST(files_resume_and_gates_take_windows),
        TEST(what_cannot_be_right_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
