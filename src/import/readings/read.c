/* A readings table: which series and which run each row belongs to. */
#include <math.h>
#include <string.h>

#include "import/cumulative.h"
#include "import/digits.h"
#include "import/forms.h"
#include "import/readings/row.h"

/* The rows whose cells about their series are spelt alike. Only the first is parsed for that. */
struct series_track {
    struct dc_readings_series given;
    struct dc_series *series[DC_MUX_ON]; /* by mux, once found */
    size_t runs;                         /* where the table does not number them */
    long double time;
};

/* One event in one run of a table with times, whose last row is not known until the end. */
struct open_run {
    struct dc_totals_so_far totals;
    long double truth;
    struct dc_calls calls;
    struct dc_run_interval run_interval;
    size_t track, line;
    uint32_t run;
};

struct readings_table {
    struct dc_reader *reader;
    struct dc_readings_layout layout;
    uint32_t first_run;
    DC_ARRAY(struct series_track) tracks;
    DC_ARRAY(struct open_run) open_runs;
    struct dc_pool *keys; /* of these maps, which last for one table */
    struct dc_map track_numbers, run_numbers, open_numbers;
    struct dc_map unordered, taken; /* series whose runs came out of order, and their runs */
    size_t rows, last_cell_length;
};

/* The key of each map: some texts and two numbers. */
struct tuple {
    const char *const *texts;
    size_t text_count;
    uint64_t first, second;
};

static uint64_t hash_tuple(const void *key)
{
    const struct tuple *tuple = key;
    uint64_t hash = dc_hash_number(dc_hash_number(0, tuple->first), tuple->second);
    for (size_t i = 0; i < tuple->text_count; i++)
        hash = dc_hash_text(hash, tuple->texts[i]);
    return hash;
}

static bool same_tuple(const void *one, const void *other)
{
    const struct tuple *a = one, *b = other;
    bool same = a->first == b->first && a->second == b->second && a->text_count == b->text_count;
    for (size_t i = 0; same && i < a->text_count; i++)
        same = dc_same(a->texts[i], b->texts[i]);
    return same;
}

/* Numbers the tuples from 0 as they come. True if this one is new. */
static bool number_tuple(struct readings_table *table, struct dc_map *map, struct tuple tuple,
                         size_t *number)
{
    static const struct dc_map_type tuples = {hash_tuple, same_tuple};
    size_t known = map->entries.len;
    map->type = &tuples;
    *number = dc_map_number(table->keys, map, &tuple);
    if (*number < known)
        return false;
    const char **texts = tuple.texts ? dc_new(table->keys, const char *, tuple.text_count) : NULL;
    for (size_t i = 0; texts && i < tuple.text_count; i++)
        texts[i] = dc_strdup(table->keys, tuple.texts[i]);
    struct tuple *copy = dc_new(table->keys, struct tuple, 1);
    *copy = (struct tuple){texts, tuple.text_count, tuple.first, tuple.second};
    map->entries.at[*number].key = copy;
    return true;
}

static bool has_column(const struct readings_table *table, enum dc_readings_column column)
{
    return table->layout.position[column] >= 0;
}

static int find_track(struct readings_table *table, size_t *number)
{
    const char *cells[DC_READINGS_COLUMNS];
    struct tuple spelling = {.texts = cells};
    dc_each (column, &table->layout.about_series)
        cells[spelling.text_count++] = dc_readings_cell(&table->layout, *column).text;
    if (!number_tuple(table, &table->track_numbers, spelling, number))
        return 0;
    if (dc_reader_check_room(table->reader, *number) < 0)
        return -1;
    struct series_track *track = dc_push(table->reader->pool, &table->tracks);
    return dc_readings_parse_series(&table->layout, &track->given);
}

/* Without a run column, an event's nth run goes with the nth of the others in its set and mode. */
static int find_run(struct readings_table *table, struct series_track *track, long double time,
                    uint32_t *run)
{
    struct dc_reader *reader = table->reader;
    const char *label = dc_readings_cell(&table->layout, DC_READINGS_RUN).text;
    if (has_column(table, DC_READINGS_RUN) && !*label)
        return dc_refuse(reader, "Give every row its run, or remove the column.",
                         "the row has no run");
    struct tuple name = {.texts = &label, .text_count = 1};
    if (!*label) {
        const struct dc_key *key = &track->given.series.key;
        track->runs += !track->runs || !(time >= track->time);
        track->time = time;
        name = (struct tuple){&key->set, 1, track->runs, key->mux};
    }
    size_t number;
    reader->dataset->runs += number_tuple(table, &table->run_numbers, name, &number);
    *run = table->first_run + (uint32_t)number;
    return 0;
}

static void mark_invalid(struct dc_reader *reader, const struct dc_series *series, const char *code)
{
    struct dc_finding finding = {
        .code = code,
        .severity = DC_INVALID,
        .is_urgent = true,
        .is_clause = true,
        .text = dc_format(reader->pool, "marked as invalid (%.60s) in %s.", code, reader->name),
        .remedy = "The report of the file that it was made from says why.",
    };
    dc_finding_cover(reader->pool, &finding, &series->key);
    dc_finding_merge(reader->pool, &reader->findings, &finding);
}

