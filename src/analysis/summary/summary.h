/* One row of figures for each series. A figure that does not exist is NaN. */
#pragma once

#include "record/dataset.h"

enum dc_verdict {
    DC_VERDICT_UNKNOWN,
    DC_VERDICT_DETERMINISTIC,
    DC_VERDICT_ZERO,
    DC_VERDICT_NEAR_DETERMINISTIC,
    DC_VERDICT_VARIABLE,
};
extern const char *const dc_verdict_names[];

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
};

/* One value and how many runs gave it. */
struct dc_value_count {
    long double value;
    size_t runs;
};
#define DC_TALLIES 4

struct dc_row {
    const struct dc_series *series;
    enum dc_status status;
    size_t runs, uncounted, distinct;
    long double mean, median, min, max, raw_mean, overcount;
    double stddev, cv, running;
    double seconds;   /* mean time enabled */
    bool multiplexed; /* some run counted it for less than the whole time */
    enum dc_verdict verdict;
    double outlier_bound, low, high;
    struct dc_value_count commonest[DC_TALLIES]; /* most frequent first; unused ones have no runs */
    struct dc_scaling_error error;
    /* A finding by which its own counts, or those of the row that is its truth, are wrong. */
    const struct dc_finding *invalid, *invalid_truth;
};

struct dc_summary {
    const struct dc_dataset *dataset;
    DC_ARRAY(struct dc_row) rows; /* in the order of the dataset's series */
    struct dc_findings findings;
};

/* The figures of one series on its own: no error and no overcount. */
struct dc_row dc_describe(const struct dc_series *series);

/* --expect EVENT=N. */
struct dc_expectation {
    const char *event;
    long double count;
};
/* Fails unless some row of the dataset is that event. */
int dc_expectation_parse(const struct dc_dataset *dataset, const char *text,
                         struct dc_expectation *expectation, struct dc_error *error);

/* Everything, in the dataset's pool. Adds the rows of `derive` and applies `expect` first. */
int dc_summarize(struct dc_dataset *dataset, struct dc_summary *summary, struct dc_error *error);
