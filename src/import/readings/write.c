#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "event/event.h"
#include "import/import.h"
#include "import/readings/columns.h"

/*
 * Every row is made twice: first with no file, to learn which optional columns hold anything, and
 * then to be written.
 */
struct writer {
    FILE *file;
    const struct dc_dataset *dataset;
    struct dc_pool *pool; /* for the cells of one series */
    bool used[DC_FIELDS];
    const char *cells[DC_FIELDS];
    char digits[DC_FIELDS][48];
};

static void set_count(struct writer *writer, enum dc_field field, uint64_t count)
{
    char *digit = writer->digits[field] + sizeof(writer->digits[field]) - 1;
    *digit = '\0';
    do
        *--digit = (char)('0' + count % 10);
    while (count /= 10);
    writer->cells[field] = digit;
}

/* With the fewest digits that read back the same. */
static void set_real(struct writer *writer, enum dc_field field, long double value, bool is_double)
{
    char *text = writer->digits[field];
    writer->cells[field] = isfinite(value) ? text : NULL;
    if (value >= 0 && value < 0x1p64L && value == (long double)(uint64_t)value) {
        set_count(writer, field, (uint64_t)value);
        return;
    }
    for (int digits = 15; writer->file && isfinite(value) && digits <= 36; digits++) {
        snprintf(text, sizeof(writer->digits[field]), "%.*Lg", digits, value);
        long double back = strtold(text, NULL);
        if (is_double ? (double)back == value : back == value)
            return;
    }
}

static void set_text(struct writer *writer, enum dc_field field, const char *text)
{
    if (!text || !*text)
        return;
    if (dc_needs_guard(text))
        text = dc_format(writer->pool, "'%s", text);
    size_t length = strlen(text);
    writer->cells[field] = text;
    if (!strpbrk(text, "\",;\t\r\n#") && isgraph((unsigned char)text[0]) &&
        isgraph((unsigned char)text[length - 1]) && !dc_same(text, "NA"))
        return;
    char *end = dc_alloc(writer->pool, 2 * length + 3, 1);
    writer->cells[field] = end;
    for (*end++ = '"'; *text; *end++ = *text++)
        if (*text == '"')
            *end++ = '"';
    *end = '"';
}

static const char *parameters_text(struct dc_pool *pool, const dc_pairs *parameters)
{
    dc_pairs escaped = {0};
    dc_each (pair, parameters) {
        char *value = dc_alloc(pool, 2 * strlen(pair->value) + 1, 1), *end = value;
        for (const char *c = pair->value; *c; *end++ = *c++)
            if (*c == ',' || *c == '\\')
                *end++ = '\\';
        dc_append(pool, &escaped, {pair->name, value});
    }
    return dc_pairs_text(pool, &escaped);
}

static void set_key(struct writer *writer, const struct dc_key *key)
{
    set_text(writer, DC_FIELD_WORKLOAD, key->workload);
    set_text(writer, DC_FIELD_SET, key->set);
    set_text(writer, DC_FIELD_PARAMETERS, parameters_text(writer->pool, &key->parameters));
    set_text(writer, DC_FIELD_EVENT, key->event);
    set_count(writer, DC_FIELD_COPY, key->copy);
    set_text(writer, DC_FIELD_PRIVILEGE, dc_privilege_names[key->privilege]);
    set_text(writer, DC_FIELD_MUX, dc_mux_names[key->mux]);
    if (key->counters)
        set_count(writer, DC_FIELD_COUNTERS, key->counters);
    if (key->slots)
        set_count(writer, DC_FIELD_PLACES, key->slots);
    if (key->slice_ns)
        set_real(writer, DC_FIELD_SLICE, (double)key->slice_ns / DC_SECOND, true);
    set_text(writer, DC_FIELD_PLACE, key->place);
}

/* The last --expect that is about this row. */
static const char *expectation(struct writer *writer, const struct dc_key *key)
{
    const char *found = NULL;
    dc_each (expect, &writer->dataset->expect) {
        const char *equals = strrchr(*expect, '=');
        if (equals &&
            dc_key_matches(key, dc_strndup(writer->pool, *expect, (size_t)(equals - *expect))))
            found = *expect;
    }
    return found;
}

static void set_description(struct writer *writer, const struct dc_series *series)
{
    set_text(writer, DC_FIELD_SOURCE, series->method.source);
    set_text(writer, DC_FIELD_UNIT, series->method.unit);
    set_text(writer, DC_FIELD_EXPECT, expectation(writer, &series->key));
    if (series->method.scale != 1)
        set_real(writer, DC_FIELD_SCALE, series->method.scale, true);
    if (series->method.first_slice_ns)
        set_real(writer, DC_FIELD_FIRST_SLICE, (double)series->method.first_slice_ns / DC_SECOND,
                 true);
    if (series->method.group >= 0)
        set_count(writer, DC_FIELD_GROUP, (uint64_t)series->method.group);
    if (series->method.filter != dc_event_filter(series->key.event))
        set_text(writer, DC_FIELD_FILTER, dc_filter_names[series->method.filter]);
    if (series->truth != DC_TRUTH_TWIN)
        set_text(writer, DC_FIELD_TRUTH_FROM, dc_truth_names[series->truth]);
    if (series->method.is_summary)
        set_text(writer, DC_FIELD_SUMMARY, "true");
    if (series->failed)
        set_count(writer, DC_FIELD_FAILED, series->failed);
}

