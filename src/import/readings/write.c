#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/csv.h"
#include "import/import.h"
#include "import/readings/columns.h"

/*
 * Every row is made twice: first with no file, to learn which optional columns hold anything, and
 * then to be written.
 */
struct readings_writer {
    struct dc_csv csv;
    const struct dc_dataset *dataset;
    struct dc_map invalid; /* from a row's key to a finding */
    struct dc_pool *pool;  /* for the cells of one series */
    dc_indexes columns;    /* those that are written, in order */
    bool used[DC_READINGS_COLUMNS];
    const char *cells[DC_READINGS_COLUMNS];
    char digits[DC_READINGS_COLUMNS][48];
};

static void set_count(struct readings_writer *writer, enum dc_readings_column column,
                      uint64_t count)
{
    char *digit = writer->digits[column] + sizeof(writer->digits[column]) - 1;
    *digit = '\0';
    do
        *--digit = (char)('0' + count % 10);
    while (count /= 10);
    writer->cells[column] = digit;
}

/* With the fewest digits that read back the same. */
static void set_real(struct readings_writer *writer, enum dc_readings_column column,
                     long double value, bool is_double)
{
    char *text = writer->digits[column];
    writer->cells[column] = isfinite(value) ? text : NULL;
    if (value >= 0 && value < 0x1p64L && value == (long double)(uint64_t)value) {
        set_count(writer, column, (uint64_t)value);
        return;
    }
    for (int digits = 15; writer->csv.file && isfinite(value) && digits <= 36; digits++) {
        snprintf(text, sizeof(writer->digits[column]), "%.*Lg", digits, value);
        long double back = strtold(text, NULL);
        if (is_double ? (double)back == value : back == value)
            return;
    }
}

static void set_text(struct readings_writer *writer, enum dc_readings_column column,
                     const char *text)
{
    if (text && *text)
        writer->cells[column] = dc_csv_text(writer->pool, text, DC_CSV_READ_BACK);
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

static void set_field(struct readings_writer *writer, const struct dc_field *field,
                      const struct dc_series *series)
{
    enum dc_readings_column column = dc_readings_column_of(field);
    double number = dc_field_number(field, series);
    if (field->type == DC_FIELD_PAIRS)
        set_text(writer, column,
                 parameters_text(writer->pool, &DC_MEMBER(dc_pairs, field, series)));
    else if (isnan(number))
        set_text(writer, column, dc_field_text(writer->pool, field, series));
    else
        set_real(writer, column, number, true);
}

/* The last --expect that is about this row. */
static const char *expectation(struct readings_writer *writer, const struct dc_key *key)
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

static void set_description(struct readings_writer *writer, const struct dc_series *series)
{
    const struct dc_series plain = dc_series_of(series->key, NULL);
    dc_each_field (field, DC_READINGS_ROLES)
        if (field->roles & DC_ROLE_KEY || !dc_field_equal(field, series, &plain))
            set_field(writer, field, series);
    set_text(writer, DC_READINGS_EXPECT, expectation(writer, &series->key));
    if (series->truth != DC_TRUTH_TWIN)
        set_text(writer, DC_READINGS_TRUTH_FROM, dc_truth_names[series->truth]);
    if (series->method.is_summary)
        set_text(writer, DC_READINGS_SUMMARY, "true");
    const struct dc_finding *invalid = dc_map_get(&writer->invalid, &series->key);
    set_text(writer, DC_READINGS_INVALID, invalid ? invalid->code : NULL);
    if (series->failed)
        set_count(writer, DC_READINGS_FAILED, series->failed);
}

static void finish_row(struct readings_writer *writer)
{
    if (writer->csv.file) {
        dc_each (column, &writer->columns)
            dc_csv_put(&writer->csv, writer->cells[*column]);
        dc_csv_end_row(&writer->csv);
    } else {
        for (size_t column = 0; column < DC_READINGS_COLUMNS; column++)
            writer->used[column] |= writer->cells[column] != NULL;
    }
    memset(writer->cells, 0, (DC_READINGS_STATUS + 1) * sizeof(*writer->cells));
}

static void set_reading(struct readings_writer *writer, const struct dc_reading *reading)
{
    set_count(writer, DC_READINGS_RUN, (uint64_t)reading->run + 1);
    if (!(reading->flags & DC_READING_NO_RAW))
        set_count(writer, DC_READINGS_RAW, reading->raw);
    set_count(writer, DC_READINGS_ENABLED, reading->enabled);
    set_count(writer, DC_READINGS_RUNNING, reading->running);
    set_real(writer, DC_READINGS_SCALED, reading->value, false);
    /* An empty cell would be filled in from the raw count. */
    if (isnan(reading->value) && reading->running)
        writer->cells[DC_READINGS_STATUS] = dc_status_names[DC_STATUS_NOT_COUNTED];
    else if (reading->flags & DC_READING_PARTIAL)
        writer->cells[DC_READINGS_STATUS] = dc_status_names[DC_STATUS_PARTIAL];
    if (reading->flags & DC_READING_NO_TIMES)
        writer->cells[DC_READINGS_TIMES] = dc_times_names[1];
}

static void set_accuracy(struct readings_writer *writer, const struct dc_series *series,
                         size_t reading)
{
    struct dc_run_interval run_interval = dc_series_run_interval(series, reading);
    if (run_interval.state == DC_RUN_INTERVAL_GIVEN) {
        set_real(writer, DC_READINGS_LOW, run_interval.low, true);
        set_real(writer, DC_READINGS_HIGH, run_interval.high, true);
    } else if (run_interval.state != DC_RUN_INTERVAL_NONE) {
        writer->cells[DC_READINGS_WITHHELD] =
            dc_withheld_names[run_interval.state - DC_RUN_INTERVAL_FEW_TURNS];
    }
    set_real(writer, DC_READINGS_TRUTH, dc_series_truth(series, reading), false);
    set_real(writer, DC_READINGS_CALLS, dc_series_calls(series, reading).calls, true);
    set_real(writer, DC_READINGS_OVERHEAD, dc_series_calls(series, reading).overhead, true);
}

/*
 * Writes the run's intervals from `next` on as running totals, and gives the first of the next run.
 * The last is left open, since its totals are the reading itself.
 */
static size_t write_intervals(struct readings_writer *writer, const struct dc_series *series,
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
        set_real(writer, DC_READINGS_TIME, series->intervals.at[next].time, true);
        set_real(writer, DC_READINGS_INTERVAL_SCALED, part->value, false);
    }
    return next;
}

