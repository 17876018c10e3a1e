/* From what the kernel gave to readings. */
#include <math.h>

#include "record/fold.h"
#include "support/datasets.h"
#include "support/support.h"

#define COUNTS(...)                                                                                \
    (dc_counts)                                                                                    \
    {                                                                                              \
        (struct dc_count[]){__VA_ARGS__}, DC_LENGTH(((struct dc_count[]){__VA_ARGS__})), 0         \
    }

static struct dc_series *folded(enum dc_mux mux, struct dc_run run, struct dc_entry entry)
{
    struct dc_dataset *dataset = made_up_dataset();
    struct dc_series *series = add_keyed_series(
        dataset, (struct dc_key){.event = "e", .mux = mux, .counters = 1, .slots = 4}, "");
    dataset->keep_intervals = series->method.has_intervals = true;
    dc_fold(dataset, series, DC_COMBINE_RAW, &run, &entry);
    return series;
}

static void scaling_rounds_to_the_nearest_and_cannot_overflow(void **state)
{
    (void)state;
    assert_near(dc_scale(10, 4, 3), 13, 0);
    assert_near(dc_scale(11, 4, 3), 15, 0);
    assert_near(dc_scale(UINT64_MAX, UINT64_MAX, UINT64_MAX), UINT64_MAX, 0);
    assert_near(dc_scale(9007199254740993, 60000000000, 20000000000), 27021597764222979, 0);
    assert_near(dc_scale(UINT64_C(1) << 63, 8, 1), ldexpl(1, 66), 0);
}

static void no_turn_is_not_zero(void **state)
{
    (void)state;
    assert_true(isnan(dc_scale(0, 1000, 0)));
    struct dc_series *series = folded(DC_MUX_EMULATED, (struct dc_run){.clock_ns = 1000},
                                      (struct dc_entry){.counts = COUNTS({0, 0, 0})});
    struct dc_row row = dc_describe(series);
    assert_int_equal(row.status, DC_STATUS_NOT_COUNTED);
    assert_int_equal(row.uncounted, 1);
    assert_true(isnan(row.mean));
}

static void our_own_rotation_is_scaled_to_the_clock_of_the_run(void **state)
{
    (void)state;
    /* The kernel's times say 100%, since a disabled counter's clock stops. */
    struct dc_entry entry = {.counts = COUNTS({100, 250, 250}), .twin = COUNTS({380, 1000, 1000})};
    struct dc_series *series = folded(DC_MUX_EMULATED, (struct dc_run){.clock_ns = 1000}, entry);
    assert_near(series->readings.at->value, 400, 0);
    assert_near(dc_series_truth(series, 0), 380, 0);
    /* Half of the time between turns is taken to be the workload's. */
    series = folded(DC_MUX_EMULATED, (struct dc_run){.clock_ns = 1000, .turns_ns = 960}, entry);
    assert_near(series->readings.at->value, 392, 0);
}

static void a_truth_that_did_not_count_all_the_time_is_no_truth(void **state)
{
    (void)state;
    struct dc_series *off =
        folded(DC_MUX_OFF, (struct dc_run){0}, (struct dc_entry){.counts = COUNTS({9, 1000, 999})});
    assert_int_equal(off->readings.len, 0);
    assert_int_equal(off->failed, 1);

    /* A pinned twin that a child lost: its own times agree, but fall short of the run's. */
    struct dc_entry entry = {.counts = COUNTS({100, 1000, 250}), .twin = COUNTS({200, 500, 500})};
    struct dc_series *series = folded(DC_MUX_KERNEL, (struct dc_run){.clock_ns = 1000}, entry);
    assert_true(isnan(dc_series_truth(series, 0)));
}

static void each_interval_is_scaled_from_its_own_differences(void **state)
{
    (void)state;
    struct dc_run run = {.marks = {(struct dc_mark[]){{1000000000, 0}}, 1, 0}};
    struct dc_entry entry = {.marks = COUNTS({62161538, 1000618391, 471368743}),
                             .counts = COUNTS({63447168, 2002214687, 1072611170})};
    struct dc_series *series = folded(DC_MUX_KERNEL, run, entry);
    assert_near(series->intervals.at[1].reading.value, 2141702, 0);
    assert_near(series->readings.at->value - series->intervals.at[0].reading.value, -13520956, 0);
}

static void an_interval_without_a_turn_is_missing_and_one_asleep_is_zero(void **state)
{
    (void)state;
    struct dc_run run = {.clock_ns = 200,
                         .marks = {(struct dc_mark[]){{100, 100}, {200, 100}}, 2, 0}};
    struct dc_entry entry = {.marks = COUNTS({7, 50, 50}, {7, 50, 50}),
                             .counts = COUNTS({7, 50, 50})};
    struct dc_series *series = folded(DC_MUX_EMULATED, run, entry);
    assert_near(series->intervals.at[0].reading.value, 14, 0);
    assert_near(series->intervals.at[1].reading.value, 0, 0);
    assert_true(isnan(series->intervals.at[2].reading.value));
    assert_near(series->readings.at->value, 28, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scaling_rounds_to_the_nearest_and_cannot_overflow),
        cmocka_unit_test(no_turn_is_not_zero),
        cmocka_unit_test(our_own_rotation_is_scaled_to_the_clock_of_the_run),
        cmocka_unit_test(a_truth_that_did_not_count_all_the_time_is_no_truth),
        cmocka_unit_test(each_interval_is_scaled_from_its_own_differences),
        cmocka_unit_test(an_interval_without_a_turn_is_missing_and_one_asleep_is_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
