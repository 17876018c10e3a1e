#include "record/turn_log.h"

#include <math.h>

double dc_residual_steps(const struct dc_turn_sums *sums, double rate)
{
    return fmax(sums->count_steps - 2 * rate * sums->cross_steps + rate * rate * sums->length_steps,
                0);
}

void dc_turn_log_add(struct dc_turn_log *log, uint64_t count, uint64_t length)
{
    struct dc_turn_sums *sums = &log->sums;
    log->step = 0;
    log->count += count;
    log->length += length;
    /* The workload slept through it. */
    if (!length)
        return;
    if (sums->turns > 0) {
        double length_step = (double)length - log->last_length;
        log->step = (double)count - log->last_count;
        sums->count_steps += log->step * log->step;
        sums->cross_steps += log->step * length_step;
        sums->length_steps += length_step * length_step;
    } else {
        sums->first = (double)count;
    }
    sums->turns++;
    sums->largest = fmax(sums->largest, (double)count);
    log->last_count = (double)count;
    log->last_length = (double)length;
}

/* A stall between two turns is taken to have gone at their rate. Either may be empty. */
static void interpolate(struct dc_stall_sums *sums, uint64_t stall_ns, struct dc_turn before,
                        struct dc_turn after)
{
    double weight = (double)stall_ns / fmax(before.wall + after.wall, 1);
    double count = weight * (before.count + after.count);
    sums->count += count;
    sums->length += weight * (before.length + after.length);
    sums->squares += count * count;
}

/*
 * Stalls are weighed in wall time, which does not depend on the workload. In the workload's own
 * time, a turn that it nearly slept through would stand for far too much.
 */
void dc_turn_log_end(struct dc_turn_log *log, uint64_t count, uint64_t length,
                     struct dc_rotation_time began, struct dc_rotation_time now)
{
    struct dc_stall_sums *sums = &log->sums.stalls;
    count -= log->count;
    length -= log->length;
    /* Only the event's own clock tells whether it was on during a stall within a switch. */
    uint64_t trailing = length >= now.in_switch_ns ? now.in_switch_ns : 0;
    uint64_t leading = length - trailing >= began.in_switch_ns ? began.in_switch_ns : 0;
    uint64_t from = began.stalled_ns - leading, to = now.stalled_ns - now.in_switch_ns + trailing;
    double punctual = fmax((double)(now.elapsed_ns - now.stalled_ns) -
                               (double)(began.elapsed_ns - began.stalled_ns),
                           1);
    struct dc_turn turn = {(double)count, (double)length, punctual + (double)(to - from)};

    interpolate(sums, from - log->stalled_ns, log->previous, turn);
    double share = punctual / turn.wall;
    log->punctual.count += share * turn.count;
    log->punctual.length += share * turn.length;
    log->punctual.wall += punctual;
    sums->count += (1 - share) * turn.count;
    sums->length += (1 - share) * turn.length;
    if (to > from && log->last_length > 0) {
        double shortfall = log->last_count / log->last_length * turn.length - turn.count;
        sums->shortfall += shortfall;
        sums->shortfall_squares += shortfall * shortfall;
    }
    log->previous = turn;
    log->stalled_ns = to;
    /* A turn that is large because it was stretched is no burst. */
    double largest = fmax(log->sums.largest, share * turn.count);
    dc_turn_log_add(log, count, length);
    log->sums.largest = largest;
}

/* Punctual time fell to the groups at random, so all of it is scaled alike. */
struct dc_turn_sums dc_turn_log_sums(const struct dc_turn_log *log, struct dc_rotation_time end)
{
    struct dc_turn_sums sums = log->sums;
    if (!end.stalled_ns || !log->length)
        return sums;
    interpolate(&sums.stalls, end.stalled_ns - log->stalled_ns, log->previous, (struct dc_turn){0});
    double weight = (double)(end.elapsed_ns - end.stalled_ns) / log->punctual.wall;
    sums.stalls.count += weight * log->punctual.count;
    sums.stalls.length += weight * log->punctual.length;
    return sums;
}

void dc_turn_logs_multiply(struct dc_turn_log *const *logs, size_t count)
{
    for (size_t i = 0; count <= DC_MAX_CORRELATED && i < count; i++)
        for (size_t j = 0; j < i; j++)
            logs[i]->products[j] += logs[i]->step * logs[j]->step;
}

/* Of what the mean rates leave unexplained, given the product of the steps in the counts. */
static double covariance(const struct dc_turn_log *a, const struct dc_turn_log *b, double product)
{
    double of_a = (double)a->count / (double)a->length, of_b = (double)b->count / (double)b->length;
    return product - of_b * a->sums.cross_steps - of_a * b->sums.cross_steps +
           of_a * of_b * (a->sums.length_steps + b->sums.length_steps) / 2;
}

void dc_turn_logs_correlate(struct dc_turn_log *const *logs, size_t count)
{
    for (size_t i = 0; count <= DC_MAX_CORRELATED && i < count; i++) {
        struct dc_turn_log *a = logs[i];
        a->sums.earlier = (unsigned)i;
        for (size_t j = 0; j < i; j++) {
            const struct dc_turn_log *b = logs[j];
            double r =
                covariance(a, b, a->products[j]) /
                sqrt(covariance(a, a, a->sums.count_steps) * covariance(b, b, b->sums.count_steps));
            a->sums.correlations[j] = isfinite(r) ? (float)fmax(-1, fmin(r, 1)) : 0;
        }
    }
}

void dc_turn_log_multiply_check(struct dc_turn_log *log, size_t check,
                                const struct dc_turn_log *seen)
{
    log->sums.checks[check].joint_steps += log->step * seen->step;
}

void dc_turn_log_finish_check(struct dc_turn_log *log, size_t check, const struct dc_turn_log *seen,
                              const struct dc_turn_log *all)
{
    struct dc_check_sums *sums = &log->sums.checks[check];
    double count = (double)all->count, length = (double)all->length;
    *sums = (struct dc_check_sums){
        .count = (double)seen->count,
        .length = (double)seen->length,
        .largest = seen->sums.largest,
        .count_steps = seen->sums.count_steps,
        .cross_steps = seen->sums.cross_steps,
        .length_steps = seen->sums.length_steps,
        .joint_steps = sums->joint_steps,
        .all_count = count,
        .all_length = length,
        .all_steps = dc_residual_steps(&all->sums, count / fmax(length, 1)),
    };
}
