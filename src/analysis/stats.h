/* The intervals that several analyses share, on GSL. All are two-sided and at 95% by default. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct dc_moments {
    size_t n;
    long double mean;
    double stddev; /* of the sample; NaN below two values */
};

/* Keeps every digit of counts above 2^53. */
struct dc_moments dc_moments_of(const long double *values, size_t n);

/* Student's t. */
double dc_t95(double degrees_of_freedom);

/* Half the width of the interval of a mean. NaN below two values. */
double dc_mean_margin(struct dc_moments sample);

/*
 * Half the width of the interval of a.mean / b.mean, by Welch's test and the delta method.
 * 0 if neither side varies; NaN if either has fewer than two values.
 */
double dc_ratio_margin(struct dc_moments a, struct dc_moments b);

/* The same for a.mean - b.mean. */
double dc_difference_margin(struct dc_moments a, struct dc_moments b);
double dc_difference_margin_at(double confidence, struct dc_moments a, struct dc_moments b);

/*
 * Fieller's interval of (to.mean - from.mean) / |from.mean|, given the margin of the difference.
 * Unlike that margin over the first mean it allows for that mean's own noise, and it holds 0
 * exactly when Welch's interval does. False, with nothing set, if the first mean can't be told from
 * 0.
 */
bool dc_share_interval(struct dc_moments from, struct dc_moments to, double margin, double *low,
                       double *high);

/*
 * The same where to[i] is paired with from[i], for two or more pairs, from the paired t-test. Gives
 * the margin of the difference, and sets nothing if the first mean can't be told from 0.
 */
double dc_paired_interval(const long double *from, const long double *to, size_t n, double *low,
                          double *high);
