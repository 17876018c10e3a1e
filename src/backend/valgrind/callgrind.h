/* The sums in a profile that Callgrind wrote. */
#pragma once

#include "backend/reference.h"

struct dc_callgrind {
    /* Counted as the threads ran. It leaves out signal handlers. */
    struct dc_totals summary;
    /* Added up over the code. A block that the process was still in is put off to the next dump. */
    struct dc_totals totals;
};

/* Adds the file's sums to the profile. False, adding nothing, unless the file is complete. */
bool dc_callgrind_add(struct dc_callgrind *profile, const char *path);

/* The better of the two sums. `signalled` says that a signal handler may have run. */
const struct dc_totals *dc_callgrind_best(const struct dc_callgrind *profile, bool signalled);
