/* Choosing sampling periods. Primes, because a period that shares a factor with a loop aliases. */
#pragma once

#include "analysis/profile/histogram.h"

/* The smallest prime that is at least `least`. */
uint64_t dc_prime_from(uint64_t least);
/* The largest prime up to `most`; 1 if there is none. */
uint64_t dc_prime_up_to(uint64_t most);

struct dc_period_advice {
    uint64_t period;

    bool for_tasks;   /* the tasks' remainders set it, and not the shares */
    bool falls_short; /* the accuracy needs a period below the shortest */
};

/*
 * The longest period at which one run gives every share to within `accuracy` (95%), and the
 * remainders of its tasks take no more than that from a total of `events`.
 */
struct dc_period_advice dc_advise_period(const struct dc_histogram *reference, double events,
                                         double tasks, double accuracy, uint64_t shortest);
