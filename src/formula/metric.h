/* Named formulas in perf's syntax: perf's own, a file's, and a few that need no perf. */
#pragma once

#include "base/finding.h"
#include "base/map.h"
#include "base/text.h"

/* Where a metric is from. Its formula refers only to others from the same. */
#define DC_FROM_BUILT_IN "built-in"
#define DC_FROM_FILE "metric-file"
#define DC_FROM_PERF "perf"
#define DC_FROM_TABLES "event-tables"

struct dc_metric {
    const char *name, *formula, *from;
    const char *description; /* or NULL */
    const char *pmu;         /* the core type that it is for, on a hybrid machine; or NULL */
    dc_strings groups;
    double scale;       /* 0 where perf does not tell it, which is taken as 1 */
    const char *unit;   /* or NULL */
    double most;        /* its largest possible value, or 0 */
    bool is_top_down;   /* a share of the pipeline's slots or cycles, in a tree of them */
    const char *parent; /* in that tree; NULL at its top */

    bool is_shown;     /* it gets rows; the others serve only as operands */
    bool is_optional;  /* it came with a group, and is left out if its events are lacking */
    bool is_saved;     /* it is from a result file */
    bool is_ambiguous; /* it was given twice, with different formulas */
    struct dc_metric *namesake;
};

/* Starts zeroed. */
struct dc_metrics {
    struct dc_metric **at;
    size_t len, cap;
    struct dc_map by_name; /* from lower case to the last of a chain of namesakes */
};

/* Adds a shallow copy, unless one has its name, origin and PMU. Gives the one that is kept. */
struct dc_metric *dc_metrics_add(struct dc_pool *pool, struct dc_metrics *metrics,
                                 const struct dc_metric *metric);
/* The same for all of `more`. One that disagrees with the kept one makes that ambiguous. */
void dc_metrics_merge(struct dc_pool *pool, struct dc_metrics *metrics,
                      const struct dc_metrics *more);
bool dc_metrics_agree(const struct dc_metric *a, const struct dc_metric *b);
/* The chain of those with this name in any case, or NULL. */
struct dc_metric *dc_metrics_named(const struct dc_metrics *metrics, const char *name);
/* What a name means in the formula of `user`: NULL for an event. */
const struct dc_metric *dc_metric_referred(const struct dc_metrics *metrics,
                                           const struct dc_metric *user, const char *name);
/* Whether its unit is a percentage. */
bool dc_metric_is_share(const struct dc_metric *metric);

/* The metrics that can't be had. Starts zeroed. */
struct dc_left_out {
    dc_strings names;
    struct dc_reason why; /* for the first */
};
/* For the cause in `error`. It fails, naming the metric, unless that is optional. */
int dc_leave_out(struct dc_pool *pool, struct dc_left_out *left_out, const struct dc_metric *metric,
                 struct dc_error *error);
/* Fails if a group was asked for and no metric is `kept`; otherwise adds a finding. */
int dc_note_left_out(struct dc_pool *pool, const struct dc_left_out *left_out, bool kept,
                     struct dc_findings *findings, struct dc_error *error);
