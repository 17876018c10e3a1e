#include "symbol/profile.h"

static struct dc_bin *bin_at(struct dc_pool *pool, struct dc_histogram *profile, size_t bin)
{
    while (profile->bins.len <= bin)
        dc_append(pool, &profile->bins, {0});
    return &profile->bins.at[bin];
}

static void add_latencies(struct dc_latencies *sum, const struct dc_latencies *part)
{
    sum->count += part->count;
    sum->sum += part->sum;
    sum->squares += part->squares;
}

void dc_histogram_add(struct dc_pool *pool, struct dc_histogram *profile, size_t bin, double weight,
                      double latency)
{
    const struct dc_latencies one = {latency > 0, latency, latency * latency};
    struct dc_bin *found = bin_at(pool, profile, bin);
    found->weight += weight;
    add_latencies(&found->latencies, &one);
    profile->samples++;
    profile->weight += weight;
    profile->squares += weight * weight;
    add_latencies(&profile->latencies, &one);
}

void dc_histogram_merge(struct dc_pool *pool, struct dc_histogram *sum,
                        const struct dc_histogram *part)
{
    for (size_t i = 0; i < part->bins.len; i++) {
        struct dc_bin *bin = bin_at(pool, sum, i);
        bin->weight += part->bins.at[i].weight;
        add_latencies(&bin->latencies, &part->bins.at[i].latencies);
    }
    sum->samples += part->samples;
    sum->weight += part->weight;
    sum->squares += part->squares;
    add_latencies(&sum->latencies, &part->latencies);
}