static int describe(struct dc_reader *reader, struct dc_series *series,
                    const struct dc_readings_series *given)
{
    struct dc_dataset *dataset = reader->dataset;
    if (given->expect)
        dc_add_once(dataset->pool, &dataset->expect, "%s", given->expect);
    if (given->invalid)
        mark_invalid(reader, series, given->invalid);
    series->failed += given->series.failed;
    series->method.is_summary |= given->series.method.is_summary;
    if (!series->readings.len) {
        dc_each_field (field, DC_ROLE_IN_READINGS)
            dc_field_copy(dataset->pool, field, series, &given->series);
        series->truth = given->series.truth;
        return 0;
    }
    /* A table may leave any column out, so what it does not say can't be held against it. */
    const char *difference = dc_series_pool_method(dataset, series, &given->series,
                                                   DC_ROLE_ESSENTIAL | DC_ROLE_MATCH_IF_KNOWN);
    if (!difference)
        return 0;
    return dc_refuse(reader, "They cannot be pooled: report them separately.",
                     "%s was measured differently in earlier readings (%s)", series->key.event,
                     difference);
}

/* `inferred` is the mux to take where the table gives none. */
static struct dc_series *find_series(struct readings_table *table, struct series_track *track,
                                     enum dc_mux inferred, uint32_t run)
{
    struct dc_key key = track->given.series.key;
    key.mux = key.mux == DC_MUX_ON ? inferred : key.mux;
    struct dc_series **series = &track->series[key.mux];
    if (*series)
        return *series;
    *series = dc_reader_series(table->reader, &key, run, track->given.series.method.unit, NULL);
    return *series && describe(table->reader, *series, &track->given) == 0 ? *series : NULL;
}

static bool take_run(struct readings_table *table, const struct dc_series *series, uint32_t run)
{
    size_t number;
    return number_tuple(table, &table->taken,
                        (struct tuple){.first = (uintptr_t)series, .second = run}, &number);
}

/* While every series gets its runs in order, as is usual, this takes no memory. */
static bool is_second_reading(struct readings_table *table, const struct dc_series *series,
                              uint32_t run)
{
    size_t count = series->readings.len, number;
    if (!table->unordered.entries.len && (!count || series->readings.at[count - 1].run < run))
        return false;
    if (number_tuple(table, &table->unordered, (struct tuple){.first = (uintptr_t)series}, &number))
        dc_each (reading, &series->readings)
            take_run(table, series, reading->run);
    return !take_run(table, series, run);
}

static int store(struct readings_table *table, struct open_run *whole)
{
    struct dc_reader *reader = table->reader;
    struct dc_reading reading = whole->totals.total;
    struct dc_series *series =
        find_series(table, &table->tracks.at[whole->track], dc_mux_of(&reading), whole->run);
    if (!series)
        return -1;
    if (is_second_reading(table, series, whole->run))
        return dc_refuse(
            reader, "Tell the rows apart with a column named run, time, copy, place or workload.",
            "this run already has a row for %s", dc_key_label(reader->pool, &series->key));
    if (series->key.mux == DC_MUX_OFF && dc_mux_of(&reading) != DC_MUX_OFF &&
        dc_same(series->method.source, DC_SOURCE_IMPORT) && !(reading.flags & DC_READING_NO_RAW))
        return dc_refuse(reader, "Leave mux empty, and it is worked out from the times.",
                         "mux is off, but the event ran for less than 99.9%% of its time");
    reading.run = whole->run;
    dc_reader_add(reader, series, reading, &whole->totals.intervals);
    if (!isnan(whole->truth))
        dc_series_set_truth(reader->dataset, series, whole->truth);
    if (series->key.region)
        dc_series_set_calls(reader->dataset, series, whole->calls);
    if (whole->run_interval.state != DC_RUN_INTERVAL_NONE)
        dc_series_set_run_interval(reader->dataset, series, whole->run_interval);
    return 0;
}

static int take_timed(struct readings_table *table, struct open_run *row,
                      const struct dc_readings_figures *figures)
{
    struct dc_reader *reader = table->reader;
    struct series_track *track = &table->tracks.at[row->track];
    size_t number;
    if (number_tuple(table, &table->open_numbers,
                     (struct tuple){.first = row->track, .second = row->run}, &number))
        dc_append(reader->pool, &table->open_runs, {0});
    /* So that rows are reported in the order of the table. */
    if (track->given.series.key.mux != DC_MUX_ON &&
        !find_series(table, track, DC_MUX_OFF, row->run))
        return -1;
    struct open_run *open = &table->open_runs.at[number];
    double time = (double)figures->time;
    if (open->line && !(open->totals.started && time > open->totals.time))
        return dc_refuse(reader,
                         "Sort each run's rows by time, and tell runs and repeated events apart "
                         "with columns named run and copy.",
                         "the time is not later than in this run's last row for %s",
                         track->given.series.key.event);
    if (isnan(time)) {
        *open = *row;
        return 0;
    }
    row->totals = open->totals;
    *open = *row;
    struct dc_totals_so_far *totals = &open->totals;
    if (dc_totals_advance(reader, totals, time, figures->reading,
                          track->given.series.method.scale) < 0)
        return -1;
    if (totals->intervals.len && has_column(table, DC_READINGS_INTERVAL_SCALED))
        totals->intervals.at[totals->intervals.len - 1].reading.value = figures->interval_value;
    return 0;
}

