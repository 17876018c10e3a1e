/* Fixed work in which a busy phase and a quiet one take turns: the hard case for multiplexing. */
#include "bare/steps.h"

int workload(char **argv)
{
    const char *usage = "usage: phased-load PHASE_MS ROUNDS";
    long steps = STEPS_PER_MS * number_argument(argv[1], usage);
    long rounds = number_argument(argv[2], usage);
    struct pages pages = pages_map(REUSED_PAGES);
    for (long round = 0; round < rounds; round++) {
        for (long i = 0; i < steps; i++)
            busy_step(&pages);
        for (long i = 0; i < steps; i++)
            quiet_step();
    }
    return 0;
}
