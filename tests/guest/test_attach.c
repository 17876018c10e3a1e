/* Cgroups, and attaching with a PMU. */
#include "support/guest.h"

#define RUN "detcount run --format json --privilege user -w 0 "
#define BRIEF RUN "--mux off -r 1 --duration 1ms -e page-faults "
#define WRITES "mem:0x10000000:w"
/* It runs in the cgroup, and its number is in the file `pid`. */
#define START(cgroup, command)                                                                     \
    "sh -c 'echo $$ >/cg/" cgroup "/cgroup.procs; echo $$ >pid; exec " command                     \
    "' >/dev/null 2>&1 & "
#define STOP "; status=$?; kill $(cat pid); exit $status"
#define AS_USER(command) "su user -c \"" command "\""

static void assert_always(json_t *row, double count)
{
    assert_near(number_at(row, "min"), count, 0);
    assert_near(number_at(row, "max"), count, 0);
}

static const char *const a_cgroup_must_exist_with_its_controller_commands[] = {
    BRIEF "-G top",
    "mkdir /cg; mount -t cgroup2 none /cg; mkdir -p /cg/top/below /cg/empty; " BRIEF "-G top",
    "echo +pids >/cg/cgroup.subtree_control; " BRIEF "-G absent", BRIEF "-a -G /", NULL};
static void a_cgroup_must_exist_with_its_controller(void **state)
{
    assert_fails(guest_outcome(state, 0), 4, "cgroup2");
    assert_fails(guest_outcome(state, 1), 4, "cgroup.subtree_control");
    assert_fails(guest_outcome(state, 2), 2, "/cg/absent");
    assert_finding(guest_json(state, 3), "counts-itself", NULL);
}

#define ASK "--mux off -r 3 -e " WRITES ",instructions,task-clock -- relay ask"
static const char *const a_server_counts_whole_by_cgroup_or_number_commands[] = {
    START("top/below", "relay serve 3 20000") "until test -e relay.ready; do sleep 0.1; done; " RUN
                                              "-G top " ASK,
    RUN "-G /cg/top/below " ASK, RUN "-p $(cat pid) " ASK, RUN "-G /empty " ASK STOP, NULL};
static void a_server_counts_whole_by_cgroup_or_number(void **state)
{
    for (size_t i = 0; i < 4; i++) {
        json_t *report = guest_json(state, i);
        assert_always(find_row(report, "event=" WRITES), i < 3 ? 2 * (10 + 20 + 30) : 0);
        assert_true(number_at(find_row(report, "event=instructions"), "runs") == 3);
        assert_true(number_at(find_row(report, "event=task-clock"), "runs") == 3);
        assert_no_finding(report, "counts-itself", NULL);
    }
}

#define ROTATED                                                                                    \
    " --mux kernel,emulated,shuffled -r 1 --duration 300ms -e instructions,instructions,"          \
    "instructions,instructions,instructions,instructions,instructions,instructions"
static const char *const every_rotation_is_judged_by_a_twin_commands[] = {
    START("top", "store-loop 1000000000") "sleep 0.1; " RUN "-G top" ROTATED,
    RUN "-p $(cat pid)" ROTATED STOP, NULL};
static void every_rotation_is_judged_by_a_twin(void **state)
{
    for (size_t i = 0; i < 2; i++) {
        json_t *rows = field(guest_json(state, i), "rows");
        assert_int_equal(json_array_size(rows), 3 * 8);
        for (size_t j = 0; j < json_array_size(rows); j++) {
            json_t *row = json_array_get(rows, j);
            assert_string_equal(text_at(row, "error.truth"), "twin");
            assert_true(number_at(row, "running") < 0.8);
            assert_near(number_at(row, "error.bias"), 0, 0.05);
        }
    }
}

static const char *const a_removed_cgroup_ends_the_experiment_commands[] = {
    RUN "-G new --setup 'mkdir /cg/new' --mux off -r 3 -e page-faults -- "
        "sh -c 'test -e second && rmdir /cg/new; >second'",
    NULL};
static void a_removed_cgroup_ends_the_experiment(void **state)
{
    struct outcome outcome = guest_outcome(state, 0);
    assert_int_equal(outcome.status, 1);
    assert_true(number_at(find_row(parse_json(outcome.out), "mux=off"), "runs") == 1);
}

static const char *const a_reused_number_is_not_followed_commands[] = {
    "echo 'kill $1; while test -e /proc/$1; do sleep 0.01; done; "
    "echo $(($1 - 1)) >/proc/sys/kernel/ns_last_pid; sleep 9 & test $! = $1 && >reused' >reuse; "
    "(sleep 9 & echo $! >pid); sleep 0.1; " RUN
    "-p $(cat pid) --mux off -r 2 -e page-faults -- sh reuse $(cat pid)",
    "test -e reused", NULL};
static void a_reused_number_is_not_followed(void **state)
{
    assert_int_equal(guest_outcome(state, 0).status, 1);
    guest_ok(state, 1);
}

static const char *const a_denial_names_its_cause_commands[] = {
    "sysctl -q -w kernel.perf_event_paranoid=2; " AS_USER(BRIEF "-p 1"),
    "cp /bin/busybox sleep; chmod 111 sleep; " AS_USER("./sleep 2 & sleep 0.1; " BRIEF "-p \\$!"),
    AS_USER(BRIEF "-G top"), AS_USER("sleep 2 & " BRIEF "-p \\$!"), NULL};
static void a_denial_names_its_cause(void **state)
{
    assert_fails(guest_outcome(state, 0), 4, "another user");
    assert_lacks(guest_outcome(state, 0).err, "paranoid");
    assert_fails(guest_outcome(state, 1), 4, "dumpable");
    assert_fails(guest_outcome(state, 2), 4, "perf_event_paranoid=0");
    guest_ok(state, 3);
}

#define TWO_PROGRAMS " --mux off -r 2 -e instructions -- sh -c 'known-short; known-short; true'"
static const char *const a_threads_instructions_are_exact_commands[] = {
    RUN "--mux off -r 1 -e instructions -- known-short", RUN "--per-thread" TWO_PROGRAMS,
    RUN TWO_PROGRAMS, RUN "--per-thread --mux off -r 1 -e instructions -- known-short", NULL};
static void a_threads_instructions_are_exact(void **state)
{
    double alone = number_at(find_row(guest_json(state, 0), "mux=off"), "mean");
    assert_always(find_row(guest_json(state, 3), "thread=known-short"), alone);
    /* Each has also been the shell, between its fork and its exec. */
    json_t *split = guest_json(state, 1);
    double children = number_at(find_row(split, "thread=known-short"), "mean");
    assert_true(children > 2 * alone);
    assert_near(children + number_at(find_row(split, "thread=sh"), "mean"),
                number_at(find_row(guest_json(state, 2), "mux=off"), "mean"), 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(a_cgroup_must_exist_with_its_controller),
        guest_test(a_server_counts_whole_by_cgroup_or_number),
        guest_test(every_rotation_is_judged_by_a_twin),
        guest_test(a_removed_cgroup_ends_the_experiment),
        guest_test(a_reused_number_is_not_followed),
        guest_test(a_denial_names_its_cause),
        guest_test(a_threads_instructions_are_exact),
    };
    guest_prepare(tests, DC_LENGTH(tests), "--shift 3 --with \"$top/tests/fixtures/relay.c\"");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
