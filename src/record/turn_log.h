/* What an event counted in its turns of a shuffled rotation, as sums that do not grow with them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/terms.h"

/* Events in a group. Within a larger one, correlations are not kept. */
#define DC_MAX_CORRELATED 16

/*
 * A rotation's wall time so far, less pauses. A stall is the time by which a switch was badly late,
 * because detcount did not get to run.
 */
struct dc_rotation_time {
    uint64_t elapsed_ns, stalled_ns;
    uint64_t in_switch_ns; /* the part of `stalled_ns` that fell within the latest switch */
};

/* All 0 in a run without stalls. */
struct dc_stall_sums {
    double count, length; /* of all turns, each weighted by the wall time that it stands for */
    double squares;       /* of the counts interpolated for the stalls that the event missed */
    /* By how much its own stalled turns fell short of the rate before them, and the squares. */
    double shortfall, shortfall_squares;
};

/* An event that counted in every turn, as seen in another's turns and in all. All 0 if none did. */
struct dc_check_sums {
    double count, length, largest, count_steps, cross_steps, length_steps;
    double joint_steps; /* the product of its steps and the other's */
    double all_count, all_length, all_steps;
};

struct dc_turn_sums {
    double turns;
    double first, largest; /* counts of single turns */
    /* Squares and product of the steps from each turn to the next, in count and in length. */
    double count_steps, cross_steps, length_steps;
    /* How its steps correlate with those of each earlier event that had the same turns. */
    unsigned earlier;
    float correlations[DC_MAX_CORRELATED - 1];
    struct dc_stall_sums stalls;
    struct dc_check_sums checks[DC_CHECKS];
};

/* The squares of the steps in what this rate leaves unexplained. */
double dc_residual_steps(const struct dc_turn_sums *sums, double rate);

/* A count, the workload's time that it took, and the wall time. */
struct dc_turn {
    double count, length, wall;
};

/* Adds turns up as they end. Starts zeroed. */
struct dc_turn_log {
    struct dc_turn_sums sums;
    uint64_t count, length;                 /* of all turns */
    double last_count, last_length;         /* of the latest in which the workload ran */
    double step;                            /* in the count, into the latest turn */
    double products[DC_MAX_CORRELATED - 1]; /* of its steps and each earlier event's */

    struct dc_turn previous;
    struct dc_turn punctual; /* all turns, less the share of each that was a stall */
    uint64_t stalled_ns;     /* that is accounted for */
};

/* A turn of a rotation that never stalls. */
void dc_turn_log_add(struct dc_turn_log *log, uint64_t count, uint64_t length);
/* A live turn has ended. `count` and `length` are the totals so far. */
void dc_turn_log_end(struct dc_turn_log *log, uint64_t count, uint64_t length,
                     struct dc_rotation_time began, struct dc_rotation_time now);
/* When a live run has ended. */
struct dc_turn_sums dc_turn_log_sums(const struct dc_turn_log *log, struct dc_rotation_time end);

/* For events that have the same turns: the first after each turn, and the second after the last. */
void dc_turn_logs_multiply(struct dc_turn_log *const *logs, size_t count);
void dc_turn_logs_correlate(struct dc_turn_log *const *logs, size_t count);

/* The same for a check. `seen` is its log of the event's turns, and `all` that of everyone's. */
void dc_turn_log_multiply_check(struct dc_turn_log *log, size_t check,
                                const struct dc_turn_log *seen);
void dc_turn_log_finish_check(struct dc_turn_log *log, size_t check, const struct dc_turn_log *seen,
                              const struct dc_turn_log *all);