static void write_cells(const struct writer *writer, const char *const *cells)
{
    for (size_t field = 0; field < DC_FIELDS; field++) {
        if (field && writer->used[field])
            fputc_unlocked(',', writer->file);
        if (cells[field] && writer->used[field])
            fputs_unlocked(cells[field], writer->file);
    }
    fputc_unlocked('\n', writer->file);
}

static void finish_row(struct writer *writer)
{
    if (writer->file)
        write_cells(writer, writer->cells);
    for (size_t field = 0; field < DC_FIELDS; field++) {
        writer->used[field] |= writer->cells[field] != NULL;
        if (field >= DC_FIELD_RUN && field <= DC_FIELD_STATUS)
            writer->cells[field] = NULL;
    }
}

static void set_reading(struct writer *writer, const struct dc_reading *reading)
{
    set_count(writer, DC_FIELD_RUN, (uint64_t)reading->run + 1);
    if (!(reading->flags & DC_READING_NO_RAW))
        set_count(writer, DC_FIELD_RAW, reading->raw);
    set_count(writer, DC_FIELD_ENABLED, reading->enabled);
    set_count(writer, DC_FIELD_RUNNING, reading->running);
    set_real(writer, DC_FIELD_SCALED, reading->value, false);
    /* An empty cell would be filled in from the raw count. */
    if (isnan(reading->value) && reading->running)
        writer->cells[DC_FIELD_STATUS] = dc_status_names[DC_STATUS_NOT_COUNTED];
    else if (reading->flags & DC_READING_PARTIAL)
        writer->cells[DC_FIELD_STATUS] = dc_status_names[DC_STATUS_PARTIAL];
    if (reading->flags & DC_READING_NO_TIMES)
        writer->cells[DC_FIELD_TIMES] = dc_times_names[1];
}

static void set_judgement(struct writer *writer, const struct dc_series *series, size_t reading)
{
    struct dc_run_interval bar = dc_series_run_interval(series, reading);
    if (bar.state == DC_RUN_INTERVAL_GIVEN) {
        set_real(writer, DC_FIELD_LOW, bar.low, true);
        set_real(writer, DC_FIELD_HIGH, bar.high, true);
    } else if (bar.state != DC_RUN_INTERVAL_NONE) {
        writer->cells[DC_FIELD_WITHHELD] = dc_withheld_names[bar.state - DC_RUN_INTERVAL_FEW_TURNS];
    }
    set_real(writer, DC_FIELD_TRUTH, dc_series_truth(series, reading), false);
}

/*
 * Writes the run's intervals from `next` on as running totals, and gives the first of the next run.
 * The last is left open, since its totals are the reading itself.
 */
static size_t write_intervals(struct writer *writer, const struct dc_series *series,
                              const struct dc_reading *whole, size_t next)
{
    struct dc_reading total = {.value = NAN, .run = whole->run};
    total.flags = whole->flags & ~(uint32_t)DC_READING_PARTIAL;
    for (size_t first = next;
         next < series->intervals.len && series->intervals.at[next].reading.run == whole->run;
         next++) {
        if (next > first) {
            set_reading(writer, &total);
            finish_row(writer);
        }
        const struct dc_reading *part = &series->intervals.at[next].reading;
        total.raw += part->raw;
        total.enabled += part->enabled;
        total.running += part->running;
        if (!(total.flags & DC_READING_NO_RAW))
            total.value = dc_scale(total.raw, total.enabled, total.running) * series->method.scale;
        else if (!isnan(part->value))
            total.value = part->value + (isnan(total.value) ? 0 : total.value);
        set_real(writer, DC_FIELD_TIME, series->intervals.at[next].time, true);
        set_real(writer, DC_FIELD_INTERVAL_SCALED, part->value, false);
    }
    return next;
}

static void write_series(struct writer *writer, const struct dc_series *series)
{
    writer->pool = dc_pool_new();
    memset(writer->cells, 0, sizeof(writer->cells));
    set_key(writer, &series->key);
    set_description(writer, series);
    if (series->status != DC_STATUS_OK || !series->readings.len) {
        writer->cells[DC_FIELD_STATUS] = dc_status_names[series->status];
        finish_row(writer);
    }
    for (size_t i = 0, interval = 0; i < series->readings.len; i++) {
        interval = write_intervals(writer, series, &series->readings.at[i], interval);
        set_reading(writer, &series->readings.at[i]);
        set_judgement(writer, series, i);
        finish_row(writer);
    }
    dc_pool_free(writer->pool);
}

void dc_readings_write(FILE *file, const struct dc_dataset *dataset)
{
    struct writer writer = {.dataset = dataset};
    for (size_t field = 0; field <= DC_FIELD_TRUTH; field++)
        writer.used[field] = field != DC_FIELD_TIME;
    dc_each (series, &dataset->series)
        write_series(&writer, *series);
    writer.file = file;
    write_cells(&writer, dc_field_names);
    dc_each (series, &dataset->series)
        write_series(&writer, *series);
}