static int take_cells(struct readings_table *table)
{
    struct open_run row = {.line = table->reader->line.number};
    struct dc_readings_figures figures;
    if (find_track(table, &row.track) < 0)
        return -1;
    struct series_track *track = &table->tracks.at[row.track];
    if (dc_readings_parse_figures(&table->layout, track->given.series.method.scale, &figures) < 0)
        return -1;
    table->rows++;
    if (!figures.has_reading) {
        struct dc_series *series = find_series(table, track, DC_MUX_OFF, table->first_run);
        if (series && !series->readings.len)
            series->status = figures.status;
        return series ? 0 : -1;
    }
    if (find_run(table, track, figures.time, &row.run) < 0)
        return -1;
    row.totals.total = figures.reading;
    row.truth = figures.truth;
    row.calls = (struct dc_calls){(double)figures.calls, (double)figures.overhead};
    row.run_interval = figures.run_interval;
    return has_column(table, DC_READINGS_TIME) ? take_timed(table, &row, &figures)
                                               : store(table, &row);
}

/* The cells up to the last that holds anything. */
static size_t filled_cells(const struct dc_sheet *sheet)
{
    size_t count = sheet->cells.len;
    while (count && !*sheet->cells.at[count - 1].text)
        count--;
    return count;
}

/* A file that stops without a line end is usually whole, unless its last cell has shrunk. */
static void watch_last_cell(struct readings_table *table)
{
    struct dc_reader *reader = table->reader;
    const struct dc_sheet *sheet = &table->layout.sheet;
    const char *last = sheet->cells.at[sheet->cells.len - 1].text;
    size_t length = strlen(last);
    if (!*reader->line.ending && length < table->last_cell_length &&
        !last[strspn(last, "0123456789")])
        dc_reader_finding(reader, DC_CODE_INPUT_DOUBTFUL, "Check that the line was not cut.",
                          "%s stops at line %zu without a line end, after a number shorter than "
                          "the one above it.",
                          reader->name, reader->line.number);
    table->last_cell_length = length;
}

static int take_row(struct readings_table *table)
{
    struct dc_reader *reader = table->reader;
    struct dc_sheet *sheet = &table->layout.sheet;
    int whole = dc_sheet_split(sheet);
    size_t filled = whole > 0 ? filled_cells(sheet) : 0;
    if (whole < 0 || (whole && !filled))
        return DC_MIN(whole, 0);
    if (!whole || (!*reader->line.ending && sheet->cells.len < table->layout.columns)) {
        dc_note_cut_line(reader);
        return 0;
    }
    if (filled > table->layout.columns)
        return dc_refuse(reader, "Put quotes around a name or a number that holds the separator.",
                         "the row has %zu cells, but the header has %zu", filled,
                         table->layout.columns);
    watch_last_cell(table);
    return dc_readings_skip_total(&table->layout) ? 0 : take_cells(table);
}

static int finish_table(struct readings_table *table)
{
    struct dc_reader *reader = table->reader;
    size_t line = reader->line.number;
    dc_each (open, &table->open_runs) {
        reader->line.number = open->line;
        if (store(table, open) < 0)
            return -1;
    }
    reader->line.number = line;
    return 0;
}

/* Tables joined with cat each number their own runs. */
static int start_table(struct readings_table *table)
{
    if (finish_table(table) < 0)
        return -1;
    dc_pool_free(table->keys);
    table->keys = dc_pool_new();
    table->track_numbers = table->run_numbers = table->open_numbers = (struct dc_map){0};
    table->unordered = table->taken = (struct dc_map){0};
    table->tracks.len = table->open_runs.len = 0;
    table->first_run = table->reader->dataset->runs;
    return dc_readings_parse_header(&table->layout);
}

static int read_tables(struct readings_table *table)
{
    struct dc_reader *reader = table->reader;
    size_t header = reader->line.number;
    /* For speed, a line that begins with a digit is taken for a row, unless the header does too. */
    bool digit_means_row = !dc_is_digit(*reader->line.text);
    int got = 1;
    for (; got > 0; got = dc_reader_next(reader)) {
        const char *text = reader->line.text;
        if (!(digit_means_row && dc_is_digit(*text)) && dc_readings_recognise(text)
                ? start_table(table) < 0
                : *text != '#' && take_row(table) < 0)
            return -1;
    }
    if (got < 0 || finish_table(table) < 0)
        return -1;
    if (table->rows)
        return 0;
    reader->line.number = header;
    return dc_refuse(reader, "Add a row for each event in each run.",
                     "no readings follow the header");
}

int dc_readings_read(struct dc_reader *reader)
{
    struct readings_table table = {
        .reader = reader, .layout.sheet.reader = reader, .keys = dc_pool_new()};
    int status = read_tables(&table);
    dc_pool_free(table.keys);
    return status;
}
