#include "analysis/drift.h"

#include <fnmatch.h>
#include <math.h>

/* These are from comparing programs with themselves, as scripts/bench/comparing.py does. */
#define SHARED_VARIANCE 0.5 /* for each unit of that among the runs */
#define MAX_SHARED_CV 0.12  /* a wider spread comes from odd runs, which do average out */
#define MAX_DRIFT_FACTOR 1.4

bool dc_may_drift(const struct dc_series *series)
{
    static const char *const units[] = {"[num]s", "[num]sec", "s", "sec*", "Joules"};
    static const char *const events[] = {
        "*-clock*",       "*_time", "*cycles*",    "*clk*",        "*slots*",      "*topdown*",
        "*stall*",        "msr/*",  "*energy*",    "*cache-miss*", "*cache-ref*",  "*load-misses*",
        "*store-misses*", "LLC-*",  "*-switches*", "cs",           "*migrations*", "sched:*",
        "irq*",           "ipi:*",  "timer:*",
    };
    const struct dc_method *method = &series->method;
    if (dc_same(method->source, DC_SOURCE_DERIVED))
        return method->derived_from_time;
    for (size_t i = 0; method->unit && i < DC_LENGTH(units); i++)
        if (fnmatch(units[i], method->unit, 0) == 0)
            return true;
    /* A system call is the program's own doing, whatever it is called. */
    for (size_t i = 0; i < DC_LENGTH(events) && !dc_starts_with(series->key.event, "syscalls:");
         i++)
        if (fnmatch(events[i], series->key.event, FNM_CASEFOLD) == 0)
            return true;
    return method->system_wide || method->attached;
}

struct dc_moments dc_with_drift(struct dc_moments sample)
{
    double shared =
        fmin(sample.stddev * sqrt(SHARED_VARIANCE), MAX_SHARED_CV * fabs((double)sample.mean));
    sample.stddev = hypot(sample.stddev, shared * sqrt((double)sample.n));
    return sample;
}

bool dc_within_drift(long double from, long double to)
{
    return to / from < MAX_DRIFT_FACTOR && to / from > 1 / MAX_DRIFT_FACTOR;
}

void dc_add_drift_finding(struct dc_pool *pool, struct dc_findings *findings,
                          const struct dc_key *row)
{
    dc_finding_add_row(
        pool, findings, DC_CODE_DRIFT, row,
        "depends on time or load, which may have changed between the "
        "measurements, so the interval is widened.",
        "Measure both in the same rounds: detcount run --command 'A' --command 'B'.");
}