static void write_series(struct readings_writer *writer, const struct dc_series *series)
{
    writer->pool = dc_pool_new();
    memset(writer->cells, 0, sizeof(writer->cells));
    set_description(writer, series);
    if (series->status != DC_STATUS_OK || !series->readings.len) {
        writer->cells[DC_READINGS_STATUS] = dc_status_names[series->status];
        finish_row(writer);
    }
    for (size_t i = 0, interval = 0; i < series->readings.len; i++) {
        interval = write_intervals(writer, series, &series->readings.at[i], interval);
        set_reading(writer, &series->readings.at[i]);
        set_accuracy(writer, series, i);
        finish_row(writer);
    }
    dc_pool_free(writer->pool);
}

static void add_if_used(struct dc_pool *pool, struct readings_writer *writer, size_t column)
{
    if (writer->used[column] || (column <= DC_READINGS_TRUTH && column != DC_READINGS_TIME))
        dc_append(pool, &writer->columns, column);
}

static void choose_columns(struct dc_pool *pool, struct readings_writer *writer)
{
    dc_each_field (field, DC_ROLE_KEY)
        dc_append(pool, &writer->columns, dc_readings_column_of(field));
    for (size_t column = 0; column <= DC_READINGS_STATUS; column++)
        add_if_used(pool, writer, column);
    dc_each_field (field, DC_ROLE_IN_READINGS)
        add_if_used(pool, writer, dc_readings_column_of(field));
    for (size_t column = DC_READINGS_STATUS + 1; column < DC_READINGS_FIELD; column++)
        add_if_used(pool, writer, column);
}

void dc_readings_write(FILE *file, const struct dc_dataset *dataset,
                       const struct dc_findings *findings)
{
    struct readings_writer writer = {.dataset = dataset,
                                     .invalid = dc_invalid_rows(dataset, findings)};
    dc_each (series, &dataset->series)
        write_series(&writer, *series);
    choose_columns(dataset->pool, &writer);
    writer.csv.file = file;
    dc_each (column, &writer.columns)
        dc_csv_put(&writer.csv, dc_readings_title(*column));
    dc_csv_end_row(&writer.csv);
    dc_each (series, &dataset->series)
        write_series(&writer, *series);
}
