/* Four functions fault in turn, so a sampling period that is a multiple of 4 sees only one. */
#include "bare/steps.h"

/* Each stores its own value, or the compiler would fold them into one. */
#define FAULTING_FUNCTION(name, value)                                                             \
    static __attribute__((noinline)) void name(volatile char *page)                                \
    {                                                                                              \
        *page = (value);                                                                           \
    }

FAULTING_FUNCTION(fault_a, 1)
FAULTING_FUNCTION(fault_b, 2)
FAULTING_FUNCTION(fault_c, 3)
FAULTING_FUNCTION(fault_d, 4)

int workload(char **argv)
{
    long rounds = argv[1] ? number_argument(argv[1], "usage: four-functions [ROUNDS]") : 10000;
    struct pages pages = pages_map(REUSED_PAGES);
    for (long round = 0; round < rounds; round++) {
        fault_a(pages_take(&pages));
        fault_b(pages_take(&pages));
        fault_c(pages_take(&pages));
        fault_d(pages_take(&pages));
    }
    return 0;
}
