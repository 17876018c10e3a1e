/* Sampled totals, profiles and periods, on worked and seeded values. */
#include <math.h>

#include "analysis/profile/period.h"
#include "analysis/profile/sampled_total.h"
#include "base/random.h"
#include "support/support.h"

#define SECOND 1000000000

static struct dc_sampled_total total_of(struct dc_sampled_run run, struct dc_sampling_terms terms)
{
    return dc_sampled_total(&(dc_sampled_runs){&run, 1, 1}, &terms);
}

static void a_total_is_corrected_and_its_gap_explained(void **state)
{
    (void)state;
    const struct dc_sampled_run run = {.samples = 20,
                                       .lost = 4,
                                       .periods = 2000,
                                       .count = 2450,
                                       .running = SECOND / 4,
                                       .clock = SECOND,
                                       .tasks = 1,
                                       .has_twin = true,
                                       .twin = 10000};
    struct dc_sampled_total total = total_of(run, (struct dc_sampling_terms){100, 2, false, NAN});
    assert_string_equal(total.truth_source, "twin");
    assert_near(total.naive, 2000, 0);
    assert_near(total.naive_error, -0.8, 1e-12);
    assert_near(total.corrected, 9600, 0);
    assert_near(total.corrected_error, -0.04, 1e-12);
    assert_near(total.missed.multiplexing, 7550, 0);
    assert_near(total.missed.lost, 400, 0);
    assert_near(total.missed.remainder, 50, 0);
    assert_near(total.missed.throttling + total.missed.other, 0, 0);
}

static void a_throttled_count_is_no_truth(void **state)
{
    (void)state;
    struct dc_sampled_run run = {.samples = 10,
                                 .periods = 1000,
                                 .count = 1030,
                                 .running = SECOND,
                                 .clock = SECOND,
                                 .tasks = 1};
    struct dc_sampling_terms terms = {100, 1, false, 5000};
    assert_near(total_of(run, terms).truth, 1030, 0);
    run.throttles = 3;
    struct dc_sampled_total total = total_of(run, terms);
    assert_string_equal(total.truth_source, "separate");
    assert_near(total.missed.throttling, 3950, 0);
    terms.separate_truth = NAN;
    total = total_of(run, terms);
    assert_true(!total.truth_source && isnan(total.truth) && isnan(total.naive_error));
}

static void a_run_without_a_turn_has_no_corrected_total(void **state)
{
    (void)state;
    const struct dc_sampled_run run = {.clock = SECOND, .tasks = 1, .has_twin = true, .twin = 500};
    struct dc_sampled_total total = total_of(run, (struct dc_sampling_terms){100, 1, false, NAN});
    assert_int_equal(total.uncounted, 1);
    assert_near(total.naive_error, -1, 0);
    assert_true(isnan(total.corrected) && isnan(total.corrected_error));
}

/* Bin i gets counts[i] samples; the list ends with -1. */
static struct dc_histogram of_counts(const int *counts, double period)
{
    struct dc_histogram histogram = {0};
    for (size_t bin = 0; counts[bin] >= 0; bin++)
        for (int i = 0; i < counts[bin]; i++)
            dc_histogram_add(test_pool(), &histogram, bin, period, 0);
    return histogram;
}
#define COUNTS(period, ...) of_counts((const int[]){__VA_ARGS__, -1}, period)

static struct dc_distortion judge_one(struct dc_histogram run, struct dc_histogram reference)
{
    struct dc_histogram twice[] = {reference, reference};
    return dc_judge_profiles(&(dc_histograms){&run, 1, 1}, &(dc_histograms){twice, 2, 2}, 1);
}

static void shares_have_wilsons_interval(void **state)
{
    (void)state;
    struct dc_histogram run = COUNTS(7, 20, 80), runs = COUNTS(7, 60, 240);
    struct dc_bounded share = dc_histogram_interval(&run, 0, 1);
    assert_near(share.value, 0.2, 1e-12);
    assert_near(share.low, 0.1334, 1e-4);
    assert_near(share.high, 0.2888, 1e-4);
    assert_near(dc_histogram_interval(&runs, 0, 3).low, share.low, 1e-12);
    assert_near(dc_histogram_interval(&run, 9, 1).high, 0.0370, 1e-4);
}

