#include "study/explain/diagnosis.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

const char *const dc_cause_names[] = {"unknown", "work",  "counter", "system",
                                      "time",    "drift", NULL};

#define CLOSE_CORRELATION 0.7
/* A correlation is no accident if at most 1% of shuffles reach it. */
enum { SHUFFLES = 2000, LUCKY_SHUFFLES = 20 };

/* Less the first, so that a double keeps the last digits of large counts. */
static double *deviations(struct dc_pool *pool, const struct dc_history *history)
{
    double *result = dc_new(pool, double, history->values.len);
    for (size_t i = 0; i < history->values.len; i++)
        result[i] = (double)(history->values.at[i] - history->values.at[0]);
    return result;
}

/* By shuffling, since a few odd runs among equal ones are far from what a t test assumes. */
static bool is_close(const double *x, const double *y, size_t n)
{
    double seen = fabs(gsl_stats_correlation(x, 1, y, 1, n));
    if (!(seen >= CLOSE_CORRELATION))
        return false;
    struct dc_pool *pool = dc_pool_new();
    struct dc_random random = dc_random_seed(0, 0);
    size_t *order = dc_new(pool, size_t, n), lucky = 0;
    double *shuffled = dc_new(pool, double, n);
    for (size_t i = 0; i < n; i++)
        order[i] = i;
    for (size_t round = 0; round < SHUFFLES && lucky <= LUCKY_SHUFFLES; round++) {
        dc_shuffle(&random, order, n);
        for (size_t i = 0; i < n; i++)
            shuffled[i] = y[order[i]];
        lucky += fabs(gsl_stats_correlation(x, 1, shuffled, 1, n)) >= seen - 1e-9;
    }
    dc_pool_free(pool);
    return lucky <= LUCKY_SHUFFLES;
}

static double slope_of(const double *x, const double *y, size_t n)
{
    return gsl_stats_covariance(x, 1, y, 1, n) / gsl_stats_variance(x, 1, n);
}

static double closeness(const struct dc_covariate *covariate)
{
    return covariate->follows + (isnan(covariate->correlation) ? 0 : fabs(covariate->correlation));
}

static int closest_first(const void *a, const void *b)
{
    const struct dc_covariate *x = a, *y = b;
    if (fabs(closeness(x) - closeness(y)) > 1e-9)
        return closeness(x) > closeness(y) ? -1 : 1;
    return x->kind != y->kind ? (int)x->kind - (int)y->kind : strcmp(x->name, y->name);
}

static dc_covariates find_moving(struct dc_pool *pool, const struct dc_evidence *evidence)
{
    const double *counts = deviations(pool, evidence->counts);
    size_t n = evidence->counts->values.len;
    dc_covariates moving = {0};
    dc_each (each, &evidence->covariates) {
        struct dc_covariate covariate = *each;
        if (!covariate.history.odd)
            continue;
        covariate.correlation = covariate.slope = NAN;
        if (evidence->is_paired && evidence->counts->odd) {
            const double *own = deviations(pool, &covariate.history);
            covariate.correlation = gsl_stats_correlation(own, 1, counts, 1, n);
            covariate.slope = slope_of(own, counts, n);
            covariate.follows = is_close(own, counts, n);
        }
        dc_append(pool, &moving, covariate);
    }
    if (moving.len)
        qsort(moving.at, moving.len, sizeof(*moving.at), closest_first);
    return moving;
}

static double find_drift(struct dc_pool *pool, const struct dc_history *history)
{
    size_t n = history->values.len;
    if (!history->odd)
        return NAN;
    double *runs = dc_new(pool, double, n), *counts = deviations(pool, history);
    for (size_t i = 0; i < n; i++)
        runs[i] = (double)i;
    return is_close(runs, counts, n) ? slope_of(runs, counts, n) : NAN;
}

