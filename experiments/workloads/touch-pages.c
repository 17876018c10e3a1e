/* N more pages are exactly N more user-mode page faults. */
#include "bare/bare.h"

int workload(char **argv)
{
    long count = number_argument(argv[1], "usage: touch-pages PAGES");
    struct pages pages = pages_map(count);
    for (long i = 0; i < count; i++)
        *pages_take(&pages) = 1;
    return 0;
}
