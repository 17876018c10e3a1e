/* Two functions take turns by the clock, so a rotation in step with them samples only one. */
#include <linux/time.h>

#include "bare/steps.h"

/* Each stores its own value, or the compiler would fold them into one. */
#define PHASE(name, value)                                                                         \
    static __attribute__((noinline)) void name(struct pages *pages, long deadline)                 \
    {                                                                                              \
        while (now() < deadline) {                                                                 \
            *pages_take(pages) = (value);                                                          \
            for (volatile int i = 0; i < 1000; i++)                                                \
                continue;                                                                          \
        }                                                                                          \
    }

static long now(void)
{
    struct __kernel_timespec time = {0};
    bare_syscall(__NR_clock_gettime, CLOCK_MONOTONIC, (long)&time, 0, 0, 0, 0);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

PHASE(first_phase, 1)
PHASE(second_phase, 2)

int workload(char **argv)
{
    const char *usage = "usage: two-phases PHASE_MS ROUNDS";
    long phase = 1000000 * number_argument(argv[1], usage);
    long rounds = number_argument(argv[2], usage);
    struct pages pages = pages_map(REUSED_PAGES);
    for (long start = now(); rounds > 0; rounds--, start += 2 * phase) {
        first_phase(&pages, start + phase);
        second_phase(&pages, start + 2 * phase);
    }
    return 0;
}
