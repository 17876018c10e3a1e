#include "record/run.h"

#include <math.h>

void dc_turn_log_add(struct dc_turn_log *log, double count, double length)
{
    struct dc_turn_sums *sums = &log->sums;
    log->step = 0;
    /* The workload slept through it. */
    if (length <= 0)
        return;
    if (sums->turns > 0) {
        double count_step = count - log->last_count, length_step = length - log->last_length;
        log->step = count_step;
        sums->count_steps += count_step * count_step;
        sums->cross_steps += count_step * length_step;
        sums->length_steps += length_step * length_step;
    } else {
        sums->first = count;
    }
    sums->turns++;
    sums->largest = DC_MAX(sums->largest, count);
    log->count += count;
    log->length += length;
    log->last_count = count;
    log->last_length = length;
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
    double of_a = a->count / a->length, of_b = b->count / b->length;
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
