/* Phases timed by the clock, so that they stay in step with a rotation: the worst case. */
#include <linux/time.h>

#include "bare/steps.h"

static long now(void)
{
    struct __kernel_timespec time = {0};
    bare_syscall(__NR_clock_gettime, CLOCK_MONOTONIC, (long)&time, 0, 0, 0, 0);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

int workload(char **argv)
{
    const char *usage = "usage: lockstep-load PHASE_MS ROUNDS";
    long phase = 1000000 * number_argument(argv[1], usage);
    long rounds = number_argument(argv[2], usage);
    struct pages pages = pages_map(REUSED_PAGES);
    long deadline = now();
    for (long round = 0; round < rounds; round++) {
        for (deadline += phase; now() < deadline;)
            quiet_step();
        for (deadline += phase; now() < deadline;) {
            *pages_take(&pages) = 1;
            idle_syscall();
        }
    }
    return 0;
}
