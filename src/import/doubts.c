/* Figures that were read correctly and still can't be taken at face value. */
#include <string.h>

#include "import/forms.h"

/* No CPU retires this many instructions without a cycle or a branch, or the reverse. */
#define MANY 100000

static bool on_core_type(const char *event, const char *pmu)
{
    const char *found = strstr(event, pmu);
    return found && (found == event || found[-1] == '[');
}

/* The same row for another generic event: cpu_core/instructions/ for cpu_core/cycles/. */
static const char *sibling_name(struct dc_pool *pool, const char *event, const char *name,
                                const char *sibling)
{
    const char *slash = strchr(event, '/'), *start = slash ? slash + 1 : event;
    if (!dc_starts_with(start, name) || !dc_same(start + strlen(name), slash ? "/" : ""))
        return NULL;
    return dc_format(pool, "%.*s%s%s", (int)(start - event), event, sibling, slash ? "/" : "");
}

/* Readings come in the order of their runs, in all but a table that was sorted another way. */
static bool zero_beside_many(const struct dc_series *series, const struct dc_series *sibling,
                             uint32_t first_run)
{
    size_t other = sibling->readings.len;
    for (size_t i = series->readings.len; i-- && series->readings.at[i].run >= first_run;) {
        const struct dc_reading *reading = &series->readings.at[i];
        while (other && sibling->readings.at[other - 1].run > reading->run)
            other--;
        if (other && reading->value == 0 && sibling->readings.at[other - 1].run == reading->run &&
            sibling->readings.at[other - 1].value >= MANY)
            return true;
    }
    return false;
}

/* The event that shows a 0 of this series to be wrong, or NULL. */
static const char *contradicting_event(struct dc_reader *reader, const struct dc_series *series,
                                       uint32_t first_run)
{
    static const struct {
        const char *zero, *many;
    } pairs[] = {
        {"cycles", "instructions"},   {"cpu-cycles", "instructions"},
        {"branches", "instructions"}, {"branch-instructions", "instructions"},
        {"instructions", "cycles"},   {"instructions", "cpu-cycles"},
    };
    struct dc_key key = series->key;
    key.copy = 0;
    for (size_t i = 0; i < DC_LENGTH(pairs); i++) {
        key.event = sibling_name(reader->pool, series->key.event, pairs[i].zero, pairs[i].many);
        for (key.mux = DC_MUX_OFF; key.event && key.mux <= DC_MUX_KERNEL; key.mux++) {
            const struct dc_series *sibling = dc_dataset_find(reader->dataset, &key);
            if (sibling && zero_beside_many(series, sibling, first_run))
                return key.event;
        }
    }
    return NULL;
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
    const char *many = contradicting_event(reader, series, first_run);
    if (many)
        dc_finding_add_row(
            pool, &reader->findings, DC_CODE_IMPLAUSIBLE, &series->key,
            dc_format(pool,
                      "0 in a run of %s that counted many %s, which is implausible. The counter "
                      "probably did not work, as in some virtual machines.",
                      reader->name, many),
            "Do not take that 0 for a count.");
    if (has_wrapped(series, first_run))
        dc_finding_add_row(pool, &reader->findings, DC_CODE_IMPLAUSIBLE, &series->key,
                           dc_format(pool,
                                     "a count of 2^63 or more in %s, which is implausible: perf "
                                     "prints one where a counter went backwards.",
                                     reader->name),
                           "Remove that run or interval.");
}

void dc_note_doubts(struct dc_reader *reader, const struct dc_series *series, uint32_t first_run)
{
    const struct dc_key *key = &series->key;
    if (!dc_same(series->method.source, DC_SOURCE_IMPORT))
        return;
    if (on_core_type(key->event, "cpu_atom") ||
        (on_core_type(key->event, "cpu_core") && key->mux == DC_MUX_KERNEL)) {
        struct dc_finding *finding = dc_reader_finding(
            reader, DC_CODE_CORE_TYPES,
            "For whole counts, pin the workload to one type with taskset.",
            "On a hybrid CPU, the cpu_core and cpu_atom counts are each scaled up as if the "
            "workload had run on that type of core all the time, so they stay in separate rows "
            "and must not be added.");
        dc_finding_cover(reader->pool, finding, key);
    }
    if (series->method.is_summary) {
        struct dc_finding *finding =
            dc_reader_finding(reader, DC_CODE_PERF_SUMMARY, "Check against a single run.",
                              "Under -r, some releases of perf do not print the mean: 6.1 gave "
                              "the last run's count, and 6.3 the sum of all runs.");
        dc_finding_cover(reader->pool, finding, key);
    }
    note_implausible(reader, series, first_run);
}
