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
    size_t truth_runs; /* behind a separate truth */
    double bias, bias_low, bias_high;
    double mean_abs, p95_abs, max_abs, noise_floor;
    size_t bars, withheld;
    double covered, half_width;
};

/* One value and how many runs gave it. */
struct dc_tally {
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
    struct dc_tally commonest[DC_TALLIES]; /* most frequent first; unused ones have no runs */
    struct dc_scaling_error error;
};

struct dc_summary {
    const struct dc_dataset *dataset;
    DC_ARRAY(struct dc_row) rows; /* in the order of the dataset's series */
    dc_strings notes;             /* the dataset's, and one for each surprise */
};

/* The figures of one series on its own: no error and no overcount. */
struct dc_row dc_describe(const struct dc_series *series);

/* Everything, in the dataset's pool. Adds the rows of `derive` and applies `expect` first. */
int dc_summarize(struct dc_dataset *dataset, struct dc_summary *summary, struct dc_error *error);
