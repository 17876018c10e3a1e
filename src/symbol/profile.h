/* Samples or counts, added up by where they fell. */
#pragma once

#include "base/array.h"

/* Of the samples that tell one. */
struct dc_latencies {
    double count, sum, squares;
};

struct dc_bin {
    double weight; /* the periods of its samples */
    struct dc_latencies latencies;
};

/* Bins are numbered by the caller, densely. Zeroed, it is empty. */
struct dc_histogram {
    DC_ARRAY(struct dc_bin) bins;
    double samples, weight, squares;
    struct dc_latencies latencies;
};
typedef DC_ARRAY(struct dc_histogram) dc_histograms;

/* A latency of 0 is none. */
void dc_histogram_add(struct dc_pool *pool, struct dc_histogram *profile, size_t bin, double weight,
                      double latency);
void dc_histogram_merge(struct dc_pool *pool, struct dc_histogram *sum,
                        const struct dc_histogram *part);
