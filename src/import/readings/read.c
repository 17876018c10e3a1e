/* A readings table: which series and which run each row belongs to. */
#include <math.h>
#include <string.h>

#include "import/cumulative.h"
#include "import/forms.h"
#include "import/names.h"
#include "import/readings/row.h"

/* The rows whose cells about their series are spelt alike. Only the first is parsed for that. */
struct track {
    struct dc_readings_subject subject;
    struct dc_series *series[DC_MUX_ON]; /* by mux, once found */
    size_t runs;                         /* where the table does not number them */
    long double time;
};

/* One event in one run of a table with times, whose last row is not known until the end. */
struct open_run {
    struct dc_progress progress;
    long double truth;
    struct dc_run_interval bar;
    size_t track, line;
    uint32_t run;
};

struct table {
    struct dc_reader *reader;
    struct dc_readings_layout layout;
    uint32_t first_run;
    struct dc_names track_names, run_names, open_names;
    DC_ARRAY(struct track) tracks;
    DC_ARRAY(struct open_run) open_runs;
    struct dc_names unordered, taken; /* series whose runs came out of order, and their runs */
    size_t rows, last_cell_length;
};

static bool has_column(const struct table *table, enum dc_field field)
{
    return table->layout.column_of[field] >= 0;
}

static int find_track(struct table *table, size_t *number)
{
    struct dc_pool *pool = table->reader->pool;
    for (enum dc_field field = 0; field < DC_FIELDS; field++)
        if ((field < DC_FIELD_RUN || field > DC_FIELD_STATUS) && has_column(table, field))
            dc_names_add_text(pool, &table->track_names,
                              dc_readings_cell(&table->layout, field).text);
    if (!dc_names_finish(pool, &table->track_names, number))
        return 0;
    if (dc_reader_check_room(table->reader, *number) < 0)
        return -1;
    struct track *track = dc_push(pool, &table->tracks);
    return dc_readings_parse_subject(&table->layout, &track->subject);
}

/* Without a run column, an event's nth run goes with the nth of the others in its set and mode. */
static int find_run(struct table *table, struct track *track, long double time, uint32_t *run)
{
    struct dc_reader *reader = table->reader;
    const char *label = dc_readings_cell(&table->layout, DC_FIELD_RUN).text;
    if (has_column(table, DC_FIELD_RUN) && !*label)
        return dc_refuse(reader, "Give every row its run, or remove the column.",
                         "the row has no run");
    dc_names_add_text(reader->pool, &table->run_names, label);
    if (!*label) {
        const struct dc_key *key = &track->subject.series.key;
        track->runs += !track->runs || !(time >= track->time);
        track->time = time;
        size_t name[] = {track->runs, key->mux};
        dc_names_add_bytes(reader->pool, &table->run_names, name, sizeof(name));
        dc_names_add_text(reader->pool, &table->run_names, key->set);
    }
    size_t number;
    reader->dataset->runs += dc_names_finish(reader->pool, &table->run_names, &number);
    *run = table->first_run + (uint32_t)number;
    return 0;
}

static int describe(struct dc_reader *reader, struct dc_series *series,
                    const struct dc_readings_subject *subject)
{
    const struct dc_series *given = &subject->series;
    if (subject->expect)
        dc_add_once(reader->dataset->pool, &reader->dataset->expect, "%s", subject->expect);
    series->failed += given->failed;
    series->method.is_summary |= given->method.is_summary;
    if (series->readings.len && series->method.scale != given->method.scale)
        return dc_refuse(
            reader, "Raw counts of different sizes cannot be pooled: report them separately.",
            "the scale of %s differs from that of earlier readings", series->key.event);
    if (series->readings.len)
        return 0;
    series->method.source = given->method.source;
    series->method.scale = given->method.scale;
    series->method.first_slice_ns = given->method.first_slice_ns;
    series->method.group = given->method.group;
    series->method.filter = given->method.filter;
    series->truth = given->truth;
    return 0;
}

/* `inferred` is the mux to take where the table gives none. */
static struct dc_series *find_series(struct table *table, struct track *track, enum dc_mux inferred)
{
    struct dc_key key = track->subject.series.key;
    key.mux = key.mux == DC_MUX_ON ? inferred : key.mux;
    struct dc_series **series = &track->series[key.mux];
    if (*series)
        return *series;
    *series = dc_reader_series(table->reader, &key, track->subject.series.method.unit, NULL);
    return *series && describe(table->reader, *series, &track->subject) == 0 ? *series : NULL;
}

static bool take_run(struct table *table, const struct dc_series *series, uint32_t run)
{
    uintptr_t name[] = {(uintptr_t)series, run};
    size_t number;
    dc_names_add_bytes(table->reader->pool, &table->taken, name, sizeof(name));
    return dc_names_finish(table->reader->pool, &table->taken, &number);
}

/* While every series gets its runs in order, as is usual, this takes no memory. */
static bool is_second_reading(struct table *table, const struct dc_series *series, uint32_t run)
{
    size_t count = series->readings.len, number;
    if (!table->unordered.count && (!count || series->readings.at[count - 1].run < run))
        return false;
    uintptr_t name = (uintptr_t)series;
    dc_names_add_bytes(table->reader->pool, &table->unordered, &name, sizeof(name));
    if (dc_names_finish(table->reader->pool, &table->unordered, &number))
        dc_each (reading, &series->readings)
            take_run(table, series, reading->run);
    return !take_run(table, series, run);
}

