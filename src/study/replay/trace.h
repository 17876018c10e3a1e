/* Unmultiplexed intervals, checked and made ready for a replay. */
#pragma once

#include "record/dataset.h"

/* Totals since the start of a run. */
struct dc_trace_point {
    uint64_t count, ns;
};
/* One run: a point for its start, and one for the end of each interval. */
typedef DC_ARRAY(struct dc_trace_point) dc_recording;

/* One event. It has no recordings if it could not be counted. */
struct dc_track {
    const struct dc_series *series;
    DC_ARRAY(dc_recording) recordings;
    const struct dc_track *checks[DC_CHECKS]; /* from the same runs; or NULL */
    double scale;                             /* units per count */
    bool has_raw; /* the counts are the counter's own, not small parts of a printed figure */
};

struct dc_trace {
    DC_ARRAY(struct dc_track) tracks;
    uint64_t interval_ns; /* the usual time from one reading to the next */
    size_t max_intervals; /* in one recording */
    size_t max_recordings;
    size_t events; /* of one workload at one place */
    struct dc_findings findings;
};

/* Fails on a dataset without intervals, or with multiplexed ones. The trace points into it. */
int dc_trace_from(struct dc_pool *pool, const struct dc_dataset *dataset, struct dc_trace *trace,
                  struct dc_error *error);
