#include "import/import.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "import/forms.h"
#include "record/result.h"

/* Files that people may well try, and that are not text or hold no readings. */
static int refuse_other_kinds(struct dc_reader *reader)
{
    static const struct {
        const char *start, *kind, *remedy;
    } kinds[] = {
        {"PERFILE2", "perf's binary data",
         "If perf stat record made it, give the output of perf script -i FILE."},
        {"\x1f\x8b", "compressed with gzip", "Pipe it in: zcat FILE | detcount report -"},
        {"\xfd"
         "7zXZ",
         "compressed with xz", "Pipe it in: xzcat FILE | detcount report -"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd",
         "Pipe it in: zstdcat FILE | detcount report -"},
        {"BZh9", "compressed with bzip2", "Pipe it in: bzcat FILE | detcount report -"},
        {"PK\x03\x04", "a zip archive or a workbook", "Unpack it, or save the sheet as CSV."},
        {"\xd0\xcf\x11\xe0", "a workbook", "Save the sheet as CSV."},
        {"\x7f"
         "ELF",
         "a program", "To measure it, use detcount run -- PROGRAM."},
    };
    size_t length;
    const char *start = dc_decoder_peek(reader->decoder, &length);
    if (!length)
        return dc_refuse(reader,
                         "perf stat prints to standard error: save it with -o FILE or 2>FILE.",
                         "it is empty");
    for (size_t i = 0; i < DC_LENGTH(kinds); i++)
        if (dc_starts_with(start, kinds[i].start))
            return dc_refuse(reader, kinds[i].remedy, "it is %s", kinds[i].kind);
    return 0;
}

static int refuse_unknown(struct dc_reader *reader, bool is_report)
{
    reader->line.number = 1;
    if (is_report)
        return dc_refuse(reader, "Give the file that run --save wrote, or report --readings.",
                         "this is a report of detcount's, which does not hold the runs");
    return dc_refuse(
        reader,
        "detcount reads its own result files, the output of perf stat (text, -x or -j, "
        "without --metric-only) and of perf script for perf stat record, and CSV with "
        "the columns event, raw, enabled and running. The text must be in UTF-8, UTF-16, "
        "UTF-32 or a superset of ASCII.",
        "found no counts from here to the end of the file");
}

/* perf stat record prints its own counts, which the listing after them repeats. */
static int read_listing(struct dc_reader *reader, const struct dc_perf_stat *stat)
{
    if (!dc_perf_stat_has_begun(stat))
        return dc_perf_script_read(reader);
    return dc_refuse(reader, "Keep one of the two, or they would count as two runs.",
                     "perf script's listing follows perf stat's own output");
}

static bool is_prefixed_listing(const char *text)
{
    const char *start = strstr(text, " CPU ");
    return start && dc_perf_script_recognise(start);
}

static int read_table(struct dc_reader *reader, const struct dc_perf_stat *stat)
{
    if (!dc_perf_stat_has_begun(stat))
        return dc_readings_read(reader);
    return dc_refuse(reader, "Put each in a file of its own, and give both.",
                     "a readings table follows perf stat's output");
}

static int read_lines(struct dc_reader *reader)
{
    struct dc_perf_stat *stat = dc_perf_stat_open(reader);
    bool is_report = false;
    int got;
    while ((got = dc_reader_next(reader)) > 0) {
        bool begun = dc_perf_stat_has_begun(stat);
        /* Once perf's output has begun, most lines are its counts. */
        int taken = begun ? dc_perf_stat_take_line(stat) : 0;
        if (taken < 0)
            return -1;
        if (taken)
            continue;
        const char *text = reader->line.text;
        if (dc_perf_script_recognise(text))
            return read_listing(reader, stat);
        if (is_prefixed_listing(text))
            return dc_refuse(reader, "Remove it from each line.",
                             "perf script's listing stands behind a prefix");
        if (dc_readings_recognise(text))
            return read_table(reader, stat);
        if (strstr(text, "\"detcount-result\""))
            return dc_refuse(reader, "Use the file as run --save wrote it, with its header first.",
                             "other text stands before the header of this result file");
        is_report |= !begun && (strstr(text, "\"detcount-") || strstr(text, ",raw_mean,"));
        if (!begun && !is_report && dc_perf_stat_take_line(stat) < 0)
            return -1;
    }
    if (got == 0)
        got = dc_perf_stat_finish(stat);
    return got ? DC_MIN(got, 0) : refuse_unknown(reader, is_report);
}

