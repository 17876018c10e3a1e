#include "record/fold.h"

#include <math.h>

#include "record/shuffled.h"

/* A pinned counter that a child loses stops its own clock too, so look at the run's as well. */
static bool is_whole(const struct dc_reading *reading, const dc_counts *counts,
                     enum dc_combine combine, const struct dc_run *run)
{
    if (!reading->running)
        return false;
    if (combine == DC_COMBINE_UNSCALED)
        return true;
    bool one_task = combine == DC_COMBINE_RAW || combine == DC_COMBINE_WINDOW || counts->len == 1;
    return reading->running == reading->enabled &&
           (!one_task || run->outcome.left_running ||
            reading->enabled >= run->clock_ns - run->clock_ns / 100);
}

static void add_intervals(struct dc_dataset *dataset, struct dc_series *series,
                          enum dc_combine combine, const struct dc_run *run,
                          const struct dc_entry *entry)
{
    size_t parts = entry->counts.len;
    struct dc_count *steps = dc_new(dataset->pool, struct dc_count, 2 * parts);
    const struct dc_count *before = steps + parts;
    uint64_t clock_before = 0;
    for (size_t i = 0; i <= run->marks.len; i++) {
        bool last = i == run->marks.len;
        struct dc_mark mark =
            last ? (struct dc_mark){run->outcome.wall_ns, run->clock_ns} : run->marks.at[i];
        const struct dc_count *now = last ? entry->counts.at : &entry->marks.at[i * parts];
        for (size_t j = 0; j < parts; j++)
            steps[j] = dc_count_since(before[j], now[j]);
        uint64_t whole = dc_detcount_rotates(series->key.mux) ? mark.clock_ns - clock_before : 0;
        struct dc_reading reading = dc_estimate(steps, parts, combine, whole);
        reading.value = reading.enabled ? reading.value * series->method.scale : 0;
        reading.run = dataset->runs;
        dc_append(dataset->pool, &series->intervals, {reading, (double)mark.wall_ns / 1e9});
        before = now;
        clock_before = mark.clock_ns;
    }
    dc_release(steps);
}

/* The time that a count of detcount's own rotation is scaled to. */
static uint64_t whole_time(const struct dc_series *series, const struct dc_run *run,
                           const struct dc_entry *entry)
{
    if (!dc_detcount_rotates(series->key.mux) || series->key.counters >= series->key.slots)
        return 0;
    uint64_t turns = run->turns_ns ? run->turns_ns : run->clock_ns;
    uint64_t enabled = entry->counts.len ? entry->counts.at[0].enabled : 0;
    bool never_off = enabled == run->clock_ns || enabled >= turns;
    return never_off ? 0 : dc_whole_time(run->clock_ns, run->turns_ns);
}

/* A command always runs. What is attached to may not, and then its count is 0. */
static bool slept_through(const struct dc_series *series, const struct dc_run *run,
                          const struct dc_reading *reading)
{
    return series->method.attached && !run->outcome.never_enabled && !run->clock_ns &&
           !reading->enabled;
}

/* A file of release 1 keeps the intervals that it had. */
static double time_doubt(const struct dc_run *run)
{
    return run->time.elapsed_ns ? dc_whole_time_doubt(run->clock_ns, run->turns_ns) : 0;
}

void dc_fold(struct dc_dataset *dataset, struct dc_series *series, enum dc_combine combine,
             const struct dc_run *run, const struct dc_entry *entry)
{
    struct dc_reading reading =
        dc_estimate(entry->counts.at, entry->counts.len, combine, whole_time(series, run, entry));
    bool slept = slept_through(series, run, &reading);
    reading.value = slept ? 0 : reading.value;
    if (series->key.mux == DC_MUX_OFF && reading.running &&
        !is_whole(&reading, &entry->counts, combine, run)) {
        series->failed++;
        series->not_whole++;
        return;
    }
    struct dc_run_interval interval = {.state = DC_RUN_INTERVAL_NONE};
    bool is_shuffled = series->key.mux == DC_MUX_SHUFFLED && reading.running < reading.enabled;
    /* A region or a thread has no sums of its turns. */
    if (is_shuffled && isfinite(reading.value) && !series->key.thread &&
        (entry->turns.turns > 0 || !series->key.region))
        interval = dc_estimate_shuffled(&reading, &entry->turns, time_doubt(run));
    if (is_shuffled && dc_was_late(run->time, &entry->turns.stalls))
        reading.flags |= DC_READING_LATE;

    reading.value *= series->method.scale;
    reading.run = dataset->runs;
    dc_append(dataset->pool, &series->readings, reading);
    if (series->method.by_function && isfinite(reading.value))
        dc_function_profile_add(dataset->pool, &dataset->function_names, &series->functions,
                                &entry->functions);
    interval.low *= series->method.scale;
    interval.high *= series->method.scale;
    if (interval.state != DC_RUN_INTERVAL_NONE)
        dc_series_set_run_interval(dataset, series, interval);

    enum dc_combine of_twin = combine == DC_COMBINE_ON_TYPE ? DC_COMBINE_UNSCALED : combine;
    struct dc_reading twin = dc_estimate(entry->twin.at, entry->twin.len, of_twin, 0);
    if (is_whole(&twin, &entry->twin, of_twin, run))
        dc_series_set_truth(dataset, series, twin.value * series->method.scale);
    else if (slept && entry->twin.len && !twin.enabled)
        dc_series_set_truth(dataset, series, 0);
    dc_each (count, &entry->opening)
        series->opening_count += (double)count->raw;
    series->closing_count += entry->opening.len ? (double)twin.raw : 0;
    if (dataset->keep_intervals && series->method.has_intervals)
        add_intervals(dataset, series, combine, run, entry);
}
