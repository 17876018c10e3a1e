#include "study/replay/trace.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "base/number.h"
#include "plan/checks.h"

/* perf prints joules and the like with six decimals at most. */
#define SMALLEST_PART 1e-6
/* Timers wake a little late, so intervals of 10.13 ms were asked for as 10 ms. */
#define TIMER_SLACK 0.03

static bool starts_run(const struct dc_series *series, const struct dc_interval *interval)
{
    return interval == series->intervals.at || interval->reading.run != interval[-1].reading.run;
}

static void choose_scale(struct dc_track *track)
{
    const struct dc_series *series = track->series;
    bool printed = false, whole = true;
    dc_each (interval, &series->intervals) {
        long double value = interval->reading.value;
        printed |= (interval->reading.flags & DC_READING_NO_RAW) != 0;
        whole &= isnan(value) || value == floorl(value);
    }
    if (printed)
        track->scale = whole ? 1 : SMALLEST_PART;
    else
        track->scale = series->method.scale > 0 ? series->method.scale : 1;
    track->has_raw = !printed || (whole && !series->method.unit);
}

static int add_track(struct dc_pool *pool, struct dc_trace *trace, const struct dc_series *series,
                     struct dc_error *error)
{
    struct dc_track *track = dc_push(pool, &trace->tracks);
    track->series = series;
    choose_scale(track);
    struct dc_trace_point total = {0};
    dc_each (interval, &series->intervals) {
        if (starts_run(series, interval)) {
            total = (struct dc_trace_point){0};
            dc_recording *started = dc_push(pool, &track->recordings);
            dc_append(pool, started, total);
        }
        /* A gap is under 0.1% of an unmultiplexed run. It is left out, time and all. */
        bool gap = isnan(interval->reading.value);
        long double count = gap ? 0 : roundl(interval->reading.value / track->scale);
        uint64_t length = gap ? 0 : interval->reading.enabled;
        if (count < 0 || count + total.count >= 0x1p63L || length > UINT64_MAX - total.ns) {
            dc_fail(error, DC_USAGE, "%s has an impossible count or time in the interval at %g s",
                    dc_key_label(pool, &series->key), interval->time);
            return dc_remedy(error, "Remove that interval, or record the trace again.");
        }
        total = (struct dc_trace_point){total.count + (uint64_t)count, total.ns + length};
        dc_recording *recording = &track->recordings.at[track->recordings.len - 1];
        dc_append(pool, recording, total);
        trace->max_intervals = DC_MAX(trace->max_intervals, recording->len - 1);
    }
    trace->max_recordings = DC_MAX(trace->max_recordings, track->recordings.len);
    return 0;
}

static double median_interval(struct dc_pool *pool, const struct dc_series *series)
{
    DC_ARRAY(double) steps = {0};
    dc_each (interval, &series->intervals)
        dc_append(pool, &steps,
                  interval->time - (starts_run(series, interval) ? 0 : interval[-1].time));
    double median = gsl_stats_median(steps.at, 1, steps.len);
    dc_release(steps.at);
    return median;
}

/* The roundest number of nanoseconds that is near enough. */
static uint64_t nominal_time(double seconds)
{
    double ns = fmin(fmax(seconds * DC_SECOND, 1), 1e18);
    uint64_t unit = DC_SECOND * DC_SECOND;
    while (unit > 1 && fabs(remainder(ns, (double)unit)) > TIMER_SLACK * ns)
        unit /= 10;
    return (uint64_t)round(ns / (double)unit) * unit;
}

static void blame_multiplexing(struct dc_pool *pool, const struct dc_series *series,
                               struct dc_error *error)
{
    double enabled = 0, running = 0;
    dc_each (reading, &series->readings) {
        enabled += (double)reading->enabled;
        running += (double)reading->running;
    }
    dc_fail(error, DC_USAGE,
            "the trace is multiplexed, so it holds no truth: %s was counted for %s of the time",
            dc_key_label(pool, &series->key),
            dc_share_text(pool, running / fmax(enabled, 1), false));
}

/*
 * The first series that can be replayed, or NULL on failure. detcount measures each mode in runs of
 * its own, so its `off` runs are whole beside any others.
 */
