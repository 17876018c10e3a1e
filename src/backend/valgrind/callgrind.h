/* The sums in a profile that Callgrind wrote, and whether the program has tampered with them. */
#pragma once

#include "backend/reference.h"

/* What makes Callgrind write a process's last profile before an exec. */
#define DC_CALLGRIND_DUMP "dump before-exec"
#define DC_CALLGRIND_COLUMNS 13

/* Ends with a NULL name. */
extern const struct dc_pair dc_callgrind_events[];

enum dc_simulator {
    DC_SIMULATES_CACHES = 1 << 0,
    DC_SIMULATES_BRANCHES = 1 << 1,
};
/* The simulators that an event needs. */
unsigned dc_callgrind_needs(const char *event);

struct dc_callgrind_counts {
    uint64_t of[DC_CALLGRIND_COLUMNS];
};
void dc_callgrind_counts_add(struct dc_callgrind_counts *sum,
                             const struct dc_callgrind_counts *counts);
uint64_t dc_callgrind_count(const struct dc_callgrind_counts *counts, const char *event);

struct dc_callgrind {
    /* Counted as the threads ran. It leaves out signal handlers. */
    struct dc_callgrind_counts summary;
    /* Added up over the code. A block that the process was still in is put off to the next dump. */
    struct dc_callgrind_counts totals;
};

/* Adds all the file's dumps to the profile. False, adding nothing, unless the file is complete. */
bool dc_callgrind_add(struct dc_callgrind *profile, const char *path);

/* The better of the two sums. `signalled` says that a signal handler may have run. */
const struct dc_callgrind_counts *dc_callgrind_best(const struct dc_callgrind *profile,
                                                    bool signalled);

/* The client request with which a process threw counts away, by its log at -v -v; or NULL. */
const char *dc_callgrind_tampering(const char *log_path);