/* The first runs must all be odd, and be few beside the equal ones that follow. */
static size_t find_settling(const struct dc_history *history)
{
    size_t n = history->values.len;
    if (history->odd * 4 > n)
        return 0;
    for (size_t i = history->odd; i < n; i++)
        if (history->values.at[i] != history->values.at[n - 1])
            return 0;
    return history->odd;
}

/* The event less the moving covariates of some kinds, given as bits. */
static struct dc_row subtract(struct dc_pool *pool, const struct dc_history *counts,
                              const dc_covariates *moving, unsigned kinds, dc_strings *names)
{
    struct dc_history rest = {0};
    dc_each (value, &counts->values)
        dc_append(pool, &rest.values, *value);
    dc_each (covariate, moving) {
        if (!(kinds & 1U << covariate->kind))
            continue;
        dc_append(pool, names, covariate->name);
        for (size_t i = 0; i < rest.values.len; i++)
            rest.values.at[i] -= covariate->history.values.at[i];
    }
    return dc_history_describe(&rest);
}

/* Some counters add one for each interrupt or fault. Real work for one would add more than that. */
static bool find_miscount(struct dc_pool *pool, const struct dc_evidence *evidence,
                          struct dc_diagnosis *diagnosis)
{
    const unsigned interrupts = 1U << DC_COVARIATE_INTERRUPTS, faults = 1U << DC_COVARIATE_FAULTS;
    const unsigned choices[] = {interrupts, faults, interrupts | faults};
    if (evidence->nature != DC_NATURE_HARDWARE || !evidence->is_paired)
        return false;
    double least = dc_history_describe(evidence->counts).stddev / 2;
    for (size_t i = 0; i < DC_LENGTH(choices); i++) {
        dc_strings names = {0};
        struct dc_row rest =
            subtract(pool, evidence->counts, &diagnosis->moving, choices[i], &names);
        if (rest.stddev < least) {
            least = rest.stddev;
            diagnosis->subtracted = names;
            diagnosis->range_left = rest.max - rest.min;
        }
    }
    return diagnosis->subtracted.len;
}

static enum dc_cause find_cause(enum dc_nature nature, struct dc_diagnosis *diagnosis)
{
    /* Different work also brings more interrupts and switches, so it is asked about first. */
    dc_each (covariate, &diagnosis->moving) {
        if (covariate->follows && covariate->kind <= DC_COVARIATE_FAULTS) {
            diagnosis->likely_cause = covariate;
            return DC_CAUSE_WORK;
        }
    }
    if (diagnosis->settles_after)
        return DC_CAUSE_DRIFT;
    if (nature == DC_NATURE_WORK || nature == DC_NATURE_TIME)
        return nature == DC_NATURE_WORK ? DC_CAUSE_WORK : DC_CAUSE_TIME;
    if (diagnosis->moving.len && diagnosis->moving.at->follows) {
        diagnosis->likely_cause = diagnosis->moving.at;
        return DC_CAUSE_SYSTEM;
    }
    return isnan(diagnosis->drift) ? DC_CAUSE_UNKNOWN : DC_CAUSE_DRIFT;
}

struct dc_diagnosis dc_diagnose(struct dc_pool *pool, const struct dc_evidence *evidence)
{
    struct dc_diagnosis diagnosis = {
        .moving = find_moving(pool, evidence),
        .range_left = NAN,
        .drift = find_drift(pool, evidence->counts),
        .settles_after = evidence->counts->odd && evidence->counts != evidence->plain
                             ? 0
                             : find_settling(evidence->plain),
    };
    dc_each (covariate, &diagnosis.moving)
        diagnosis.is_tentative |=
            !covariate->follows && fabs(covariate->correlation) >= CLOSE_CORRELATION;
    diagnosis.cause = find_miscount(pool, evidence, &diagnosis)
                          ? DC_CAUSE_COUNTER
                          : find_cause(evidence->nature, &diagnosis);
    return diagnosis;
}
