/* Sets of results side by side. The first is the reference. */
#pragma once

#include "analysis/summary/summary.h"

struct dc_side {
    const char *label;
    const struct dc_summary *summary;
};
typedef DC_ARRAY(struct dc_side) dc_sides;

/* The rows that mean the same thing. */
struct dc_compared_row {
    struct dc_key key;          /* what they share; two names of one workload read "a vs b" */
    const struct dc_row **rows; /* one for each side; NULL where it has none */
};

/* Something about how the results were had that is not the same on every side. */
struct dc_difference {
    const char *name;  /* of a row's field, or of a fact about the machine */
    const char *what;  /* the same, with its workload where there are several */
    dc_strings values; /* one for each side; NULL where it is not known */
};

struct dc_comparison {
    /* Where the sides are parts of one summary: that, and DC_BY_WORKLOAD or a parameter's name. */
    const struct dc_summary *whole;
    const char *by;
    dc_sides sides;
    DC_ARRAY(struct dc_compared_row) lines;
    DC_ARRAY(struct dc_difference) differences;
    bool other_machine; /* a fact that two sides both know about their machines differs */
};

/*
 * Rows pair when their keys are equal, so never across privileges or modes. Two things may differ,
 * and are then among the differences: the workload's name where each side has only one, and the
 * counters, slots and slice where no side tried several.
 */
struct dc_comparison dc_compare(struct dc_pool *pool, dc_sides sides);

#define DC_BY_WORKLOAD "workload"
#define DC_MAX_PARTS 256

/* A side for each workload, or for each value of a parameter, in the order that they come. */
int dc_compare_by(struct dc_pool *pool, const struct dc_summary *summary, const char *by,
                  struct dc_comparison *comparison, struct dc_error *error);
/* Fails if that many sides are more than it takes. */
int dc_check_parts(size_t count, struct dc_error *error);
/* Rows pair as in dc_compare, but for the parameter `by`. For dc_compare_by. */
void dc_comparison_fill(struct dc_pool *pool, struct dc_comparison *comparison);