static int read_result(const struct dc_reader *reader)
{
    FILE *stream = dc_decoder_stream(reader->decoder);
    struct dc_error error = {0};
    int result = dc_result_read(stream, reader->name, reader->dataset, &error);
    /* Where the stream failed, the decoder has given the cause. */
    if (ferror(stream))
        result = dc_locate(reader->error, "%s", reader->name);
    else if (result < 0)
        *reader->error = error;
    fclose(stream);
    return result;
}

static dc_imported_rows rows_since(const struct dc_reader *reader, uint32_t first_run)
{
    dc_imported_rows rows = {0};
    dc_each (series, &reader->dataset->series) {
        size_t count = (*series)->readings.len;
        if (count && (*series)->readings.at[count - 1].run >= first_run)
            dc_append(reader->pool, &rows, *series);
    }
    return rows;
}

/* The name of an earlier file that `identity` fits, or NULL. */
static const char *earlier_file(const struct dc_reader *reader, const char *identity)
{
    struct dc_dataset *dataset = reader->dataset;
    struct dc_map_entry *entry = dc_map_add(dataset->pool, &dataset->imported, identity);
    const char *earlier = entry->value;
    if (!earlier)
        entry->value = dc_strdup(dataset->pool, reader->name);
    return earlier;
}

/* Counts may repeat, but times to the nanosecond do not. */
static int check_not_repeated(struct dc_reader *reader, FILE *file, const dc_imported_rows *rows)
{
    struct dc_pool *pool = reader->dataset->pool;
    struct stat status;
    const char *same = NULL;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode))
        same = earlier_file(
            reader, dc_format(pool, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino));
    const char *alike = earlier_file(reader, dc_format(pool, "%" PRIx64, reader->digest));
    bool has_times = false;
    dc_each (row, rows)
        has_times |= dc_reading_has_length(&(*row)->readings.at[(*row)->readings.len - 1]);
    if (same || (alike && has_times))
        return dc_refuse(reader, "Give each file once, or its runs would count twice.",
                         "it holds the same runs as %s", same ? same : alike);
    if (alike)
        dc_reader_finding(reader, DC_CODE_INPUT_DOUBTFUL, "If it is a copy, leave it out.",
                          "%s is the same as %s, and has no times to tell whether it is a copy. "
                          "It was read as other runs.",
                          reader->name, alike);
    return 0;
}

/* Hands the file's findings to the dataset, each with the rows that it is about. */
static void add_findings(struct dc_reader *reader, const dc_imported_rows *rows, uint32_t first_run)
{
    struct dc_dataset *dataset = reader->dataset;
    dc_note_doubts(reader, rows, first_run);
    dc_note_core_types(reader, rows, first_run);
    dc_each (finding, &reader->findings)
        if (!(*finding)->rows.len)
            dc_each (row, rows)
                dc_finding_cover(reader->pool, *finding, &(*row)->key);
    dc_findings_merge(dataset->pool, &dataset->findings, &reader->findings);
}

static int read_input(struct dc_reader *reader, FILE *file)
{
    size_t length;
    const char *start = dc_decoder_peek(reader->decoder, &length);
    if (dc_result_recognise(start, length))
        return read_result(reader);
    if (refuse_other_kinds(reader) < 0)
        return dc_locate(reader->error, "%s", reader->name);
    uint32_t first_run = reader->dataset->runs;
    if (read_lines(reader) < 0)
        return dc_locate(reader->error, "%s:%zu", reader->name, reader->line.number);
    dc_imported_rows rows = rows_since(reader, first_run);
    if (check_not_repeated(reader, file, &rows) < 0)
        return dc_locate(reader->error, "%s", reader->name);
    add_findings(reader, &rows, first_run);
    return 0;
}

int dc_import_stream(FILE *file, const char *name, struct dc_dataset *dataset,
                     struct dc_error *error)
{
    struct dc_reader reader = {.name = name, .dataset = dataset, .error = error};
    reader.decoder = dc_decoder_open(file, DC_STRAY_KEPT, error);
    if (!reader.decoder)
        return dc_locate(error, "%s", name);
    reader.pool = dc_pool_new();
    int result = read_input(&reader, file);
    dc_pool_free(reader.pool);
    dc_decoder_close(reader.decoder);
    return result;
}

int dc_import_file(const char *path, struct dc_dataset *dataset, struct dc_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        dc_fail(error, DC_USAGE, "cannot open %s: %s", path, strerror(errno));
        return dc_remedy(error, "Check the path, or give - for standard input.");
    }
    int result = dc_import_stream(file, path, dataset, error);
    fclose(file);
    return result;
}
