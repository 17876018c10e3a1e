#include "study/doctor/known_count.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/stats.h"

/* As for the verdict `deterministic`. */
enum { MIN_RUNS = 3 };

const char *const dc_health_names[] = {"unknown", "exact", "offset", "noisy", "broken", NULL};

static int by_size(const void *a, const void *b)
{
    long double left = *(const long double *)a, right = *(const long double *)b;
    return (left > right) - (left < right);
}

struct dc_known_count_result dc_judge_counts(long double *counts, size_t runs, long double known)
{
    if (!runs)
        return (struct dc_known_count_result){.min = NAN, .max = NAN, .overcount = NAN};
    qsort(counts, runs, sizeof(*counts), by_size);
    struct dc_known_count_result result = {
        .min = counts[0],
        .max = counts[runs - 1],
        .overcount = dc_moments_of(counts, runs).mean - known,
    };
    result.is_zero = result.min == 0 && result.max == 0;
    if (runs < MIN_RUNS)
        return result;
    result.repeatable = result.min == result.max;
    result.correct = result.repeatable && result.min == known;
    long double median = (counts[(runs - 1) / 2] + counts[runs / 2]) / 2;
    if (result.correct)
        result.health = DC_HEALTH_EXACT;
    else if (fabsl(median - known) > DC_BROKEN_SHARE * known)
        result.health = DC_HEALTH_BROKEN;
    else
        result.health = result.repeatable ? DC_HEALTH_OFFSET : DC_HEALTH_NOISY;
    return result;
}

enum dc_spec_lock_map dc_judge_spec_lock_map(const struct dc_known_count_result *commits,
                                             bool pmu_counts)
{
    if (commits->max > 0)
        return DC_SPEC_LOCK_MAP_ON;
    return commits->is_zero && pmu_counts ? DC_SPEC_LOCK_MAP_OFF : DC_SPEC_LOCK_MAP_UNKNOWN;
}
