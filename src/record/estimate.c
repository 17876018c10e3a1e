#include "record/estimate.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

const char *const dc_combine_names[] = {"scaled", "raw", "unscaled", "on-type", "window", NULL};

static struct dc_reading add_raw(const struct dc_count *counts, size_t count, uint64_t whole_ns)
{
    struct dc_reading sum = {.enabled = whole_ns};
    for (size_t i = 0; i < count; i++) {
        sum.raw += counts[i].raw;
        sum.running += counts[i].running;
        if (!whole_ns)
            sum.enabled = DC_MAX(sum.enabled, counts[i].enabled);
    }
    /* Clocks read one after another differ a little, and moving between core types takes time. */
    if (sum.running > sum.enabled || (count > 1 && sum.enabled - sum.running < sum.enabled / 1000))
        sum.enabled = sum.running;
    sum.value = dc_scale(sum.raw, sum.enabled, sum.running);
    return sum;
}

/* Scaled to the workload's time on the event's core type, which the last count holds. */
static struct dc_reading add_on_type(const struct dc_count *counts, size_t count, uint64_t whole_ns)
{
    struct dc_count clock = counts[count - 1];
    if (!clock.running)
        return (struct dc_reading){.value = NAN};
    /* The time that switching took is taken to be spread evenly over the types. */
    if (whole_ns && clock.enabled > clock.running)
        whole_ns = (uint64_t)dc_scale(whole_ns, clock.running, clock.enabled);
    return add_raw(counts, count - 1, whole_ns ? whole_ns : clock.running);
}

struct dc_reading dc_estimate(const struct dc_count *counts, size_t count, enum dc_combine combine,
                              uint64_t whole_ns)
{
    if (combine == DC_COMBINE_ON_TYPE && count)
        return add_on_type(counts, count, whole_ns);
    if (combine == DC_COMBINE_WINDOW && count && !whole_ns) {
        whole_ns = counts->enabled;
        for (size_t i = 1; i < count; i++)
            whole_ns = DC_MIN(whole_ns, counts[i].enabled);
    }
    if (combine != DC_COMBINE_SCALED) {
        struct dc_reading sum = add_raw(counts, count, whole_ns);
        if (combine == DC_COMBINE_UNSCALED && !whole_ns && sum.running)
            sum.value = sum.raw;
        return sum;
    }
    /* One descriptor without a turn makes the sum NaN: a part is not the whole. */
    struct dc_reading sum = {.value = count ? 0 : NAN};
    for (size_t i = 0; i < count; i++) {
        struct dc_reading part = add_raw(&counts[i], 1, whole_ns);
        sum.value += part.value;
        sum.raw += part.raw;
        sum.enabled += part.enabled;
        sum.running += part.running;
    }
    return sum;
}

#define MIN_TURNS 8
#define LARGEST_TURN_SHARE 0.5

/*
 * Counts are skewed: a run that missed a burst comes out both too low and too sure of itself. So
 * above the estimate, the variance grows with the count, as in a score interval, and there is room
 * for one more burst like the largest in the turns that were missed.
 */
static double upper_margin(double value, double margin, double burst, double share)
{
    double shift = margin * margin / (2 * value);
    return shift + hypot(margin, shift) + burst * (1 - share) / share;
}

/*
 * Each turn's residual is its count less what the mean rate gives for its length. Steps between
 * successive residuals estimate their variance without mistaking a slow phase for noise.
 */
struct dc_run_interval dc_run_interval_of(const struct dc_reading *reading,
                                          const struct dc_turn_sums *sums)
{
    double raw = (double)reading->raw, turns = sums->turns;
    if (turns < MIN_TURNS)
        return (struct dc_run_interval){.state = DC_RUN_INTERVAL_FEW_TURNS};
    if (raw == 0 || sums->largest > LARGEST_TURN_SHARE * raw)
        return (struct dc_run_interval){.state = DC_RUN_INTERVAL_ONE_BURST};
    double rate = raw / (double)reading->running;
    double share = (double)reading->running / (double)reading->enabled;
    double steps = fmax(
        sums->count_steps - 2 * rate * sums->cross_steps + rate * rate * sums->length_steps, 0);
    double variance = (1 - share) / (share * share) * turns / (2 * (turns - 1)) * steps;
    double margin = gsl_cdf_tdist_Pinv(0.975, 2 * (turns - 1) / 3) * sqrt(variance);
    double value = (double)reading->value;
    /* A turn that is large only because it is long makes no step, and is no burst. */
    double burst = fmin(fmax(sums->largest - raw / turns, 0), sqrt(steps / 2));
    /* What was seen did happen. */
    return (struct dc_run_interval){DC_RUN_INTERVAL_GIVEN, fmax(raw, floor(value - margin)),
                                    ceil(value + upper_margin(value, margin, burst, share)),
                                    sums->correlations, sums->earlier};
}
