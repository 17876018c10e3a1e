/* From the names of -M to metrics. */
#pragma once

#include "formula/metric.h"
#include "machine/machine.h"

struct dc_metric_request {
    dc_strings names;         /* of metrics and groups */
    dc_strings files;         /* --metric-file */
    const char *event_tables; /* a pmu-events folder, or NULL to ask perf */
    dc_pairs constants;       /* --constant, by their names in formulas */
};

/*
 * Marks as shown those that are named. `metrics` may hold those of a result file, which come before
 * perf's, and gains all of each source that had to be read.
 */
int dc_metrics_select(struct dc_pool *pool, const struct dc_metric_request *request,
                      const struct dc_machine *machine, struct dc_metrics *metrics,
                      struct dc_error *error);

/* Those of every source. `missing` says why perf's are not among them, if they aren't. */
int dc_metrics_list(struct dc_pool *pool, const struct dc_metric_request *request,
                    const struct dc_machine *machine, struct dc_metrics *metrics,
                    struct dc_reason *missing, struct dc_error *error);
