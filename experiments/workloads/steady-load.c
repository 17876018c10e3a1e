/* Fixed work at an even rate: the easy case for multiplexing. */
#include "bare/steps.h"

int workload(char **argv)
{
    long steps = STEPS_PER_MS * number_argument(argv[1], "usage: steady-load MS");
    struct pages pages = pages_map(REUSED_PAGES);
    for (long i = 0; i < steps; i++)
        busy_step(&pages);
    return 0;
}
