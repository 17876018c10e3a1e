/* Prints how many microseconds after a timer tick it runs. */
#include <stdio.h>
#include <time.h>

int main(void)
{
    struct timespec tick, now;
    if (clock_gettime(CLOCK_MONOTONIC, &now) || clock_getres(CLOCK_MONOTONIC_COARSE, &tick))
        return 1;
    printf("%ld\n", now.tv_nsec % tick.tv_nsec / 1000);
    return 0;
}
