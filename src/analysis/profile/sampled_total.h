/* The total that samples stand for, how wrong it is, and where the rest went. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "backend/samples.h"

typedef DC_ARRAY(struct dc_sampled_run) dc_sampled_runs;

struct dc_sampling_terms {
    uint64_t period; /* 0 where the kernel chose it */
    size_t cpus;
    bool is_clock;
    double separate_truth; /* the mean of runs that only counted, or NaN */
};

/* Means over the runs. What does not exist is NaN. */
struct dc_sampled_total {
    double period, samples, lost, throttled, tasks, running;
    size_t uncounted;         /* runs in which the event had no turn; `corrected` leaves them out */
    const char *truth_source; /* "twin", "own" (the sampled event's count), "separate" or NULL */
    double truth, naive, corrected;
    double naive_error, corrected_error;
    /* Events that no kept sample stands for. They add up to truth - naive. */
    struct {
        double multiplexing, lost, throttling;
        double remainder; /* what each task counted after its last sample on each CPU */
        double other;
    } missed;
};

struct dc_sampled_total dc_sampled_total(const dc_sampled_runs *runs,
                                         const struct dc_sampling_terms *terms);
