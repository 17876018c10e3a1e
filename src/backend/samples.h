/* The request of a job whose back end samples, and what comes of it. */
#pragma once

#include "record/turn_log.h"
#include "symbol/address_maps.h"
#include "symbol/profile.h"

/* How often to sample: every `value` events, or `value` times a second. 0 only counts. */
struct dc_sample_rate {
    uint64_t value;
    bool is_frequency;
};

/* Ways to add up the data addresses of samples. */
enum dc_data_view { DC_DATA_PLACES, DC_DATA_REGIONS, DC_DATA_LEVELS, DC_DATA_VIEWS };

/* What the bins of profiles stand for. All runs share it, so that their bins agree. */
struct dc_sample_names {
    struct dc_object_cache objects;
    struct dc_locations functions, data[DC_DATA_VIEWS];
};

/* One event in one run, as the kernel gave it. */
struct dc_sampled_run {
    uint64_t samples, lost, throttles;
    uint64_t periods; /* of the samples that were kept, added up */
    uint64_t count, running, clock;
    uint64_t turns; /* the sum of all, where detcount multiplexes; or 0 */
    struct dc_stall_sums stalls;
    bool was_late;
    uint64_t tasks;
    bool has_twin;
    uint64_t twin;
};

/* The caller sets the first block. */
struct dc_event_samples {
    struct dc_sample_rate rate; /* by period or by frequency, but alike in one run */
    bool wants_twin;            /* an always-on copy that only counts, where the event can */
    bool wants_data;

    struct dc_sampled_run totals;
    struct dc_histogram code, data[DC_DATA_VIEWS];
    uint64_t in_kernel;
};

/* The caller sets the first block. */
struct dc_samples {
    struct dc_event_samples *events; /* for each of the pass's */
    size_t pages;                    /* of each ring; 0 for as many as are useful and allowed */
    struct dc_sample_names *names;

    bool ring_filled;   /* samples can be lost without that, too */
    bool loss_is_rough; /* the kernel lacks PERF_FORMAT_LOST */
    bool lost_sideband; /* a mapping, fork or exec may have been missed */
};
