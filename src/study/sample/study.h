/* Samples a workload, and judges how wrong its sampled total and its profile are. */
#pragma once

#include "analysis/profile/period.h"
#include "analysis/profile/sampled_total.h"
#include "base/number.h"
#include "measure/session.h"
#include "record/run_warnings.h"
#include "study/event_key.h"

/* The kernel's timer fires no more often than this, whatever the period of a clock. */
#define DC_CLOCK_FLOOR (10 * DC_US)
/* AMD's IBS drops the low bits of a period. */
#define DC_IBS_STEP 16

struct dc_sample_request {
    struct dc_configuration config; /* with one set, and its privileges and modes given */
    DC_ARRAY(struct dc_sample_rate) rates;
    size_t pages; /* of each ring; 0 for the default */
    bool wants_data;
    double accuracy;
    uint64_t seed;
};

/* What makes an event's samples. */
enum dc_trigger {
    DC_BY_KERNEL, /* the event's own code, so that every one can be sampled */
    DC_BY_TIMER,
    DC_BY_PMU,
    DC_BY_IBS,
};

/* One event at one privilege, however often it is listed. */
struct dc_sample_subject {
    const struct dc_planned_event *planned;
    enum dc_trigger trigger;
    struct dc_sampling *reference;
    double events, cpu_ns;   /* in runs that only count it; `events` may be NaN */
    bool reference_is_sound; /* it lost next to nothing and was not throttled */
    struct dc_period_advice advice;
    const struct dc_sampling *recommended; /* at that period or just below; or NULL */
};

typedef DC_ARRAY(long double) dc_walls;

/* One event, sampled at one sample rate in one mode. */
struct dc_sampling {
    struct dc_sample_subject *subject; /* NULL if the event can't be sampled */
    const struct dc_planned_event *planned;
    const struct dc_plan_cell *cell;
    struct dc_sample_rate rate;
    bool wants_data;

    dc_sampled_runs runs;
    dc_histograms profiles; /* for each run */
    dc_walls walls;
    size_t failed;
    double in_kernel; /* samples */
    bool ring_filled;
    struct dc_histogram data[DC_DATA_VIEWS];

    struct dc_sampled_total total;
    struct dc_histogram profile; /* of all runs */
    struct dc_distortion distortion;
    struct dc_bounded overhead;
    /* Where it is multiplexed: the same sample rate without that, and whether it made a difference.
     */
    struct dc_sampling *unmultiplexed;
    bool shares_moved;
    /* Where it is in step with a loop: a sample rate nearby that was tried and is not. */
    const struct dc_sampling *out_of_step;
};
typedef DC_ARRAY(struct dc_sampling *) dc_samplings;

struct dc_sample_study {
    struct dc_pool *pool;
    const struct dc_sample_request *request;
    struct dc_experiment experiment;
    struct dc_session session;
    const struct dc_machine *machine;
    uint64_t max_per_second; /* kernel.perf_event_max_sample_rate */

    DC_ARRAY(struct dc_sample_subject *) subjects;
    dc_samplings rows; /* those that were asked for */
    dc_samplings all;  /* with those that serve to judge them */
    DC_ARRAY(struct dc_sample_pass) passes;
    dc_walls bare_walls; /* of runs without any event */
    struct dc_run_tally tally;

    struct dc_sample_names names;
    bool lost_sideband, loss_is_rough;
    struct dc_findings findings;
};

/*
 * Tries the events, and makes the rows, still empty, and the findings on those that can't be
 * sampled. Close the study even if this fails.
 */
int dc_sample_open(struct dc_pool *pool, const struct dc_sample_request *request,
                   struct dc_sample_study *study, struct dc_error *error);
/* Makes the runs, and fills in the rows and the findings. */
int dc_sample_run(struct dc_sample_study *study, struct dc_error *error);
/* Slow after tracepoints, so print the report first. */
void dc_sample_close(struct dc_sample_study *study);

/* "page-faults:u" */
const char *dc_subject_label(struct dc_pool *pool, const struct dc_planned_event *planned);
/* "period 1,009" or "4,000 Hz" */
const char *dc_rate_text(struct dc_pool *pool, struct dc_sample_rate rate);
