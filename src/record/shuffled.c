#include "record/shuffled.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "record/estimate.h"

#define MIN_TURNS 8
#define LARGEST_TURN_SHARE 0.5
/* By what share of itself an interpolated count may be off. */
#define INTERPOLATION_DOUBT 0.5
/* How far checks may change a margin, and the variation from turn to turn that tells nothing. */
#define NARROWEST 0.85
#define WIDEST 6
#define NEGLIGIBLE 0.01

/* What some turns held, the share of the run that they cover, and the estimate for all of it. */
struct scaling {
    const struct dc_turn_sums *sums;
    double raw, length, share, value;
    double doubt; /* a share of the value, beside what the turns show */
};

struct ends {
    double low, high;
};

static struct ends hull(struct ends a, struct ends b)
{
    return (struct ends){fmin(a.low, b.low), fmax(a.high, b.high)};
}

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
static struct ends ends_of(struct scaling scaling, double widening)
{
    double turns = scaling.sums->turns, share = scaling.share, value = scaling.value;
    double steps = dc_residual_steps(scaling.sums, scaling.raw / scaling.length);
    double variance = (1 - share) / (share * share) * turns / (2 * (turns - 1)) * steps;
    double margin = gsl_cdf_tdist_Pinv(0.975, 2 * (turns - 1) / 3) * sqrt(variance);
    /* A turn that is large only because it is long makes no step, and is no burst. */
    double burst = fmin(fmax(scaling.sums->largest - scaling.raw / turns, 0), sqrt(steps / 2));
    double above = upper_margin(value, margin, burst, share), doubt = scaling.doubt * value;
    return (struct ends){value - hypot(widening * margin, doubt),
                         value + hypot(widening * above, doubt)};
}

static bool is_usable(const struct dc_check_sums *check)
{
    return check->count > 0 && check->length > 0 && check->count < check->all_count &&
           check->length < check->all_length;
}

static struct dc_turn_sums sums_of(const struct dc_check_sums *check, double turns)
{
    return (struct dc_turn_sums){.turns = turns,
                                 .largest = check->largest,
                                 .count_steps = check->count_steps,
                                 .cross_steps = check->cross_steps,
                                 .length_steps = check->length_steps};
}

/* Where a check varied more over all turns than the event's turns show, so will the event have. */
static double widening_of(const struct dc_turn_sums *sums)
{
    double most = NAN, turns = sums->turns;
    for (const struct dc_check_sums *check = sums->checks; check < sums->checks + DC_CHECKS;
         check++) {
        if (!is_usable(check))
            continue;
        struct dc_turn_sums seen = sums_of(check, turns);
        double steps = dc_residual_steps(&seen, check->count / check->length) * turns / (turns - 1);
        double noise = 2 * turns * pow(NEGLIGIBLE * check->count / turns, 2);
        double expected = check->all_steps * check->length / check->all_length;
        most = fmax(most, sqrt((expected + noise) / (steps + noise)));
    }
    return isnan(most) ? 1 : fmin(fmax(most, NARROWEST), WIDEST);
}

/* Whether scaling the check from the event's turns is off by over half of its own margin. */
static bool is_missed(const struct dc_check_sums *check, double turns)
{
    struct dc_turn_sums seen = sums_of(check, turns);
    double share = check->length / check->all_length, value = check->count / share;
    struct ends ends =
        ends_of((struct scaling){&seen, check->count, check->length, share, value, 0}, 1);
    return check->all_count < (value + ends.low) / 2 || check->all_count > (value + ends.high) / 2;
}

/* With the check's count in place of time. */
static struct ends ends_by_check(struct scaling plain, const struct dc_check_sums *check)
{
    const struct dc_turn_sums sums = {.turns = plain.sums->turns,
                                      .largest = plain.sums->largest,
                                      .count_steps = plain.sums->count_steps,
                                      .cross_steps = check->joint_steps,
                                      .length_steps = check->count_steps};
    double share = check->count / check->all_count;
    double value = plain.value * check->length / check->all_length / share;
    return ends_of((struct scaling){&sums, plain.raw, check->count, share, value, plain.doubt}, 1);
}

struct dc_run_interval dc_estimate_shuffled(struct dc_reading *reading,
                                            const struct dc_turn_sums *sums, double time_doubt)
{
    double raw = (double)reading->raw, running = (double)reading->running;
    const struct scaling plain = {
        sums, raw, running, running / (double)reading->enabled, (double)reading->value, time_doubt};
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
    double widening = widening_of(sums);
    struct ends ends = hull(ends_of(plain, widening), ends_of(corrected, widening));
    for (size_t i = 0; i < DC_CHECKS; i++)
        if (is_usable(&sums->checks[i]) && is_missed(&sums->checks[i], sums->turns))
            ends = hull(ends, ends_by_check(plain, &sums->checks[i]));
    /* What was seen did happen. */
    return (struct dc_run_interval){DC_RUN_INTERVAL_GIVEN, fmax(raw, floor(ends.low)),
                                    ceil(ends.high), sums->correlations, sums->earlier};
}
