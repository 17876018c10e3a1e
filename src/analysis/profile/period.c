#include "analysis/profile/period.h"

#include <math.h>

#define Z95_SQUARED 3.841459

static bool is_prime(uint64_t number)
{
    for (uint64_t divisor = 2; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            return false;
    return number > 1;
}

uint64_t dc_prime_from(uint64_t least)
{
    while (!is_prime(least))
        least++;
    return least;
}

uint64_t dc_prime_up_to(uint64_t most)
{
    while (most > 1 && !is_prime(most))
        most--;
    return DC_MAX(most, 1);
}

struct dc_period_advice dc_advise_period(const struct dc_histogram *reference, double events,
                                         double tasks, double accuracy, uint64_t shortest)
{
    /* Even a share of 0 or 1 is uncertain by about one sample. */
    double spread = accuracy;
    for (size_t i = 0; i < reference->bins.len; i++) {
        double share = dc_histogram_share(reference, i);
        spread = fmax(spread, share * (1 - share));
    }
    double for_shares = events / ceil(Z95_SQUARED * spread / (accuracy * accuracy));
    double for_tasks = accuracy * events / tasks;
    uint64_t wanted = dc_prime_up_to((uint64_t)fmin(for_shares, for_tasks));
    return (struct dc_period_advice){DC_MAX(wanted, shortest), for_tasks < for_shares,
                                     wanted < shortest};
}
