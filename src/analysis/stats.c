#include "analysis/stats.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "base/pool.h"

struct dc_moments dc_moments_of(const long double *values, size_t n)
{
    if (!n)
        return (struct dc_moments){0, NAN, NAN};
    /* GSL answers in doubles, so it gets the differences from one value, which are small. */
    struct dc_pool *pool = dc_pool_new();
    double *offsets = dc_new(pool, double, n);
    long double sum = 0;
    for (size_t i = 0; i < n; i++) {
        offsets[i] = (double)(values[i] - values[0]);
        sum += values[i] - values[0];
    }
    struct dc_moments moments = {
        .n = n,
        .mean = values[0] + sum / n,
        .stddev = n > 1 ? gsl_stats_sd_m(offsets, 1, n, (double)(sum / n)) : NAN,
    };
    dc_pool_free(pool);
    return moments;
}

double dc_t95(double degrees_of_freedom)
{
    return gsl_cdf_tdist_Pinv(0.975, degrees_of_freedom);
}

double dc_mean_margin(struct dc_moments sample)
{
    double n = (double)sample.n;
    return n < 2 ? NAN : dc_t95(n - 1) * sample.stddev / sqrt(n);
}

double dc_difference_margin_at(double confidence, struct dc_moments a, struct dc_moments b)
{
    if (a.n < 2 || b.n < 2)
        return NAN;
    double of_a = a.stddev * a.stddev / (double)a.n, of_b = b.stddev * b.stddev / (double)b.n;
    double variance = of_a + of_b;
    if (variance == 0 || !isfinite(variance))
        return variance;
    of_a /= variance;
    of_b /= variance;
    double freedom = 1 / (of_a * of_a / (double)(a.n - 1) + of_b * of_b / (double)(b.n - 1));
    return gsl_cdf_tdist_Pinv((1 + confidence) / 2, freedom) * sqrt(variance);
}

double dc_difference_margin(struct dc_moments a, struct dc_moments b)
{
    return dc_difference_margin_at(0.95, a, b);
}

double dc_ratio_margin(struct dc_moments a, struct dc_moments b)
{
    b.stddev *= fabs((double)(a.mean / b.mean));
    return dc_difference_margin(a, b) / fabs((double)b.mean);
}

static double square(double x)
{
    return x * x;
}

bool dc_share_interval(struct dc_moments from, struct dc_moments to, double margin, double *low,
                       double *high)
{
    if (from.mean == 0)
        return false;
    double share = (double)((to.mean - from.mean) / fabsl(from.mean));
    if (margin == 0) {
        *low = *high = share;
        return true;
    }
    double of_from = square(from.stddev) / (double)from.n, of_to = square(to.stddev) / (double)to.n;
    double weight = square((double)(margin / from.mean)) / (of_from + of_to);
    of_from *= weight;
    of_to *= weight;
    if (!(of_from < 1))
        return false;
    double sign = from.mean < 0 ? -1 : 1;
    double centre = share + sign * of_from;
    double reach = sqrt(of_from * square(sign + share) + of_to * (1 - of_from));
    *low = (centre - reach) / (1 - of_from);
    *high = (centre + reach) / (1 - of_from);
    return true;
}

double dc_paired_interval(const long double *from, const long double *to, size_t n, double *low,
                          double *high)
{
    struct dc_pool *pool = dc_pool_new();
    long double *differences = dc_new(pool, long double, n);
    for (size_t i = 0; i < n; i++)
        differences[i] = to[i] - from[i];
    struct dc_moments base = dc_moments_of(from, n), difference = dc_moments_of(differences, n);
    double room = 1 - square((double)(dc_mean_margin(base) / base.mean));
    if (room > 0) {
        /* Solved around the share itself, or the digits of a narrow interval would cancel. */
        double share = (double)(difference.mean / fabsl(base.mean));
        double *levels = dc_new(pool, double, n), *residuals = dc_new(pool, double, n);
        for (size_t i = 0; i < n; i++) {
            levels[i] = (double)((from[i] - base.mean) / base.mean);
            residuals[i] =
                (double)((differences[i] - difference.mean) / fabsl(base.mean)) - share * levels[i];
        }
        double weight = square(dc_t95((double)n - 1)) / (double)n;
        double shift = weight * gsl_stats_covariance(levels, 1, residuals, 1, n);
        double reach = sqrt(square(shift) + room * weight * gsl_stats_variance(residuals, 1, n));
        *low = share - (shift + reach) / room;
        *high = share - (shift - reach) / room;
    }
    dc_pool_free(pool);
    return dc_mean_margin(difference);
}
