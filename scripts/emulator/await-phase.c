/*
 * Returns $DETCOUNT_GUEST_PHASE microseconds after a timer tick. Ticks, and the turns of the
 * kernel's rotation, begin at multiples of the tick's length on the monotonic clock.
 */
#include <stdlib.h>
#include <time.h>

enum { SECOND = 1000000000 };

int main(void)
{
    const char *phase = getenv("DETCOUNT_GUEST_PHASE");
    struct timespec tick, now;
    if (!phase || clock_getres(CLOCK_MONOTONIC_COARSE, &tick) ||
        clock_gettime(CLOCK_MONOTONIC, &now))
        return 1;
    long next_tick = ((now.tv_sec * SECOND + now.tv_nsec) / tick.tv_nsec + 1) * tick.tv_nsec;
    long end = next_tick + 1000 * strtol(phase, NULL, 10);
    return clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                           &(struct timespec){end / SECOND, end % SECOND}, NULL);
}
