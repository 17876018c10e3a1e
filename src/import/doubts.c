/* Figures that were read correctly and still can't be taken at face value. */
#include <string.h>

#include "event/event.h"
#include "import/forms.h"

/* No CPU retires this many instructions without a cycle or a branch, or the reverse. */
#define MANY 100000
/* Counters do not start and stop together. */
#define SLACK 100

/* What no CPU does: `more` is over `ratio` times `less`. With a ratio of 0, `less` must be 0. */
static const struct bound {
    const char *less, *more;
    double ratio;
} bounds[] = {
    {"cycles", "instructions", 0},      {"branches", "instructions", 0},
    {"instructions", "cycles", 0},      {"cycles", "instructions", 20},
    {"instructions", "branches", 1.05}, {"branches", "branch-misses", 1.05},
};

/* The same row for another generic event: cpu_core/instructions/ for cpu_core/cycles/. */
static const char *sibling_name(struct dc_pool *pool, const char *event, const char *name,
                                const char *sibling)
{
    const char *slash = strchr(event, '/'), *start = slash ? slash + 1 : event;
    if (!dc_starts_with(start, name) || !dc_same(start + strlen(name), slash ? "/" : ""))
        return NULL;
    return dc_format(pool, "%.*s%s%s", (int)(start - event), event, sibling, slash ? "/" : "");
}

static bool is_broken(const struct bound *bound, const struct dc_reading *less,
                      const struct dc_reading *more)
{
    if (!bound->ratio || less->value == 0)
        return !bound->ratio && less->value == 0 && more->value >= MANY;
    /* An estimate may be well off and still be what the counter gave. */
    bool whole = dc_mux_of(less) == DC_MUX_OFF && dc_mux_of(more) == DC_MUX_OFF;
    return more->value > (whole ? SLACK : MANY) + (whole ? 1 : 2) * bound->ratio * less->value;
}

/* Readings come in the order of their runs, in all but a table that was sorted another way. */
static bool is_ever_broken(const struct bound *bound, const struct dc_series *less,
                           const struct dc_series *more, uint32_t first_run)
{
    size_t other = more->readings.len;
    for (size_t i = less->readings.len; i-- && less->readings.at[i].run >= first_run;) {
        const struct dc_reading *reading = &less->readings.at[i];
        while (other && more->readings.at[other - 1].run > reading->run)
            other--;
        if (other && more->readings.at[other - 1].run == reading->run &&
            is_broken(bound, reading, &more->readings.at[other - 1]))
            return true;
    }
    return false;
}

static void note_zero(struct dc_reader *reader, const struct dc_series *series)
{
    dc_finding_add_row(reader->pool, &reader->findings, DC_CODE_IMPLAUSIBLE, &series->key,
                       dc_format(reader->pool,
                                 "0 in a run of %s in which code ran, which is implausible. The "
                                 "counter probably did not work, as in some virtual machines.",
                                 reader->name),
                       "Do not take that 0 for a count.");
}

static void note_ratio(struct dc_reader *reader, const struct bound *bound,
                       const struct dc_series *less, const struct dc_series *more)
{
    struct dc_finding *finding = dc_reader_finding(
        reader, DC_CODE_IMPLAUSIBLE, "One of the two counters did not work: trust neither.",
        "A run of %s has %smore %s than %s, which is implausible.", reader->name,
        bound->ratio < 2 ? "" : dc_format(reader->pool, "over %g times ", bound->ratio),
        bound->more, bound->less);
    dc_finding_cover(reader->pool, finding, &less->key);
    dc_finding_cover(reader->pool, finding, &more->key);
}

static void check_bound(struct dc_reader *reader, const struct bound *bound, const char *event,
                        const struct dc_series *series, uint32_t first_run)
{
    struct dc_key key = series->key;
    key.copy = 0;
    key.event = sibling_name(reader->pool, event, bound->less, bound->more);
    for (key.mux = DC_MUX_OFF; key.event && key.mux <= DC_MUX_KERNEL; key.mux++) {
        const struct dc_series *more = dc_dataset_find_alias(reader->dataset, &key);
        if (!more || !is_ever_broken(bound, series, more, first_run))
            continue;
        if (bound->ratio)
            note_ratio(reader, bound, series, more);
        else
            note_zero(reader, series);
    }
}

/* A command always runs some user code, but one CPU or a task that is only watched may not. */
static bool ran_without_count(struct dc_pool *pool, const char *event,
                              const struct dc_series *series, uint32_t first_run)
{
    const struct dc_key *key = &series->key;
    if (key->mux != DC_MUX_OFF || key->privilege == DC_KERNEL || key->place ||
        (dc_workload_is_watched(key->workload) && key->privilege == DC_USER) ||
        !(sibling_name(pool, event, "cycles", "") || sibling_name(pool, event, "instructions", "")))
        return false;
    for (size_t i = series->readings.len; i-- && series->readings.at[i].run >= first_run;)
        if (series->readings.at[i].value == 0 && series->readings.at[i].running)
            return true;
    return false;
}

static bool has_wrapped(const struct dc_series *series, uint32_t first_run)
{
    for (size_t i = series->readings.len; i-- && series->readings.at[i].run >= first_run;)
        if (series->readings.at[i].value >= 0x1p63L &&
            series->readings.at[i].flags & DC_READING_NO_RAW)
            return true;
    return false;
}

void dc_note_crash(struct dc_reader *reader)
{
    static const char *const signals[] = {
        ": Segmentation fault",       ": Aborted", ": Bus error", ": Illegal instruction",
        ": Floating point exception", ": Killed",
    };
    for (size_t i = 0; i < DC_LENGTH(signals); i++)
        if (dc_ends_with(reader->line.text, signals[i]))
            dc_reader_finding(reader, DC_CODE_WORKLOAD_FAILED, "Remove such runs.",
                              "%s says '%s'. perf prints counts for a command that died too, and "
                              "they were read like any others.",
                              reader->name, signals[i] + 2);
}

static void note_implausible(struct dc_reader *reader, const struct dc_series *series,
                             uint32_t first_run)
{
    struct dc_pool *pool = reader->pool;
    const char *event = dc_event_canonical(pool, series->key.event);
    for (const struct bound *bound = bounds; bound < bounds + DC_LENGTH(bounds); bound++)
        check_bound(reader, bound, event, series, first_run);
    if (ran_without_count(pool, event, series, first_run))
        note_zero(reader, series);
    if (has_wrapped(series, first_run))
        dc_finding_add_row(pool, &reader->findings, DC_CODE_IMPLAUSIBLE, &series->key,
                           dc_format(pool,
                                     "a count of 2^63 or more in %s, which is implausible: perf "
                                     "prints one where a counter went backwards.",
                                     reader->name),
                           "Remove that run or interval.");
}

void dc_note_doubts(struct dc_reader *reader, const dc_imported_rows *rows, uint32_t first_run)
{
    dc_each (row, rows) {
        if (!dc_same((*row)->method.source, DC_SOURCE_IMPORT))
            continue;
        if ((*row)->method.is_summary) {
            struct dc_finding *finding =
                dc_reader_finding(reader, DC_CODE_PERF_SUMMARY, "Check against a single run.",
                                  "Under -r, some releases of perf do not print the mean: 6.1 gave "
                                  "the last run's count, and 6.3 the sum of all runs.");
            dc_finding_cover(reader->pool, finding, &(*row)->key);
        }
        note_implausible(reader, *row, first_run);
    }
}
