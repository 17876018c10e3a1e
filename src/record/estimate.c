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

/* Between two turns the workload is partly at work and partly interrupted by the switch. */
uint64_t dc_whole_time(uint64_t clock_ns, uint64_t turns_ns)
{
    uint64_t turns = turns_ns ? turns_ns : clock_ns;
    return turns + (DC_MAX(clock_ns, turns) - turns) / 2;
}

/* Clocks that are started and stopped one after another differ by about this much. */
#define CLOCK_SKEW_NS 50e3

/* Twice the way to the clock, so that `task-clock`, which equals that, is not at the very end. */
double dc_whole_time_doubt(uint64_t clock_ns, uint64_t turns_ns)
{
    double whole = (double)dc_whole_time(clock_ns, turns_ns);
    return whole > 0 ? (2 * fabs((double)clock_ns - whole) + CLOCK_SKEW_NS) / whole : 0;
}

/* The shares of a run's time, and of a count, beyond which stalls are worth a finding. */
#define LATE_TIME 0.05
#define LATE_COUNT 0.2

/* A short stall is enough, if it falls where much of the count does. */
bool dc_was_late(struct dc_rotation_time time, const struct dc_stall_sums *stalls)
{
    return (double)time.stalled_ns > LATE_TIME * (double)time.elapsed_ns ||
           sqrt(stalls->squares) > LATE_COUNT * stalls->count;
}

/*
 * Where a hypervisor stops the workload along with detcount, stalls hold time but no events, and
 * interpolating would invent some. The event's own stalls then all fall short. The plain ratio is
 * unbiased for any kind of stall, so it stays.
 */
double dc_stall_correction(uint64_t raw, uint64_t running, const struct dc_stall_sums *stalls)
{
    bool was_frozen = stalls->shortfall > sqrt(2 * stalls->shortfall_squares);
    double correction = stalls->count / stalls->length * (double)running / (double)raw;
    return was_frozen || !isnormal(correction) ? 1 : correction;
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

/* A raw count, the share of the run that it covers, and its estimate for all of it. */
struct scaling {
    double raw, length, share, value;
    double doubt; /* a share of the value, beside what the turns show */
};

/*
 * Each turn's residual is its count less what the mean rate gives for its length. Steps between
 * successive residuals estimate their variance without mistaking a slow phase for noise.
 */
static struct dc_run_interval interval_of(struct scaling scaling, const struct dc_turn_sums *sums)
{
    double turns = sums->turns, rate = scaling.raw / scaling.length, share = scaling.share;
    double steps = fmax(
        sums->count_steps - 2 * rate * sums->cross_steps + rate * rate * sums->length_steps, 0);
    double variance = (1 - share) / (share * share) * turns / (2 * (turns - 1)) * steps;
    double margin = hypot(gsl_cdf_tdist_Pinv(0.975, 2 * (turns - 1) / 3) * sqrt(variance),
                          scaling.doubt * scaling.value);
    /* A turn that is large only because it is long makes no step, and is no burst. */
    double burst = fmin(fmax(sums->largest - scaling.raw / turns, 0), sqrt(steps / 2));
    return (struct dc_run_interval){.low = scaling.value - margin,
                                    .high = scaling.value +
                                            upper_margin(scaling.value, margin, burst, share)};
}

static struct dc_run_interval hull(struct dc_run_interval a, struct dc_run_interval b)
{
    return (struct dc_run_interval){.low = fmin(a.low, b.low), .high = fmax(a.high, b.high)};
}

/* By what share of itself an interpolated count may be off. */
#define INTERPOLATION_DOUBT 0.5

struct dc_run_interval dc_estimate_shuffled(struct dc_reading *reading,
                                            const struct dc_turn_sums *sums, double time_doubt)
{
    double raw = (double)reading->raw, running = (double)reading->running;
    struct scaling plain = {raw, running, running / (double)reading->enabled,
                            (double)reading->value, time_doubt};
    double correction = dc_stall_correction(reading->raw, reading->running, &sums->stalls);
    reading->value = fmaxl(roundl(reading->value * correction), reading->raw);
    if (sums->turns < MIN_TURNS)
        return (struct dc_run_interval){.state = DC_RUN_INTERVAL_FEW_TURNS};
    if (raw == 0 || sums->largest > LARGEST_TURN_SHARE * raw)
        return (struct dc_run_interval){.state = DC_RUN_INTERVAL_ONE_BURST};

    struct scaling corrected = plain;
    corrected.value = (double)reading->value;
    corrected.doubt =
        hypot(time_doubt, INTERPOLATION_DOUBT * sqrt(sums->stalls.squares) / corrected.value);
    struct dc_run_interval ends = hull(interval_of(plain, sums), interval_of(corrected, sums));
    /* What was seen did happen. */
    return (struct dc_run_interval){DC_RUN_INTERVAL_GIVEN, fmax(raw, floor(ends.low)),
                                    ceil(ends.high), sums->correlations, sums->earlier};
}