static void latency_has_students_interval(void **state)
{
    (void)state;
    struct dc_histogram loads = {0};
    for (int latency = 0; latency <= 50; latency += 10)
        dc_histogram_add(test_pool(), &loads, 0, 1009, latency);
    struct dc_bounded mean = dc_mean_latency(&loads.bins.at[0].latencies);
    assert_near(mean.value, 30, 1e-9);
    assert_near(mean.high, 49.632, 1e-3);
}

static void one_function_for_four_is_distorted(void **state)
{
    (void)state;
    struct dc_histogram even = COUNTS(1, 1000, 1000, 1000, 1000);
    struct dc_distortion aliased = judge_one(COUNTS(100, 0, 40), even);
    assert_near(aliased.distance, 0.75, 1e-12);
    assert_true(aliased.distorted);
    assert_false(judge_one(COUNTS(101, 10, 10, 10, 9), even).distorted);
    assert_false(judge_one(COUNTS(4000, 1), even).distorted);
    assert_true(isnan(judge_one(COUNTS(1, 0), even).distance));
}

static void what_a_coarse_reference_missed_is_no_distortion(void **state)
{
    (void)state;
    assert_false(judge_one(COUNTS(10, 4960, 40), COUNTS(300, 170)).distorted);
    assert_true(judge_one(COUNTS(10, 4960, 40), COUNTS(1, 50000)).distorted);
}

static void the_workloads_own_variation_is_noise(void **state)
{
    (void)state;
    struct dc_histogram run = COUNTS(1, 5500, 4500);
    struct dc_histogram varied[] = {COUNTS(1, 4500, 5500), COUNTS(1, 5500, 4500)};
    assert_true(judge_one(run, COUNTS(1, 5000, 5000)).distorted);
    assert_false(dc_judge_profiles(&(dc_histograms){&run, 1, 1}, &(dc_histograms){varied, 2, 2}, 1)
                     .distorted);
}

/* Of 200 runs of 500 random samples, of which some are moved to the rarest function. */
static int called_distorted(size_t moved_in_100)
{
    static const int counts[] = {400, 200, 100, 100, 50, 50, 50, 25, 20, 5, -1};
    struct dc_histogram reference = of_counts(counts, 1);
    struct dc_random random = dc_random_seed(8, 0);
    int called = 0;
    for (int config = 0; config < 200; config++) {
        struct dc_histogram run = {0};
        for (int i = 0; i < 500; i++) {
            size_t bin = 0;
            for (int left = (int)dc_random_below(&random, 1000); left >= counts[bin]; bin++)
                left -= counts[bin];
            bool moves = dc_random_below(&random, 100) < moved_in_100;
            dc_histogram_add(test_pool(), &run, moves ? 9 : bin, 2, 0);
        }
        called += judge_one(run, reference).distorted;
    }
    return called;
}

static void chance_is_rarely_called_distortion_and_bias_usually(void **state)
{
    (void)state;
    assert_in_range(called_distorted(0), 0, 3);
    assert_in_range(called_distorted(12), 195, 200);
}

static void the_advised_period_meets_the_accuracy(void **state)
{
    (void)state;
    struct dc_histogram halves = COUNTS(1, 50, 50);
    /* 9,604 samples give a half to within 1%, and 103 is the last prime up to 10^6 / 9,604. */
    struct dc_period_advice advice = dc_advise_period(&halves, 1e6, 1, 0.01, 1);
    assert_true(advice.period == 103 && !advice.for_tasks && !advice.falls_short);
    advice = dc_advise_period(&halves, 1e6, 500, 0.01, 1);
    assert_true(advice.period == 19 && advice.for_tasks);
    advice = dc_advise_period(&halves, 1e6, 1, 0.01, 1009);
    assert_true(advice.period == 1009 && advice.falls_short);
    assert_int_equal(dc_advise_period(&halves, 100, 1, 0.01, 1).period, 1);
    assert_int_equal(dc_prime_from(1000000), 1000003);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_total_is_corrected_and_its_gap_explained),
        cmocka_unit_test(a_throttled_count_is_no_truth),
        cmocka_unit_test(a_run_without_a_turn_has_no_corrected_total),
        cmocka_unit_test(shares_have_wilsons_interval),
        cmocka_unit_test(latency_has_students_interval),
        cmocka_unit_test(one_function_for_four_is_distorted),
        cmocka_unit_test(what_a_coarse_reference_missed_is_no_distortion),
        cmocka_unit_test(the_workloads_own_variation_is_noise),
        cmocka_unit_test(chance_is_rarely_called_distortion_and_bias_usually),
        cmocka_unit_test(the_advised_period_meets_the_accuracy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
