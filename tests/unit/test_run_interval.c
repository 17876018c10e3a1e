#include <math.h>

#include "record/estimate.h"
#include "record/shuffled.h"
#include "support/support.h"

/* The interval of turns of equal length that took a quarter of the run. */
static struct dc_run_interval interval_of(const uint64_t *counts, size_t turns)
{
    struct dc_turn_log log = {0};
    struct dc_count total = {.enabled = 4000 * turns, .running = 1000 * turns};
    for (size_t i = 0; i < turns; i++) {
        dc_turn_log_add(&log, counts[i], 1000);
        total.raw += counts[i];
    }
    struct dc_reading reading = dc_estimate(&total, 1, DC_COMBINE_RAW, 0);
    return dc_estimate_shuffled(&reading, &log.sums, 0);
}

static void an_interval_has_its_worked_ends(void **state)
{
    (void)state;
    /* S = 9 x 200^2 and t(6) = 2.446912, so m = 3790.7, h = 179.6 and b = 100. */
    const uint64_t counts[] = {900, 1100, 900, 1100, 900, 1100, 900, 1100, 900, 1100};
    struct dc_run_interval interval = interval_of(counts, 10);
    assert_int_equal(interval.state, DC_RUN_INTERVAL_GIVEN);
    assert_near(interval.low, 40000 - 3791, 0);
    assert_near(interval.high, ceil(40000 + 179.6 + 3795.0 + 300), 0);
}

static void a_steady_rate_has_no_width_however_long_the_turns(void **state)
{
    (void)state;
    struct dc_turn_log log = {0};
    for (int i = 0; i < 10; i++)
        dc_turn_log_add(&log, i % 2 ? 300 : 100, i % 2 ? 600 : 200);
    struct dc_reading reading = {.value = 8000, .raw = 2000, .enabled = 16000, .running = 4000};
    struct dc_run_interval interval = dc_estimate_shuffled(&reading, &log.sums, 0);
    assert_true(interval.low == 8000 && interval.high == 8000);
}

static void an_interval_never_goes_below_what_was_seen(void **state)
{
    (void)state;
    assert_near(interval_of((const uint64_t[]){0, 50, 0, 0, 0, 50, 0, 0}, 8).low, 100, 0);
}

static void an_interval_needs_eight_turns_and_no_dominant_one(void **state)
{
    (void)state;
    const uint64_t counts[] = {1, 1, 1, 1, 1, 1, 1, 1, 9};
    assert_int_equal(interval_of(counts, 7).state, DC_RUN_INTERVAL_FEW_TURNS);
    assert_int_equal(interval_of(counts, 8).state, DC_RUN_INTERVAL_GIVEN);
    assert_int_equal(interval_of(counts, 9).state, DC_RUN_INTERVAL_ONE_BURST);
    assert_int_equal(interval_of((const uint64_t[8]){0}, 8).state, DC_RUN_INTERVAL_ONE_BURST);
}

static void an_interval_allows_for_the_doubt_in_the_time(void **state)
{
    (void)state;
    struct dc_turn_log log = {0};
    for (int i = 0; i < 10; i++)
        dc_turn_log_add(&log, 10000000, 10000000);
    /* task-clock, whose truth is the clock: switching took 1% of it, or turns overlapped. */
    const uint64_t turns = 400000000, clocks[] = {404000000, 396000000, turns};
    for (size_t i = 0; i < DC_LENGTH(clocks); i++) {
        struct dc_count count = {log.count, log.length, log.length};
        struct dc_reading reading =
            dc_estimate(&count, 1, DC_COMBINE_RAW, dc_whole_time(clocks[i], turns));
        struct dc_run_interval interval =
            dc_estimate_shuffled(&reading, &log.sums, dc_whole_time_doubt(clocks[i], turns));
        assert_true(interval.low < (double)clocks[i] - 1000);
        assert_true(interval.high > (double)clocks[i] + 1000);
        assert_true(interval.high - interval.low < 0.05 * (double)turns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interval_has_its_worked_ends),
        cmocka_unit_test(a_steady_rate_has_no_width_however_long_the_turns),
        cmocka_unit_test(an_interval_never_goes_below_what_was_seen),
        cmocka_unit_test(an_interval_needs_eight_turns_and_no_dominant_one),
        cmocka_unit_test(an_interval_allows_for_the_doubt_in_the_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