static int store(struct table *table, struct open_run *whole)
{
    struct dc_reader *reader = table->reader;
    struct dc_reading reading = whole->progress.total;
    struct dc_series *series =
        find_series(table, &table->tracks.at[whole->track], dc_mux_of(&reading));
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
    dc_reader_add(reader, series, reading, &whole->progress.intervals);
    if (!isnan(whole->truth))
        dc_series_set_truth(reader->dataset, series, whole->truth);
    if (whole->bar.state != DC_RUN_INTERVAL_NONE)
        dc_series_set_run_interval(reader->dataset, series, whole->bar);
    return 0;
}

static int take_timed(struct table *table, struct open_run *row,
                      const struct dc_readings_figures *figures)
{
    struct dc_reader *reader = table->reader;
    struct track *track = &table->tracks.at[row->track];
    size_t name[] = {row->track, row->run}, number;
    dc_names_add_bytes(reader->pool, &table->open_names, name, sizeof(name));
    if (dc_names_finish(reader->pool, &table->open_names, &number))
        dc_append(reader->pool, &table->open_runs, {0});
    /* So that rows are reported in the order of the table. */
    if (track->subject.series.key.mux != DC_MUX_ON && !find_series(table, track, DC_MUX_OFF))
        return -1;
    struct open_run *open = &table->open_runs.at[number];
    double time = (double)figures->time;
    if (open->line && !(open->progress.started && time > open->progress.time))
        return dc_refuse(reader,
                         "Sort each run's rows by time, and tell runs and repeated events apart "
                         "with columns named run and copy.",
                         "the time is not later than in this run's last row for %s",
                         track->subject.series.key.event);
    if (isnan(time)) {
        *open = *row;
        return 0;
    }
    row->progress = open->progress;
    *open = *row;
    struct dc_progress *progress = &open->progress;
    if (dc_progress_advance(reader, progress, time, figures->reading,
                            track->subject.series.method.scale) < 0)
        return -1;
    if (progress->intervals.len && has_column(table, DC_FIELD_INTERVAL_SCALED))
        progress->intervals.at[progress->intervals.len - 1].reading.value = figures->interval_value;
    return 0;
}

static int take_cells(struct table *table)
{
    struct open_run row = {.line = table->reader->line.number};
    struct dc_readings_figures figures;
    if (find_track(table, &row.track) < 0)
        return -1;
    struct track *track = &table->tracks.at[row.track];
    if (dc_readings_parse_figures(&table->layout, track->subject.series.method.scale, &figures) < 0)
        return -1;
    table->rows++;
    if (!figures.has_reading) {
        struct dc_series *series = find_series(table, track, DC_MUX_OFF);
        if (series && !series->readings.len)
            series->status = figures.status;
        return series ? 0 : -1;
    }
    if (find_run(table, track, figures.time, &row.run) < 0)
        return -1;
    row.progress.total = figures.reading;
    row.truth = figures.truth;
    row.bar = figures.bar;
    return has_column(table, DC_FIELD_TIME) ? take_timed(table, &row, &figures)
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
static void watch_last_cell(struct table *table)
{
    struct dc_reader *reader = table->reader;
    const struct dc_sheet *sheet = &table->layout.sheet;
    const char *last = sheet->cells.at[sheet->cells.len - 1].text;
    size_t length = strlen(last);
    if (!*reader->line.ending && length < table->last_cell_length &&
        !last[strspn(last, "0123456789")])
        dc_note(reader,
                "%s stops without a line end, after a number shorter than the one above it. Check "
                "that line %zu was not cut.",
                reader->name, reader->line.number);
    table->last_cell_length = length;
}

static int take_row(struct table *table)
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
    return take_cells(table);
}

static int finish_table(struct table *table)
{
    struct dc_reader *reader = table->reader;
    size_t line = reader->line.number;
    dc_each (open, &table->open_runs) {
        reader->line.number = open->line;
        if (store(table, open) < 0)
            return -1;
    }
    reader->line.number = line;
    struct dc_names *names[] = {&table->track_names, &table->run_names, &table->open_names,
                                &table->unordered, &table->taken};
    for (size_t i = 0; i < DC_LENGTH(names); i++)
        dc_names_release(names[i]);
    table->tracks.len = table->open_runs.len = 0;
    return 0;
}

/* Tables joined with cat each number their own runs. */
static int start_table(struct table *table)
{
    if (finish_table(table) < 0)
        return -1;
    table->first_run = table->reader->dataset->runs;
    return dc_readings_parse_header(&table->layout);
}

int dc_readings_read(struct dc_reader *reader)
{
    struct table table = {.reader = reader, .layout.sheet.reader = reader};
    size_t header = reader->line.number;
    int got = 1;
    for (; got > 0; got = dc_reader_next(reader)) {
        const char *text = reader->line.text;
        if (dc_readings_recognise(text) ? start_table(&table) < 0
                                        : *text != '#' && take_row(&table) < 0)
            return -1;
    }
    if (got < 0 || finish_table(&table) < 0)
        return -1;
    if (table.rows)
        return 0;
    reader->line.number = header;
    return dc_refuse(reader, "Add a row for each event in each run.",
                     "no readings follow the header");
}
