/* What holds exactly however the turns fall. The size of the error is for the guest's tests. */
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/machine.h"
#include "support/support.h"

#define RUN "detcount run -r 3 --format json "
#define FOUR "-e page-faults:u,page-faults:u,page-faults:u,page-faults:u "

static double sum_of(json_t *document, const char *mux, const char *path)
{
    double sum = 0;
    for (int copy = 0; copy < 4; copy++)
        sum += number_at(find_row(document, dc_format(test_pool(), "mux=%s copy=%d", mux, copy)),
                         path);
    return sum;
}

static void counters_really_take_turns_through_forks_and_execs(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *document =
        shell_json(RUN FOUR "--counters 1 --slice 1ms --mux off,emulated,shuffled -- "
                            "sh -c 'for i in 1 2 3 4 5 6; do fork-tree 2000; done'");
    double whole = number_at(find_row(document, "mux=off"), "mean");
    for (size_t i = 0; i < 2; i++) {
        const char *mux = i ? "shuffled" : "emulated";
        json_t *row = find_row(document, dc_format(test_pool(), "mux=%s copy=0", mux));
        assert_string_equal(text_at(row, "error.truth"), "twin");
        assert_true(number_at(row, "raw_mean") < whole);
        /* One at a time: left on they would see it all four times, and left off not at all. */
        assert_near(sum_of(document, mux, "raw_mean") / whole, 1, 0.5);
    }
}

static void a_run_shorter_than_a_turn_leaves_events_uncounted(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *document = shell_json(RUN FOUR "--counters 1 --slice 1m --mux emulated -- true");
    json_t *first = find_row(document, "copy=0"), *last = find_row(document, "copy=3");
    assert_near(number_at(first, "running"), 1, 0);
    assert_null(field(first, "error"));
    assert_string_equal(text_at(last, "status"), "not-counted");
    assert_near(number_at(last, "uncounted"), 3, 0);
    assert_null(field(last, "mean"));
    assert_contains(notes_of(document), "too short for every event to get a turn");
}

static void what_is_not_multiplexed_has_no_error(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *document = shell_json(RUN FOUR "--counters 4 --mux kernel,emulated -- steady-load 10");
    assert_null(field(find_row(document, "mux=kernel"), "error"));
    assert_null(field(find_row(document, "mux=emulated"), "error"));
    assert_contains(notes_of(document), "nothing is multiplexed");
}

/*
 * Holds the process that rotates for half of the time. With SIGSTOP, it would see the SIGCONT and
 * make the run again.
 */
static json_t *stalled(const char *command)
{
    write_file("worker", "");
    pid_t child = fork();
    if (!child)
        _exit(shell("detcount %s -r 1 --format json --counters 1/4 --mux shuffled -- "
                    "sh -c 'echo $PPID >worker; steady-load 300' >stalled.json",
                    command)
                  .status);
    int status, stalls = 0;
    while (!waitpid(child, &status, WNOHANG)) {
        usleep(20000);
        pid_t worker = (pid_t)strtol(read_file("worker"), NULL, 10);
        if (!worker || ptrace(PTRACE_SEIZE, worker, 0, 0))
            continue;
        ptrace(PTRACE_INTERRUPT, worker, 0, 0);
        waitpid(worker, &status, 0);
        usleep(20000);
        /* A signal that it stopped for is passed on. */
        long signal = WIFSTOPPED(status) && !(status >> 16) ? WSTOPSIG(status) : 0;
        stalls += !ptrace(PTRACE_DETACH, worker, 0, signal);
    }
    assert_int_equal(status, 0);
    if (!stalls) {
        print_message("ptrace is not permitted\n");
        skip();
    }
    return parse_json(read_file("stalled.json"));
}

static void a_stall_is_found_and_kept_in_the_file(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *live = stalled("run " FOUR "--save stall.jsonl");
    json_t *saved = shell_json("detcount report --format json stall.jsonl");
    assert_finding(live, "late-switches", "page-faults");
    assert_finding(saved, "late-switches", "page-faults");
    assert_true(json_equal(field(saved, "rows"), field(live, "rows")));
    assert_finding(stalled("sample -e page-faults -c 101"), "late-switches", NULL);
}

