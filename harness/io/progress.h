/* A progress bar with the time left, on stderr if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool enabled, shown;
    uint64_t began, first_done, drawn;
};

/* Pass false where the workload's output would run through the bar. */
struct progress progress_new(bool wanted);
/* `context` is the progress, so that this fits a dc_observer. `detail` may be NULL. */
void progress_show(void *context, uint64_t done, uint64_t total, const char *detail);
void progress_clear(struct progress *progress);
