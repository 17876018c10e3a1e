#include "record/run.h"

void dc_turn_log_add(struct dc_turn_log *log, double count, double length)
{
    struct dc_turn_sums *sums = &log->sums;
    /* The workload slept through it. */
    if (length <= 0)
        return;
    if (sums->turns > 0) {
        double count_step = count - log->last_count, length_step = length - log->last_length;
        sums->count_steps += count_step * count_step;
        sums->cross_steps += count_step * length_step;
        sums->length_steps += length_step * length_step;
    } else {
        sums->first = count;
    }
    sums->turns++;
    sums->largest = DC_MAX(sums->largest, count);
    log->last_count = count;
    log->last_length = length;
}
