/* Counts of one type of core, which perf scales up as if the task had stayed there. */
#include <string.h>

#include "import/forms.h"

/* The PMU of "PMU/event/" or "event [PMU]", if it is one that a core type may have. Or NULL. */
static const char *core_pmu(struct dc_pool *pool, const char *event)
{
    static const char *const starts[] = {"cpu_core", "cpu_atom", "cpu_lowpower", "armv7_",
                                         "armv8_",   "armv9_",   "apple_"};
    const char *bracket = strchr(event, '['), *pmu = bracket ? bracket + 1 : event;
    size_t length = strcspn(pmu, "/]");
    for (size_t i = 0; pmu[length] && i < DC_LENGTH(starts); i++)
        if (dc_starts_with(pmu, starts[i]))
            return dc_strndup(pool, pmu, length);
    return NULL;
}

/* What one run shows of the types of core that it was on. */
struct visits {
    const char *listed, *counted; /* the first PMU that did so */
    bool several_listed, several_counted;
};

static void visit(const char **first, bool *several, const char *pmu)
{
    *several |= *first && !dc_same(*first, pmu);
    *first = *first ? *first : pmu;
}

/* Intel's names show a hybrid CPU. On Arm it takes two PMUs. */
static bool is_hybrid(struct dc_reader *reader)
{
    const char *first = NULL;
    bool hybrid = false;
    dc_each (series, &reader->dataset->series) {
        const char *pmu = core_pmu(reader->pool, (*series)->key.event);
        if (pmu)
            visit(&first, &hybrid, pmu);
        if (hybrid || (pmu && dc_starts_with(pmu, "cpu_")))
            return true;
    }
    return false;
}

static struct visits *survey(struct dc_reader *reader, const dc_imported_rows *rows,
                             uint32_t first_run)
{
    struct visits *runs = dc_new(reader->pool, struct visits, reader->dataset->runs - first_run);
    dc_each (row, rows) {
        const char *pmu = core_pmu(reader->pool, (*row)->key.event);
        for (size_t i = (*row)->readings.len; pmu && i--;) {
            const struct dc_reading *reading = &(*row)->readings.at[i];
            if (reading->run < first_run)
                break;
            struct visits *run = &runs[reading->run - first_run];
            visit(&run->listed, &run->several_listed, pmu);
            if (reading->running)
                visit(&run->counted, &run->several_counted, pmu);
        }
    }
    return runs;
}

/* A task stayed on one type only if another was listed and never counted. A CPU always does. */
static void mark_readings(struct dc_series *series, const struct visits *runs, uint32_t first_run)
{
    if (series->key.mux == DC_MUX_OFF || dc_workload_is_system_wide(series->key.workload))
        return;
    for (size_t i = series->readings.len; i-- && series->readings.at[i].run >= first_run;) {
        const struct visits *run = &runs[series->readings.at[i].run - first_run];
        if (run->several_counted || !run->several_listed)
            series->readings.at[i].flags |= DC_READING_CORE_TYPE;
    }
}

void dc_note_core_types(struct dc_reader *reader, const dc_imported_rows *rows, uint32_t first_run)
{
    if (!is_hybrid(reader))
        return;
    const struct visits *runs = survey(reader, rows, first_run);
    dc_each (row, rows) {
        const struct dc_key *key = &(*row)->key;
        const char *pmu = core_pmu(reader->pool, key->event);
        if (!pmu || !dc_same((*row)->method.source, DC_SOURCE_IMPORT) ||
            (key->mux == DC_MUX_OFF && !dc_same(pmu, "cpu_atom")))
            continue;
        mark_readings(*row, runs, first_run);
        struct dc_finding *finding = dc_reader_finding(
            reader, DC_CODE_CORE_TYPES,
            "For whole counts, pin the workload to one type with taskset.",
            "On a hybrid CPU, the counts of each type of core are scaled up as if the workload had "
            "run on that type all the time, so they stay in separate rows and must not be added. "
            "Time on another type is no error of multiplexing.");
        dc_finding_cover(reader->pool, finding, key);
    }
}
