#include "analysis/profile/sampled_total.h"

#include <math.h>

#include "base/text.h"
#include "record/estimate.h"

/* Starting, ending and moving between CPUs take a little time that no descriptor has. */
#define UNSEEN_SHARE 0.001
#define UNSEEN_NS_PER_TASK 20e3
#define MAX_UNSEEN 0.1

static double running_share(const struct dc_sampled_run *run)
{
    double whole = (double)dc_whole_time(run->clock, run->turns);
    double share = run->running ? (double)run->running / whole : 0;
    double unseen = UNSEEN_SHARE + UNSEEN_NS_PER_TASK * (double)run->tasks / (double)run->clock;
    return share < 1 - fmin(unseen, MAX_UNSEEN) ? share : 1;
}

/* The sampled event's own count stops while it is rotated out or throttled. */
static const char *choose_truth(const dc_sampled_runs *runs, const struct dc_sampling_terms *terms)
{
    bool twins = true, whole = true;
    dc_each (run, runs) {
        twins &= run->has_twin;
        whole &= running_share(run) == 1 && !run->throttles;
    }
    return twins ? "twin" : whole ? "own" : isnan(terms->separate_truth) ? NULL : "separate";
}

static double truth_of(const struct dc_sampled_run *run, const char *source,
                       const struct dc_sampling_terms *terms)
{
    return dc_same(source, "twin")  ? (double)run->twin
           : dc_same(source, "own") ? (double)run->count
                                    : terms->separate_truth;
}

static double period_of(const struct dc_sampled_run *run, const struct dc_sampling_terms *terms)
{
    if (terms->period)
        return (double)terms->period;
    return run->samples ? (double)run->periods / (double)run->samples : 0;
}

static void add_missed(struct dc_sampled_total *sum, const struct dc_sampled_run *run, double truth,
                       const struct dc_sampling_terms *terms)
{
    double period = period_of(run, terms), share = running_share(run);
    double lost = (double)run->lost * period, sampled = (double)run->periods + lost;
    /* Exact, unless throttling stopped the count as well; then time has to split the two. */
    double multiplexing = share == 1       ? 0
                          : run->throttles ? truth * (1 - share)
                                           : truth - (double)run->count;
    double rest = truth - multiplexing - sampled;
    /* Where there is another cause, each task is taken to stop half-way through a period. */
    double periods_left = (double)run->tasks * period;
    bool alone = !run->throttles && !terms->is_clock && rest <= periods_left * (double)terms->cpus;
    double remainder = isnan(rest) ? NAN : fmax(alone ? rest : fmin(rest, periods_left / 2), 0);
    sum->missed.multiplexing += multiplexing;
    sum->missed.lost += lost;
    sum->missed.remainder += remainder;
    /* A clock's count goes on through late or filtered ticks, and stops if throttled. */
    double throttling = !run->throttles   ? 0
                        : terms->is_clock ? fmax(truth - multiplexing - (double)run->count, 0)
                                          : rest - remainder;
    throttling = isnan(rest) ? NAN : fmin(throttling, fmax(rest - remainder, 0));
    sum->missed.throttling += throttling;
    sum->missed.other += rest - remainder - throttling;
}

static double error_of(double estimate, double truth)
{
    return truth > 0 ? (estimate - truth) / truth : NAN;
}

struct dc_sampled_total dc_sampled_total(const dc_sampled_runs *runs,
                                         const struct dc_sampling_terms *terms)
{
    struct dc_sampled_total total = {.truth_source = runs->len ? choose_truth(runs, terms) : NULL};
    double truth_with_turn = 0;
    dc_each (run, runs) {
        double truth = truth_of(run, total.truth_source, terms), share = running_share(run);
        total.samples += (double)run->samples;
        total.lost += (double)run->lost;
        total.throttled += (double)run->throttles;
        total.tasks += (double)run->tasks;
        total.running += share;
        total.truth += truth;
        total.naive += (double)run->periods;
        total.uncounted += share == 0;
        add_missed(&total, run, truth, terms);
        if (share == 0)
            continue;
        total.corrected += ((double)run->periods + (double)run->lost * period_of(run, terms)) /
                           share * dc_stall_correction(run->count, run->running, &run->stalls);
        truth_with_turn += truth;
    }
    total.period = terms->period       ? (double)terms->period
                   : total.samples > 0 ? total.naive / total.samples
                                       : NAN;
    total.naive_error = error_of(total.naive, total.truth);
    total.corrected_error = error_of(total.corrected, truth_with_turn);
    size_t with_turn = runs->len - total.uncounted;
    total.corrected = with_turn ? total.corrected / (double)with_turn : NAN;
    double *const sums[] = {
        &total.samples,
        &total.lost,
        &total.throttled,
        &total.tasks,
        &total.running,
        &total.truth,
        &total.naive,
        &total.missed.multiplexing,
        &total.missed.lost,
        &total.missed.throttling,
        &total.missed.remainder,
        &total.missed.other,
    };
    for (size_t i = 0; i < DC_LENGTH(sums); i++)
        *sums[i] = runs->len ? *sums[i] / (double)runs->len : NAN;
    return total;
}
