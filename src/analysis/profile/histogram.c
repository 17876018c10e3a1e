#include "analysis/profile/histogram.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_rstat.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/stats.h"

#define Z95 1.959964
#define SIMULATED_RUNS 240
#define MIN_DRAWS 12
#define NOISE_DEVIATIONS 3

static double weight_of(const struct dc_histogram *profile, size_t bin)
{
    return bin < profile->bins.len ? profile->bins.at[bin].weight : 0;
}

double dc_histogram_share(const struct dc_histogram *profile, size_t bin)
{
    return profile->weight > 0 ? weight_of(profile, bin) / profile->weight : NAN;
}

/* Samples of unequal weight tell as much as this many equal ones (Kish). */
static double effective_samples(const struct dc_histogram *profile)
{
    return profile->weight * profile->weight / profile->squares;
}

struct dc_bounded dc_histogram_interval(const struct dc_histogram *profile, size_t bin, size_t runs)
{
    double share = dc_histogram_share(profile, bin);
    if (isnan(share))
        return (struct dc_bounded){NAN, NAN, NAN};
    double n = effective_samples(profile) / (double)runs, pull = Z95 * Z95 / n;
    double middle = (share + pull / 2) / (1 + pull);
    double margin = Z95 * sqrt((share * (1 - share) + pull / 4) / n) / (1 + pull);
    return (struct dc_bounded){share, share > 0 ? middle - margin : 0,
                               share < 1 ? middle + margin : 1};
}

struct dc_bounded dc_mean_latency(const struct dc_latencies *latencies)
{
    double n = latencies->count, mean = n > 0 ? latencies->sum / n : NAN;
    if (n < 2)
        return (struct dc_bounded){mean, NAN, NAN};
    double variance = fmax(latencies->squares - n * mean * mean, 0) / (n - 1);
    double margin = dc_t95(n - 1) * sqrt(variance / n);
    return (struct dc_bounded){mean, fmax(mean - margin, 0), mean + margin};
}

static int heaviest_first(const void *a, const void *b, void *profile)
{
    size_t x = *(const size_t *)a, y = *(const size_t *)b;
    double difference = weight_of(profile, y) - weight_of(profile, x);
    return difference != 0 ? (difference > 0) - (difference < 0) : (x > y) - (x < y);
}

dc_indexes dc_histogram_ranking(struct dc_pool *pool, const struct dc_histogram *profile)
{
    dc_indexes ranking = {0};
    for (size_t i = 0; i < profile->bins.len; i++)
        if (weight_of(profile, i) > 0)
            dc_append(pool, &ranking, i);
    if (ranking.len)
        qsort_r(ranking.at, ranking.len, sizeof(size_t), heaviest_first, (void *)profile);
    return ranking;
}

/* Total variation: the share of the weight that would have to move. NaN if one is empty. */
static double distance(const struct dc_histogram *a, const struct dc_histogram *b)
{
    if (a->weight <= 0 || b->weight <= 0)
        return NAN;
    double sum = 0;
    for (size_t i = 0; i < DC_MAX(a->bins.len, b->bins.len); i++)
        sum += fabs(dc_histogram_share(a, i) - dc_histogram_share(b, i));
    return fmin(sum / 2, 1);
}

struct noise_simulation {
    gsl_rng *random;
    struct dc_histogram whole;
    DC_ARRAY(const struct dc_histogram *) parts; /* the reference's runs that have samples */
    dc_indexes used;                             /* the bins that they have */
    double coarseness; /* 1 over the samples of each; 0 if they have every event */
    double *chances;
    unsigned *drawn;
};

static double simulate_run(struct noise_simulation *simulation, size_t draw, unsigned samples)
{
    const struct dc_histogram *whole = &simulation->whole;
    const struct dc_histogram *source = simulation->parts.at[draw % simulation->parts.len];
    const dc_indexes *used = &simulation->used;
    for (size_t i = 0; i < used->len; i++)
        simulation->chances[i] = weight_of(source, used->at[i]);
    gsl_ran_multinomial(simulation->random, used->len, samples, simulation->chances,
                        simulation->drawn);
    double left_out = simulation->parts.len > 1, sum = 0;
    for (size_t i = 0; i < used->len; i++) {
        double others = weight_of(whole, used->at[i]) - left_out * simulation->chances[i];
        sum += fabs((double)simulation->drawn[i] / samples -
                    others / (whole->weight - left_out * source->weight));
    }
    return sum / 2;
}

static struct dc_distortion judge(struct noise_simulation *simulation, const dc_histograms *runs)
{
    gsl_rstat_workspace *chance = gsl_rstat_alloc();
    size_t draws = DC_MAX(SIMULATED_RUNS / runs->len, MIN_DRAWS), drawn = 0;
    double judged = 0, distances = 0, expected = 0, variance = 0;
    dc_each (run, runs) {
        if (run->weight <= 0)
            continue;
        /* Comparing two sampled profiles is as noisy as taking this many samples of a known one. */
        double both = 1 / (1 / effective_samples(run) + simulation->coarseness);
        unsigned samples = (unsigned)fmin(fmax(round(both), 1), INT_MAX);
        gsl_rstat_reset(chance);
        for (size_t i = 0; i < draws; i++)
            gsl_rstat_add(simulate_run(simulation, drawn++, samples), chance);
        judged++;
        distances += distance(run, &simulation->whole);
        /* Deviations leave out a stray sample, and what is too rare for the reference. */
        expected += gsl_rstat_mean(chance) + 1.0 / samples + 2 * simulation->coarseness;
        variance += gsl_rstat_variance(chance);
    }
    gsl_rstat_free(chance);
    if (judged == 0)
        return (struct dc_distortion){NAN, NAN, false};
    /* A program that repeats itself repeats its bad luck too, so runs don't average it out. */
    double noise = fmin(expected / judged + NOISE_DEVIATIONS * sqrt(variance / judged), 1);
    return (struct dc_distortion){distances / judged, noise, distances / judged > noise + 1e-9};
}

struct dc_distortion dc_judge_profiles(const dc_histograms *runs, const dc_histograms *reference,
                                       uint64_t seed)
{
    struct dc_pool *pool = dc_pool_new();
    struct noise_simulation simulation = {.random = gsl_rng_alloc(gsl_rng_mt19937)};
    struct dc_distortion result = {NAN, NAN, false};
    gsl_rng_set(simulation.random, seed);
    dc_each (part, reference) {
        dc_histogram_merge(pool, &simulation.whole, part);
        if (part->weight > 0)
            dc_append(pool, &simulation.parts, part);
    }
    if (simulation.whole.weight > simulation.whole.samples)
        simulation.coarseness = (double)simulation.parts.len / effective_samples(&simulation.whole);
    simulation.used = dc_histogram_ranking(pool, &simulation.whole);
    simulation.chances = dc_new(pool, double, simulation.used.len);
    simulation.drawn = dc_new(pool, unsigned, simulation.used.len);
    if (simulation.parts.len && runs->len)
        result = judge(&simulation, runs);
    gsl_rng_free(simulation.random);
    dc_pool_free(pool);
    return result;
}
