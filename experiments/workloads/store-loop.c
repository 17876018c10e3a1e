/* Stores to variable i of eight exactly (i + 1) x N times, evenly over the run. */
#include <linux/mman.h>

#include "bare/bare.h"
#include "known.h"

int workload(char **argv)
{
    long rounds = number_argument(argv[1], "usage: store-loop ROUNDS");
    long address =
        bare_syscall(__NR_mmap, STORE_LOOP_ADDRESS, STORE_LOOP_VARIABLES * sizeof(long),
                     PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (address != STORE_LOOP_ADDRESS)
        quit(1, "can't map the variables at their fixed address");
    volatile long *variables = (volatile long *)address;
    for (long round = 0; round < rounds; round++)
        for (int first = 0; first < STORE_LOOP_VARIABLES; first++)
            for (int i = first; i < STORE_LOOP_VARIABLES; i++)
                variables[i] = round;
    return 0;
}
