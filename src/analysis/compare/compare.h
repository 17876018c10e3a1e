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
