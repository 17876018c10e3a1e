/* detcount sample where time is exact, and where the kernel rotates and throttles a PMU. */
#include "support/guest.h"

#define SAMPLE "detcount sample --format json -r 1 -w 0 "
/* 28 events for seven counters. The raw ones count nothing here, and only take room. */
#define NINE "r03,r03,r03,r03,r03,r03,r03,r03,r03,"
#define CROWD "-e " NINE NINE NINE "cycles "

/*
 * The events after the last sample are anything up to a period, by where the run falls against the
 * tick. They are known exactly, so they are added back before `corrected` is held to its limit.
 */
static void assert_corrected(json_t *row, double limit)
{
    double running = number_at(row, "running"), error = number_at(row, "corrected_error");
    double remainder = number_at(row, "missed.remainder");
    assert_in_range(remainder, 0, number_at(row, "period"));
    assert_near(number_at(row, "missed.other"), 0, 0);
    assert_near(number_at(row, "naive_error"), (1 + error) * running - 1, 1e-9);
    assert_near(error + remainder / running / number_at(row, "truth"), 0, limit);
}

static const char *const the_kernel_samples_a_quarter_commands[] = {
    SAMPLE CROWD "--mux kernel -c 4000037 -- store-loop 1400000", NULL};

static void the_kernel_samples_a_quarter(void **state)
{
    json_t *row = find_row(guest_json(state, 0), "event=cycles mux=kernel truth_source=separate");
    /* The event counts for 28 ms at a stretch, and the run takes 900. */
    assert_near(number_at(row, "running"), 0.25, 28.0 / 900);
    /*
     * Kernel work is in the event's time and not in its count: a sample's interrupt (0.3% of a
     * period), exec and exit (0.1% of its time), and one wake-up of detcount a stretch (0.4%).
     */
    assert_corrected(row, 0.01);
    assert_true(json_is_false(field(row, "shares_moved")));
}

static const char *const emulated_turns_sample_a_quarter_commands[] = {
    SAMPLE "-e page-faults -c 53 --mux emulated --counters 1/4 --slice 12ms -- steady-load 56",
    NULL};

static void emulated_turns_sample_a_quarter(void **state)
{
    json_t *row = find_row(guest_json(state, 0), "mux=emulated");
    /* The first event is ahead by three quarters of a turn at most, and the run takes 250 ms. */
    assert_near(number_at(row, "running"), 0.25, 0.75 * 12 / 250);
    /*
     * The workload stops for 0.25 ms to free its pages, and a turn may hold one stop too many
     * (2.1%). Samples take 0.5%, and exec and exit 0.4%.
     */
    assert_corrected(row, 0.03);
    assert_true(json_is_false(field(row, "distorted")));
}

/*
 * Each event's turns lie within one phase. The emulated ones are the first 16 ms of every 64, and
 * the kernel's go from about 82 ms to 110. It repeats a turn if detcount is running at the tick.
 */
static const char *const phases_move_the_shares_commands[] = {
    SAMPLE "-e cycles -c 100003 --mux off,emulated --counters 1/4 --slice 16ms -- two-phases 32 2",
    SAMPLE CROWD "--mux kernel -c 200003 -- two-phases 60 1", NULL};

static void phases_move_the_shares(void **state)
{
    json_t *report = guest_json(state, 0), *row = find_row(report, "mux=emulated");
    assert_true(json_is_false(field(find_row(report, "mux=off"), "distorted")));
    assert_true(json_is_true(field(row, "shares_moved")));
    /* Each turn begins in the other phase by as much as exec takes, which is 2% of it. */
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
