/* One row of figures for each series. A figure that does not exist is NaN. */
#pragma once

#include "plan/rotation.h"
#include "record/dataset.h"

enum dc_verdict {
    DC_VERDICT_UNKNOWN,
    DC_VERDICT_DETERMINISTIC,
    DC_VERDICT_ZERO,
    DC_VERDICT_NEAR_DETERMINISTIC,
    DC_VERDICT_VARIABLE,
};
extern const char *const dc_verdict_names[];

/* Of (twin - off) / off, between their means. Infinite where the `off` mean is or may be 0. */
struct dc_disturbance {
    enum {
        DC_DISTURBANCE_NO_SIGN,
        DC_DISTURBANCE_POSSIBLE, /* a side has one run, so the noise is unknown */
        DC_DISTURBANCE_LIKELY,   /* rotation is known to disturb the event */
        DC_DISTURBANCE_SHOWN,    /* it is beyond the noise */
    } evidence;
    double share, low, high;
};

/* Of (scaled - truth) / truth, over the runs that got a turn. */
struct dc_scaling_error {
    size_t runs; /* 0: the row has no error, and the rest means nothing */
    enum dc_truth truth;
    const struct dc_series *truth_series; /* a truth from other runs, or NULL */
    size_t truth_runs;
    double bias, bias_low, bias_high;
    double mean_abs, p95_abs, max_abs, noise_floor;
    double abs_stddev; /* of the errors' sizes */
    size_t run_intervals, withheld;
    double covered, half_width;
    struct dc_disturbance disturbance;
};

/* Of the mean wall time, against that of the `off` runs. */
struct dc_slowdown {
    double share, low, high;
};

/* One value and how many runs gave it. */
struct dc_value_count {
    long double value;
    size_t runs;
};
#define DC_TALLIES 4

struct dc_row {
    const struct dc_series *series;
    const struct dc_run_index *run_index; /* which has its runs' rounds; or NULL */
    enum dc_status status;
    size_t runs, uncounted, distinct;
    long double mean, median, min, max, raw_mean, overcount;
    double stddev, cv, running;
    double calls, overhead; /* of a region: the means of struct dc_calls */
    double seconds;         /* mean time enabled */
    bool multiplexed;       /* some run counted it for less than the whole time */
    enum dc_verdict verdict;
    double outlier_bound, low, high;
    struct dc_value_count commonest[DC_TALLIES]; /* most frequent first; unused ones have no runs */
    struct dc_scaling_error error;
    struct dc_slowdown slowdown;
    double switch_ns;        /* what the workload lost to one, where turns were paced for that */
    struct dc_slices slices; /* as fixed, or as paced for that mean; 0 where unknown */
    /* A finding by which its own counts, or those of the row that is its truth, are wrong. */
    const struct dc_finding *invalid, *invalid_truth;
};

struct dc_summary {
    const struct dc_dataset *dataset;
    DC_ARRAY(struct dc_row) rows; /* in the order of the dataset's series, but parts last */
    struct dc_findings findings;
};

/* The figures of one series on its own: no error and no overcount. */
struct dc_row dc_describe(const struct dc_series *series);

/* Fails unless the text of --expect, EVENT=N, names a row or a formula of the dataset. */
int dc_expectation_check(const struct dc_dataset *dataset, const char *text,
                         struct dc_error *error);

/* Everything, in the dataset's pool. Adds the rows of `derive` and applies `expect` first. */
int dc_summarize(struct dc_dataset *dataset, struct dc_summary *summary, struct dc_error *error);
