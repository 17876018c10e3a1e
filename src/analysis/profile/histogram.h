/* The shares of a profile, and how far two profiles are apart. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "symbol/profile.h"

/* A value with the ends of its 95% interval. NaN where there is none. */
struct dc_bounded {
    double value, low, high;
};

double dc_histogram_share(const struct dc_histogram *profile, size_t bin);
/*
 * Wilson's interval, for a profile that adds up `runs` runs. It is as wide as one run's, because a
 * program that repeats itself gives the same samples again, and more runs then tell nothing new.
 */
struct dc_bounded dc_histogram_interval(const struct dc_histogram *profile, size_t bin,
                                        size_t runs);
/* The mean, with Student's interval. */
struct dc_bounded dc_mean_latency(const struct dc_latencies *latencies);
/* The bins that have weight, heaviest first. */
dc_indexes dc_histogram_ranking(struct dc_pool *pool, const struct dc_histogram *profile);

struct dc_distortion {
    double distance; /* the runs' mean, from the sum of the reference's runs; NaN without samples */
    double noise;    /* the most that chance explains */
    bool distorted;
};

/*
 * Chance is simulated: as many samples as each run had are drawn at random from one run of the
 * reference and compared with its other runs. So the workload's own variation counts as noise too.
 * The limit is three standard deviations and one sample above the mean of that, and wider where the
 * reference is itself sampled.
 */
struct dc_distortion dc_judge_profiles(const dc_histograms *runs, const dc_histograms *reference,
                                       uint64_t seed);
