/* detcount sample where time is exact, and where the kernel rotates and throttles a PMU. */
#include "support/guest.h"

#define SAMPLE "detcount sample --format json -r 1 -w 0 "
/* 28 events for seven counters. The raw ones count nothing here, and only take room. */
#define NINE "r03,r03,r03,r03,r03,r03,r03,r03,r03,"
#define CROWD "-e " NINE NINE NINE "cycles "

static const char *const the_kernel_samples_a_quarter_commands[] = {
    SAMPLE CROWD "--mux kernel -c 800011 -- steady-load 112", NULL};

static void the_kernel_samples_a_quarter(void **state)
{
    json_t *row = find_row(guest_json(state, 0), "event=cycles mux=kernel truth_source=separate");
    assert_near(number_at(row, "naive_error"), -0.75, 0.06);
    assert_near(number_at(row, "corrected_error"), 0, 0.02);
    assert_true(json_is_false(field(row, "shares_moved")));
}

static const char *const emulated_turns_sample_a_quarter_commands[] = {
    SAMPLE "-e page-faults -c 11 --mux emulated --counters 1/4 -- steady-load 25", NULL};

static void emulated_turns_sample_a_quarter(void **state)
{
    json_t *row = find_row(guest_json(state, 0), "mux=emulated");
    assert_near(number_at(row, "naive_error"), -0.75, 0.04);
    assert_near(number_at(row, "corrected_error"), 0, 0.04);
    assert_true(json_is_false(field(row, "distorted")));
}

static const char *const phases_move_the_shares_commands[] = {
    SAMPLE "-e cycles -c 100003 --mux off,emulated --counters 1/4 -- two-phases 8 2",
    SAMPLE CROWD "--mux kernel -c 200003 -- two-phases 50 1", NULL};

static void phases_move_the_shares(void **state)
{
    json_t *report = guest_json(state, 0), *row = find_row(report, "mux=emulated");
    assert_true(json_is_false(field(find_row(report, "mux=off"), "distorted")));
    assert_true(json_is_true(field(row, "shares_moved")));
    assert_near(number_at(row, "profile_distance"), 0.5, 0.1);
    assert_contains(notes_of(report), "Multiplexing moved the shares");
    assert_true(
        json_is_true(field(find_row(guest_json(state, 1), "event=cycles"), "shares_moved")));
}

static const char *const throttling_is_named_and_sized_commands[] = {
    SAMPLE "-e cycles -c 1000 -- steady-load 5", NULL};

static void throttling_is_named_and_sized(void **state)
{
    json_t *report = guest_json(state, 0), *row = find_row(report, "lost=0 truth_source=separate");
    double truth = number_at(row, "truth");
    assert_true(number_at(row, "throttled") > 0 && number_at(row, "naive") < truth / 2);
    assert_near(number_at(row, "naive") + number_at(row, "missed.throttling"), truth, 1000);
    assert_contains(notes_of(report), "The kernel throttled cycles:u");
}

static const char *const a_user_samples_a_group_commands[] = {
    "sysctl -w kernel.perf_event_paranoid=2",
    "su user -c 'ulimit -l 0; " SAMPLE "-e {cycles,page-faults} -c 200003 -- known-loop'",
    "su user -c 'ulimit -l 0; " SAMPLE "-m 1024 -- known-loop'", NULL};

static void a_user_samples_a_group(void **state)
{
    json_t *row = find_row(guest_json(state, 1), "event=cycles truth_source=own running=1");
    assert_near(number_at(row, "samples"), 19, 0); /* a million instructions of 4 cycles */
    assert_fails(guest_outcome(state, 2), 4, "Lower --mmap-pages");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        guest_test(the_kernel_samples_a_quarter), guest_test(emulated_turns_sample_a_quarter),
        guest_test(phases_move_the_shares),       guest_test(throttling_is_named_and_sized),
        guest_test(a_user_samples_a_group),
    };
    guest_prepare(tests, DC_LENGTH(tests), "--shift 2");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
