#include "import/reader.h"

#include "base/number.h"

int dc_reader_next(struct dc_reader *reader)
{
    int got = dc_decoder_line(reader->decoder, &reader->line);
    if (got > 0)
        reader->digest = dc_hash_bytes(reader->digest, reader->line.text, reader->line.length);
    return got;
}

int dc_reader_check_room(struct dc_reader *reader, size_t rows)
{
    if (rows < DC_MAX_SERIES)
        return 0;
    return dc_refuse(reader, "Split the input by workload, event or CPU.",
                     "its events, places and workloads make more than the limit of %d rows",
                     DC_MAX_SERIES);
}

struct dc_finding *dc_reader_finding(struct dc_reader *reader, enum dc_code code,
                                     const char *remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = dc_vformat(reader->pool, format, arguments);
    va_end(arguments);
    struct dc_finding *finding =
        dc_finding_add(reader->pool, &reader->findings, code, text, remedy);
    dc_release(text);
    return finding;
}

void dc_note_cut_line(struct dc_reader *reader)
{
    dc_reader_finding(
        reader, DC_CODE_CUT_SHORT,
        "If the file was still being written or copied, read it again when it is whole.",
        "%s stops in the middle of line %zu, which was left out.", reader->name,
        reader->line.number);
}

enum dc_mux dc_mux_of(const struct dc_reading *reading)
{
    /* The slack is for an enabled time that was worked out from a printed 99.90%. */
    return (double)reading->running >= (0.999 - 1e-7) * (double)reading->enabled ? DC_MUX_OFF
                                                                                 : DC_MUX_KERNEL;
}

/* 0 unless it is a unit of time. perf has given clocks in both, over the years. */
/* A series that this one will be pooled or compared with. */
static const struct dc_series *find_relative(const struct dc_dataset *dataset, struct dc_key key)
{
    const struct dc_series *found = dc_dataset_find(dataset, &key);
    key.copy = 0;
    for (key.mux = DC_MUX_OFF; !found && key.mux <= DC_MUX_KERNEL; key.mux++)
        found = dc_dataset_find(dataset, &key);
    return found;
}

static int match_units(struct dc_reader *reader, const struct dc_series *relative, const char *unit,
                       long double *factor)
{
    if (factor && dc_unit_ns(unit) && dc_unit_ns(relative->method.unit)) {
        *factor = (long double)dc_unit_ns(unit) / dc_unit_ns(relative->method.unit);
        return 0;
    }
    return dc_refuse(reader, "Counts in different units cannot be pooled: report them separately.",
                     "the unit of %s is %s here, but %s in earlier readings", relative->key.event,
                     unit ? unit : "none", relative->method.unit ? relative->method.unit : "none");
}

/* The key of the row that has this event by another name, unless it is in this run as well. */
static const struct dc_key *pooled_key(const struct dc_dataset *dataset, const struct dc_key *key,
                                       uint32_t run)
{
    const struct dc_series *alias = dc_dataset_find_alias(dataset, key);
    if (!alias || dc_same(alias->key.event, key->event))
        return key;
    size_t at = alias->readings.len;
    while (at && alias->readings.at[at - 1].run > run)
        at--;
    bool has_run = at ? alias->readings.at[at - 1].run == run : !alias->readings.len;
    return has_run ? key : &alias->key;
}

struct dc_series *dc_reader_series(struct dc_reader *reader, const struct dc_key *key, uint32_t run,
                                   const char *unit, long double *factor)
{
    struct dc_dataset *dataset = reader->dataset;
    key = pooled_key(dataset, key, run);
    const struct dc_series *relative = find_relative(dataset, *key);
    bool converts = relative && relative->readings.len && !dc_same(unit, relative->method.unit);
    if (factor)
        *factor = 1;
    if (converts && match_units(reader, relative, unit, factor) < 0)
        return NULL;
    if (!dc_dataset_find(dataset, key) && dc_reader_check_room(reader, dataset->series.len) < 0)
        return NULL;
    struct dc_series *series = dc_dataset_series(dataset, key, DC_SOURCE_IMPORT);
    if (converts) {
        struct dc_finding *finding = dc_reader_finding(
            reader, DC_CODE_UNITS_CONVERTED, NULL,
            "Times in %s were converted from %s to %s, the unit of earlier readings.", reader->name,
            unit, relative->method.unit);
        dc_finding_cover(reader->pool, finding, &series->key);
        unit = relative->method.unit;
    }
    if (!dc_same(unit, series->method.unit))
        series->method.unit = dc_strdup(dataset->pool, unit);
    return series;
}

void dc_reader_add(struct dc_reader *reader, struct dc_series *series, struct dc_reading reading,
                   dc_intervals *intervals)
{
    struct dc_pool *pool = reader->dataset->pool;
    /* What one machine could not count, another may have. */
    series->status = DC_STATUS_OK;
    dc_append(pool, &series->readings, reading);
    dc_each (interval, intervals) {
        interval->reading.run = reading.run;
        dc_append(pool, &series->intervals, *interval);
    }
    dc_release(intervals->at);
    *intervals = (dc_intervals){0};
}