static const struct dc_series *first_usable(struct dc_pool *pool, const struct dc_dataset *dataset,
                                            struct dc_error *error)
{
    const struct dc_series *first = NULL, *multiplexed = NULL;
    bool spoilt = false;
    dc_each (each, &dataset->series) {
        const struct dc_series *series = *each;
        bool whole = series->key.mux == DC_MUX_OFF;
        if (!series->intervals.len)
            continue;
        spoilt |= !whole && dc_same(series->method.source, DC_SOURCE_IMPORT);
        if (!whole && !multiplexed)
            multiplexed = series;
        if (whole && !first)
            first = series;
    }
    if (first && !spoilt)
        return first;
    if (multiplexed)
        blame_multiplexing(pool, multiplexed, error);
    else
        dc_fail(error, DC_USAGE, "there are no intervals to replay: a trace has counts over time");
    dc_remedy(error, "Record one with no more events than the CPU has counters: detcount run "
                     "--mux off -I 10ms --save FILE, or perf stat -I 10 -x, -o FILE.");
    return NULL;
}

static bool side_by_side(const struct dc_key *a, const struct dc_key *b)
{
    return dc_key_same_configuration(a, b) && dc_same(a->set, b->set) &&
           dc_same(a->place, b->place);
}

static bool recorded_together(const struct dc_series *a, const struct dc_series *b)
{
    size_t count = a->intervals.len;
    return count && count == b->intervals.len && side_by_side(&a->key, &b->key) &&
           a->intervals.at[0].reading.run == b->intervals.at[0].reading.run &&
           a->intervals.at[count - 1].reading.run == b->intervals.at[count - 1].reading.run;
}

static void find_checks(struct dc_pool *pool, struct dc_trace *trace)
{
    size_t *kinds = dc_new(pool, size_t, trace->tracks.len);
    for (size_t i = 0; i < trace->tracks.len; i++)
        kinds[i] = dc_check_named(trace->tracks.at[i].series->key.event);
    for (size_t i = 0; i < trace->tracks.len; i++) {
        const struct dc_track *check = &trace->tracks.at[i];
        for (size_t j = 0; kinds[i] < DC_CHECKS && j < trace->tracks.len; j++) {
            struct dc_track *track = &trace->tracks.at[j];
            if (kinds[j] != kinds[i] && !track->checks[kinds[i]] &&
                track->recordings.len == check->recordings.len &&
                recorded_together(track->series, check->series))
                track->checks[kinds[i]] = check;
        }
    }
}

static int check_interval(struct dc_pool *pool, const struct dc_trace *trace,
                          const struct dc_series *series, struct dc_error *error)
{
    /* A run's last interval is short, which would mislead where there are few. */
    if (series->intervals.len < 4 * series->readings.len)
        return 0;
    double seconds = median_interval(pool, series);
    double ratio = seconds * DC_SECOND / (double)trace->interval_ns;
    if (ratio > 1 / 1.5 && ratio < 1.5)
        return 0;
    dc_fail(error, DC_USAGE, "the traces have different intervals, of %s and %s",
            dc_time_text(pool, trace->interval_ns), dc_time_text(pool, nominal_time(seconds)));
    return dc_remedy(error, "Replay them one at a time.");
}

int dc_trace_from(struct dc_pool *pool, const struct dc_dataset *dataset, struct dc_trace *trace,
                  struct dc_error *error)
{
    const struct dc_series *first = first_usable(pool, dataset, error), *longest = first;
    if (!first)
        return -1;
    *trace = (struct dc_trace){0};
    dc_each (each, &dataset->series) {
        const struct dc_series *series = *each;
        if (series->key.mux != DC_MUX_OFF || (series->readings.len && !series->intervals.len)) {
            const char *text = series->key.mux == DC_MUX_OFF
                                   ? "Runs without intervals were left out of the replay."
                                   : "Runs that were multiplexed were left out of the replay.";
            dc_finding_cover(
                pool, dc_finding_add(pool, &trace->findings, DC_CODE_DATA_MISSING, text, NULL),
                &series->key);
            continue;
        }
        if (add_track(pool, trace, series, error))
            return -1;
        trace->events += series->intervals.len && side_by_side(&series->key, &first->key);
        if (series->intervals.len > longest->intervals.len)
            longest = series;
    }
    find_checks(pool, trace);
    trace->interval_ns = nominal_time(median_interval(pool, longest));
    dc_each (track, &trace->tracks)
        if (track->recordings.len && check_interval(pool, trace, track->series, error))
            return -1;
    return 0;
}
