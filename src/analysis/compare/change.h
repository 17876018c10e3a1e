/* How one mean differs from another. Intervals are at 95%; a figure that does not exist is NaN. */
#pragma once

#include "analysis/stats.h"
#include "analysis/summary/summary.h"

enum dc_change_kind {
    DC_CHANGE_IDENTICAL, /* no run of either side differs */
    DC_CHANGE_HIGHER,
    DC_CHANGE_LOWER,
    DC_CHANGE_UNDETECTABLE,
    DC_CHANGE_UNKNOWN,        /* there is a difference of means, but no interval for it */
    DC_CHANGE_NOT_COMPARABLE, /* there is not even that */
};
extern const char *const dc_change_names[];

struct dc_change {
    enum dc_change_kind kind;
    const char *why; /* for the last two findings: a clause */
    bool exact;      /* neither side varies, so the intervals have no width */
    size_t pairs;    /* the rounds that it is from; 0 where the sides were measured separately */
    bool
        drifts; /* they were, and the spreads are widened since the count depends on time or load */
    struct dc_moments from, to; /* both in the unit of `from` */
    long double difference;
    double margin;           /* of the difference, by the paired t-test or Welch's */
    double share, low, high; /* the difference over the size of the first mean */
};

struct dc_change dc_change_between(struct dc_moments from, struct dc_moments to);

/* These check first that the rows can be compared at all. */
struct dc_change dc_change_of_count(struct dc_pool *pool, const struct dc_row *from,
                                    const struct dc_row *to);
struct dc_change dc_change_of_error(const struct dc_row *from, const struct dc_row *to);

/* What turns a value in one unit into the other: 1 for the same, NaN if nothing does. */
long double dc_unit_factor(const char *from, const char *to);

/* Why a row's mean is not a count that can be trusted, as a clause; or NULL. */
const char *dc_row_flaw(const struct dc_row *row);
/*
 * Names the invalid finding behind a figure of these rows, as a clause; or gives NULL. Either row
 * may be NULL, and `from` is called `from_name`. `of_error`: the figure also rests on their truths.
 */
const char *dc_why_invalid(struct dc_pool *pool, const struct dc_row *from, const char *from_name,
                           const struct dc_row *to, bool of_error);