static void separate_truth_adds_the_runs_that_it_needs(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *document =
        shell_json(RUN "-e page-faults:u --mux on --truth separate -- steady-load 60");
    json_t *row = find_row(document, "mux=emulated counters=1 places=2");
    uint64_t turn_ns = dc_machine_mux_ns(dc_machine_read(test_pool(), ""));
    assert_near(number_at(row, "slice"), turn_ns ? turn_ns / 1e9L : 0.004L, 1e-9);
    assert_string_equal(text_at(row, "error.truth"), "separate");
    assert_near(number_at(row, "error.bias"),
                number_at(row, "mean") / number_at(find_row(document, "mux=off"), "mean") - 1,
                1e-9);
}

static void eight_breakpoints_share_the_debug_registers(void **state)
{
    (void)state;
    need_event("mem:0x10000000/8:w:u");
    json_t *document =
        shell_json(RUN "--mux emulated $(for at in 00 08 10 18 20 28 30 38; "
                       "do echo -e,mem:0x100000$at/8:w:u | tr , ' '; done) -- store-loop 1500");
    for (int i = 0; i < 8; i++) {
        json_t *row = find_row(
            document, dc_format(test_pool(), "mux=emulated event=mem:0x100000%02x/8:w", 8 * i));
        assert_in_range(number_at(row, "raw_mean"), 1, (i + 1) * 1500 - 1);
    }
    assert_contains(notes_of(document), "slows the workload");
}

static void shuffled_counts_carry_a_bar_or_the_reason_why_not(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *row = find_row(shell_json(RUN "-e page-faults:u --mux shuffled -- steady-load 200"),
                           "mux=shuffled");
    assert_near(number_at(row, "error.bars") + number_at(row, "error.withheld"), 3, 0);
    assert_true(number_at(row, "low") < number_at(row, "high"));
    assert_true(number_at(row, "first_slice") < number_at(row, "slice"));

    json_t *few =
        shell_json(RUN "-r 1 -e page-faults:u --mux shuffled --slice 300ms -- lockstep-load 100 5");
    assert_null(field(find_row(few, "mux=shuffled"), "low"));
    assert_contains(notes_of(few), "too few turns");
}

static void intervals_add_up_to_the_total_and_sleep_is_zero(void **state)
{
    (void)state;
    need_event("page-faults:u");
    json_t *document =
        shell_json(RUN "-r 1 -e page-faults:u --mux off,emulated,shuffled -I 5 --show-intervals -- "
                       "sh -c 'steady-load 10; sleep 0.5'");
    for (size_t i = 0; i < 3; i++) {
        json_t *row = json_array_get(field(document, "rows"), i), *interval;
        double sum = 0;
        size_t index, asleep = 0;
        json_array_foreach (json_array_get(field(row, "intervals"), 0), index, interval) {
            double value = json_number_value(field(interval, "value"));
            assert_in_range(value, 0, 1e9);
            asleep += !field(interval, "running") && field(interval, "value") && value == 0;
            sum += value;
        }
        assert_true(asleep > 0);
        if (dc_same(text_at(row, "mux"), "off"))
            assert_near(sum, number_at(row, "mean"), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_really_take_turns_through_forks_and_execs),
        cmocka_unit_test(a_run_shorter_than_a_turn_leaves_events_uncounted),
        cmocka_unit_test(what_is_not_multiplexed_has_no_error),
        cmocka_unit_test(a_stall_is_found_and_kept_in_the_file),
        cmocka_unit_test(separate_truth_adds_the_runs_that_it_needs),
        cmocka_unit_test(eight_breakpoints_share_the_debug_registers),
        cmocka_unit_test(shuffled_counts_carry_a_bar_or_the_reason_why_not),
        cmocka_unit_test(intervals_add_up_to_the_total_and_sleep_is_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
