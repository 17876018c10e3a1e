#include "analysis/summary/disturbance.h"

#include <fnmatch.h>
#include <math.h>

#include "analysis/stats.h"

/* At 95%, one row in twenty would be a false alarm. */
#define CONFIDENCE 0.99
#define MIN_SIZE 0.001
#define MIN_SHARE_OF_ERROR 0.5
#define LARGE_SIZE 0.1

static struct dc_moments twin_moments(const struct dc_series *series)
{
    struct dc_pool *pool = dc_pool_new();
    long double *counts = dc_new(pool, long double, series->truths.len);
    size_t n = 0;
    dc_each (truth, &series->truths)
        if (!isnan(*truth))
            counts[n++] = *truth;
    struct dc_moments moments = dc_moments_of(counts, n);
    dc_pool_free(pool);
    return moments;
}

void dc_measure_disturbance(struct dc_row *row, const struct dc_row *off)
{
    struct dc_disturbance *disturbance = &row->error.disturbance;
    struct dc_moments alone = {off->runs, off->mean, off->stddev}, twin = twin_moments(row->series);
    double difference = (double)(twin.mean - alone.mean), size = fabs((double)alone.mean);
    double margin = dc_difference_margin(alone, twin);
    disturbance->share = difference != 0 ? difference / size : 0;
    if (isnan(margin)) {
        disturbance->evidence = DC_DISTURBANCE_POSSIBLE;
        return;
    }
    if (!dc_share_interval(alone, twin, margin, &disturbance->low, &disturbance->high)) {
        /* The `off` mean may be 0, so only an end that faces 0 has a bound. */
        double largest = size + dc_mean_margin(alone);
        disturbance->low = difference > margin ? (difference - margin) / largest : -INFINITY;
        disturbance->high = difference < -margin ? (difference + margin) / largest : INFINITY;
    }
    if (fabs(difference) > dc_difference_margin_at(CONFIDENCE, alone, twin))
        disturbance->evidence = DC_DISTURBANCE_SHOWN;
}

/* Whether it sees the workload being interrupted, and detcount being woken. */
static bool counts_interruptions(const struct dc_series *series)
{
    static const struct {
        const char *pattern;
        bool in_user_mode;
    } events[] = {
        {"task-clock", true},    {"cpu-clock", true},    {"*cycles*", true},
        {"instructions", false}, {"branch*", false},     {"context-switches", false},
        {"cs", false},           {"*migrations", false}, {"sched:*", false},
        {"irq*", false},         {"ipi:*", false},       {"timer:*", false},
    };
    const struct dc_key *key = &series->key;
    if (!dc_same(series->method.source, DC_SOURCE_PERF_EVENT))
        return false;
    for (size_t i = 0; i < DC_LENGTH(events); i++)
        if ((events[i].in_user_mode || key->privilege != DC_USER) &&
            fnmatch(events[i].pattern, key->event, 0) == 0)
            return true;
    return series->method.system_wide;
}

static bool counts_switching(const struct dc_series *series)
{
    return dc_detcount_rotates(series->key.mux) && counts_interruptions(series);
}

void dc_observe_probes(const struct dc_observer *observer, const struct dc_row *row)
{
    const struct dc_series *series = row->series;
    if (!series->method.probed || !row->runs)
        return;
    if (series->key.region && row->calls == 0)
        dc_finding_cover(
            observer->summary->dataset->pool,
            dc_finding_add(
                observer->summary->dataset->pool, &observer->summary->findings,
                DC_CODE_NEVER_CALLED,
                dc_format(observer->scratch,
                          "The function '%s' is there but was never called. Its callers "
                          "may have inlined it.",
                          series->key.region),
                "Mark it __attribute__((noinline)) or #[inline(never)], or name its caller."),
            &series->key);
    else if (!series->key.region && counts_interruptions(series))
        dc_observe(observer, DC_CODE_PROBES_COUNTED,
                   "the probes of --function stop a thread twice for each call, and the whole "
                   "run's count has that work too.",
                   "Measure the whole run without --function.");
}

void dc_suspect_disturbance(struct dc_summary *summary)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_map derived = {.type = &dc_key_map}; /* they come after their operands */
    dc_each (row, &summary->rows) {
        const struct dc_series *series = row->series;
        if (row->max == 0 || !(counts_switching(series) || dc_map_find(&derived, &series->key)))
            continue;
        dc_each (result, &series->derived)
            dc_map_add(pool, &derived, &(*result)->key);
        struct dc_scaling_error *error = &row->error;
        if (error->runs && error->truth == DC_TRUTH_TWIN)
            error->disturbance.evidence =
                DC_MAX(error->disturbance.evidence, DC_DISTURBANCE_LIKELY);
    }
    dc_pool_free(pool);
}

/* Also true of an unknown size. */
static bool may_matter(const struct dc_scaling_error *error)
{
    return !(fabs(error->disturbance.share) < fmax(MIN_SIZE, MIN_SHARE_OF_ERROR * error->mean_abs));
}

bool dc_is_disturbed(const struct dc_scaling_error *error)
{
    return error->disturbance.evidence == DC_DISTURBANCE_SHOWN && may_matter(error);
}

void dc_observe_disturbance(const struct dc_observer *observer, const struct dc_row *row)
{
    const struct dc_scaling_error *error = &row->error;
    const struct dc_disturbance *disturbance = &error->disturbance;
    bool is_likely = disturbance->evidence == DC_DISTURBANCE_LIKELY;
    const char *remedy = dc_kernel_rotates(row->series->key.mux) ? "Use --mux off."
                         : row->series->method.slowdown_asked > 0
                             ? "Use a lower --overhead, or --mux off."
                             : "Use a longer --slice, or --mux off.";
    if (dc_is_disturbed(error))
        dc_observe(observer, DC_CODE_DISTURBED,
                   dc_format(observer->scratch,
                             "multiplexing disturbed the workload, whose true count was %s than in "
                             "the unmultiplexed runs. The error is against a twin, so the "
                             "disturbance comes on top of it.",
                             disturbance->share > 0 ? "higher" : "lower"),
                   remedy);
    else if (is_likely && isnan(disturbance->share))
        dc_observe(observer, DC_CODE_DISTURBANCE_UNKNOWN,
                   "detcount's rotation is known to disturb this count, and its twin as much, so "
                   "the error leaves that out. There are no unmultiplexed runs to show how much.",
                   "Add 'off' to --mux.");
    else if (is_likely && may_matter(error) && fabs(disturbance->share) > LARGE_SIZE)
        dc_observe(observer, DC_CODE_DISTURBANCE_UNKNOWN,
                   "detcount's rotation is known to disturb this count, and its twin is far from "
                   "the unmultiplexed runs, but they are too few to tell that from noise.",
                   "Add runs.");
    else if (error->truth_series && error->bias_low > 0 && counts_switching(row->series))
        dc_observe(observer, DC_CODE_SWITCHING_COUNTED,
                   "each switch of detcount's rotation interrupts the workload, and the work for "
                   "that is counted too, as part of the bias.",
                   remedy);
}
