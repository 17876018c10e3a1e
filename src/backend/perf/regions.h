/* The counters that each thread with markers gets for itself, beside those of the whole run. */
#pragma once

#include "backend/markers.h"
#include "counter/fd_set.h"

/* Set `twins`, and zero the rest. */
struct dc_perf_regions {
    const struct dc_event_fds *const *twins; /* of the whole run, for each event */
    uint64_t *costs;                         /* of an empty segment, for each word of a reading */
};

/* In perf.c. */
struct dc_perf_regions *dc_perf_regions_of(const struct dc_job *job);

extern const struct dc_region_counter dc_perf_region_counter;
