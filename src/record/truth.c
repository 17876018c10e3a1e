#include "record/truth.h"

#include <math.h>

/* Between the mean lengths of runs that may be of one command. */
#define MAX_LENGTH_RATIO 1.2

bool dc_workload_is_system_wide(const char *workload)
{
    return dc_same(workload, "system wide") || dc_starts_with(workload, "CPU(s) ");
}

bool dc_workload_is_watched(const char *workload)
{
    return dc_workload_is_system_wide(workload) || dc_starts_with(workload, "process id ") ||
           dc_starts_with(workload, "thread id ");
}

bool dc_series_left_core_type(const struct dc_series *series)
{
    dc_each (reading, &series->readings)
        if (reading->flags & DC_READING_CORE_TYPE)
            return true;
    return false;
}

bool dc_reading_has_length(const struct dc_reading *reading)
{
    return reading->enabled &&
           !(reading->flags & DC_READING_NO_TIMES && reading->enabled == DC_NOMINAL_TIME);
}

/* NaN if no run has a known length. */
static double mean_length(const struct dc_series *series)
{
    double sum = 0, runs = 0;
    dc_each (reading, &series->readings) {
        if (!dc_reading_has_length(reading))
            continue;
        sum += (double)reading->enabled;
        runs++;
    }
    return runs ? sum / runs : NAN;
}

bool dc_series_can_be_truth(const struct dc_series *off, const struct dc_series *multiplexed)
{
    const char *workload = off->key.workload;
    if (dc_series_left_core_type(multiplexed))
        return false;
    if (!workload || (!dc_same(workload, DC_UNNAMED) && !dc_workload_is_watched(workload)))
        return true;
    double a = mean_length(off), b = mean_length(multiplexed);
    return !(a > MAX_LENGTH_RATIO * b || b > MAX_LENGTH_RATIO * a);
}
