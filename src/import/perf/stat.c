/* A file of perf stat's output: which lines are perf's, in which form, and where each run ends. */
#include <math.h>
#include <string.h>

#include "import/forms.h"
#include "import/perf/doubtful.h"
#include "import/perf/runs.h"

static const char heading[] = "Performance counter stats for ";

struct dc_perf_stat {
    struct dc_reader *reader;
    struct dc_perf_scanner scanner;
    struct dc_perf_doubtful doubtful;
    struct dc_perf_runs runs;

    /* The last count waits, since its share may stand on a later line. */
    struct dc_perf_entry held;
    double held_time;
    bool holding, held_top_down, after_foreign;
    bool after_gap, held_after_gap; /* a blank line or words, which perf puts between no counts */

    size_t heading_line, block_counts;
};

struct dc_perf_stat *dc_perf_stat_open(struct dc_reader *reader)
{
    struct dc_perf_stat *stat = dc_new(reader->pool, struct dc_perf_stat, 1);
    stat->reader = stat->runs.reader = reader;
    return stat;
}

bool dc_perf_stat_has_begun(const struct dc_perf_stat *stat)
{
    return stat->scanner.form || stat->heading_line;
}

static int release_held(struct dc_perf_stat *stat)
{
    if (!stat->holding)
        return 0;
    stat->holding = false;
    return dc_perf_add(&stat->runs, &stat->held, stat->held_time);
}

/* Stores all that is waiting. What follows may be another perf's, in another form. */
static int end_output(struct dc_perf_stat *stat)
{
    if (stat->scanner.context.in_block && !stat->block_counts)
        dc_reader_finding(
            stat->reader, DC_CODE_INPUT_LEFT_OUT,
            "If several perfs printed at once, as under mpirun, their lines are mixed: give "
            "each its own -o FILE.",
            "A block of %s has a heading but no counts, and was left out. perf prints none "
            "with --metric-only or --null.",
            stat->reader->name);
    stat->scanner.context = (struct dc_perf_context){0};
    return release_held(stat) < 0 ? -1 : dc_perf_flush(&stat->runs);
}

/* The length of "':" or "' (5 runs):" at the end of the text, or 0. */
static size_t heading_end(const char *text, bool *repeated)
{
    const char *quote = strrchr(text, '\'');
    if (!quote)
        return 0;
    const char *rest = quote + 1;
    *repeated = dc_starts_with(rest, " (") &&
                dc_starts_with(rest + 2 + dc_count_digits(rest + 2), " runs)");
    if (*repeated)
        rest = strchr(rest, ')') + 1;
    return *rest == ':' && !rest[1 + strspn(rest + 1, " \t")] ? strlen(quote) : 0;
}

/* Takes the first `length` bytes of the reader's line. */
static void set_prefix(struct dc_perf_stat *stat, size_t length)
{
    const char *line = stat->reader->line.text;
    while (length && strchr(" \t", line[length - 1]))
        length--;
    dc_release((char *)stat->scanner.prefix);
    stat->scanner.prefix =
        length && length <= DC_MAX_PREFIX ? dc_strndup(stat->reader->pool, line, length) : NULL;
}

static const char *continued_command(const struct dc_perf_stat *stat)
{
    char *line = stat->reader->line.text;
    dc_perf_clean_line(line);
    const char *text = dc_prefix_skip(line, stat->scanner.prefix);
    return text + (text != line && *text == ' ');
}

/* A command that holds a script goes on over several lines. */
static int read_command(struct dc_perf_stat *stat, const char *text)
{
    struct dc_reader *reader = stat->reader;
    DC_ARRAY(char) command = {0};
    const char *quote = strchr(text, '\'');
    for (;; text = continued_command(stat)) {
        size_t end = heading_end(text, &stat->runs.repeated), length = strlen(text) - end;
        for (const char *c = text; c < text + length; c++)
            if (c != quote)
                dc_append(reader->pool, &command, *c);
        dc_append(reader->pool, &command, end ? '\0' : '\n');
        quote = NULL;
        stat->runs.command = command.at;
        if (end)
            return 0;
        if (!*reader->line.ending) {
            dc_note_cut_line(reader);
            command.at[0] = '\0';
            return 0;
        }
        int got = command.len < DC_MAX_LINE ? dc_reader_next(reader) : 0;
        if (got < 0)
            return -1;
        if (!got || strstr(reader->line.text, heading) ||
            strstr(reader->line.text, "seconds time")) {
            reader->line.number = stat->heading_line;
            return dc_refuse(reader, "Restore the ': that ends it.", "perf's heading has no end");
        }
    }
}

static int start_block(struct dc_perf_stat *stat, const char *found)
{
    struct dc_reader *reader = stat->reader;
    bool same_prefix = dc_prefix_skip(reader->line.text, stat->scanner.prefix) != reader->line.text;
    if (dc_perf_doubtful_settle(&stat->doubtful, reader, same_prefix) < 0 || release_held(stat) < 0)
        return -1;
    /* Intervals stay open, since this block may be their summary. */
    if ((stat->scanner.context.in_block || stat->runs.entries.len) && end_output(stat) < 0)
        return -1;
    set_prefix(stat, (size_t)(found - reader->line.text));
    stat->scanner.context = (struct dc_perf_context){.in_block = true};
    stat->heading_line = reader->line.number;
    stat->block_counts = 0;
    return read_command(stat, found + strlen(heading));
}

/* Whether a last line without its line end may have lost a digit, or the share altogether. */
static bool may_be_cut(const struct dc_perf_stat *stat, const struct dc_perf_count *count,
                       dc_perf_parser *form)
{
    if (*stat->reader->line.ending)
        return false;
    if (form == dc_perf_parse_text)
        return isnan(count->share) && stat->holding && !isnan(stat->held.share);
    return count->ends_early;
}

static bool is_top_down(const char *text)
{
    return strstr(text, " tma_");
}

/* Whether the block has lost its last line, and this count is of other output. */
static bool leaves_block(const struct dc_perf_stat *stat, const struct dc_perf_scanned *scanned,
                         const struct dc_perf_entry *entry)
{
    if (scanned->form != dc_perf_parse_text || !isnan(scanned->count.time))
        return true;
    bool double_spaced = stat->held_after_gap && stat->block_counts > 1;
    return stat->after_gap && !double_spaced && dc_perf_is_waiting(&stat->runs, entry);
}

static int take_count(struct dc_perf_stat *stat, const struct dc_perf_scanned *scanned)
{
    struct dc_reader *reader = stat->reader;
    const struct dc_perf_count *count = &scanned->count;
    dc_perf_parser *form = scanned->form;
    if (may_be_cut(stat, count, form)) {
        dc_note_cut_line(reader);
        return 0;
    }
    bool is_first = !stat->runs.labels.entries.len;
    if (release_held(stat) < 0 || dc_perf_make_entry(&stat->runs, count, &stat->held) < 0)
        return -1;
    if (stat->scanner.context.in_block && leaves_block(stat, scanned, &stat->held)) {
        struct dc_perf_context context = stat->scanner.context;
        if (end_output(stat) < 0)
            return -1;
        stat->scanner.context = context;
        stat->scanner.context.in_block = false;
    }
    if (form == dc_perf_parse_csv && !count->has_running && is_first)
        dc_reader_finding(
            reader, DC_CODE_INPUT_ASSUMED, NULL,
            "%s comes from a perf that printed no running times, so its counts were taken as "
            "not multiplexed. If it lists more events than the CPU had counters, they are "
            "estimates.",
            reader->name);
    if (form == dc_perf_parse_text && !stat->scanner.context.in_block && isnan(count->time))
        stat->held.finding = dc_reader_finding(
            reader, DC_CODE_INPUT_ASSUMED, "Keep the headings to tell commands and runs apart.",
            "%s has counts without perf's heading, so they were read as the workload '%s'.",
            reader->name, DC_UNNAMED);
    stat->held.after_foreign = stat->after_foreign;
    stat->held_time = count->time;
    stat->held_top_down = form == dc_perf_parse_text && is_top_down(reader->line.text);
    stat->holding = true;
    stat->held_after_gap = stat->after_gap;
    stat->after_foreign = stat->after_gap = false;
    stat->scanner.context.after_count = form == dc_perf_parse_text;
    stat->scanner.form = form;
    stat->block_counts++;
    return 0;
}

static int refuse_line(struct dc_perf_stat *stat, const char *text, enum dc_perf_line kind)
{
    if (!*stat->reader->line.ending && stat->scanner.form) {
        dc_note_cut_line(stat->reader);
        return 0;
    }
    return dc_perf_refuse_count(stat->reader, text, kind);
}

/* `text` starts with the seconds, unless it is behind an unknown prefix. */
static int end_block(struct dc_perf_stat *stat, const char *text)
{
    struct dc_digits seconds;
    text += strspn(text, " \t");
    if (dc_scan_plain(text, &seconds) && seconds.decimals && text[seconds.length] == ' ')
        stat->runs.elapsed = (double)seconds.value;
    return end_output(stat);
}

static bool ends_block(const char *text)
{
    return strstr(text, " seconds time elapsed") || strstr(text, "# Table of individual");
}

static bool heads_intervals(const char *text)
{
    const char *hash = strchr(text, '#');
    return hash && strstr(hash, " time ") && strstr(hash, " counts ");
}

/* Its counts look like perf's, but are not scaled to the whole run. */
static int refuse_simpleperf(struct dc_reader *reader)
{
    return dc_refuse(reader,
                     "Record with perf stat, or write the counts as a readings table with the "
                     "columns event, raw, enabled and running.",
                     "this is simpleperf's output, which detcount does not read");
}

static bool is_simpleperfs(const char *text)
{
    return strstr(text, "Performance counter statistics") ||
           (strstr(text, " event_name ") && strstr(text, "# count / runtime")) ||
           (strstr(text, "Total test time") && strstr(text, "seconds"));
}

/* For a line that is not a count. */
static int take_other(struct dc_perf_stat *stat, const char *text)
{
    const char *start = text + strspn(text, " \t");
    if (strstr(text, "# started on ")) {
        int result = end_output(stat);
        stat->runs.marked = true;
        return result;
    }
    if (ends_block(text))
        return end_block(stat, text);
    if (is_simpleperfs(text))
        return refuse_simpleperf(stat->reader);
    if (heads_intervals(text)) {
        stat->scanner.context.in_intervals = true;
        return release_held(stat);
    }
    dc_note_crash(stat->reader);
    /* A metric after a line of words, such as TopdownL1, is that of an event that perf hides. */
    stat->after_foreign |= *start != '\0';
    const char *hash = strchr(start, '#');
    stat->after_gap |= !hash;
    return hash ? release_held(stat) : 0;
}

/* Top-down metrics may follow any count without a title, and have shares of their own. */
static int take_metric(struct dc_perf_stat *stat, const char *text,
                       const struct dc_perf_count *count)
{
    bool bare = isnan(count->share) && !count->repeated && !strstr(text, "  #");
    if (bare || (is_top_down(text) && !stat->held_top_down))
        return take_other(stat, text);
    stat->scanner.context.after_count = true;
    if (stat->holding && isnan(stat->held.share)) {
        stat->held.share = count->share;
        stat->held.repeated |= count->repeated;
    }
    return 0;
}

/* Keeps the prefix of the count on the reader's line, for the lines after it. */
static int take_prefix(struct dc_perf_stat *stat, const struct dc_perf_scanned *scanned)
{
    if (scanned->has_known_prefix || !(scanned->new_prefix.length || stat->scanner.prefix))
        return 0;
    set_prefix(stat, scanned->new_prefix.length);
    if (!stat->scanner.prefix || !dc_names_total(stat->scanner.prefix))
        return 0;
    return dc_refuse(stat->reader, "Remove the line.", "this is a total or a mean, and not a run");
}

static void note_metric(struct dc_perf_stat *stat)
{
    if ((stat->holding || stat->runs.entries.len) &&
        !dc_perf_trace_has_passed(&stat->runs, stat->held_time))
        dc_perf_note_metric(&stat->runs);
}

int dc_perf_stat_take_line(struct dc_perf_stat *stat)
{
    struct dc_line *line = &stat->reader->line;
    dc_perf_clean_line(line->text);
    line->length = strlen(line->text);
    const char *found = strstr(line->text, heading);
    if (found && memchr(found, '\'', strnlen(found, sizeof(heading) + strlen("process id "))))
        return start_block(stat, found);
    struct dc_perf_scanned scanned;
    dc_perf_scan(&stat->scanner, line->text, &scanned);
    if (scanned.kind != DC_PERF_COUNT && (ends_block(line->text) || heads_intervals(line->text)))
        scanned.kind = DC_PERF_FOREIGN;
    stat->scanner.context.after_count = false;
    if ((scanned.kind == DC_PERF_COUNT && take_prefix(stat, &scanned) < 0) ||
        dc_perf_doubtful_take(&stat->doubtful, stat->reader, &scanned, stat->scanner.prefix) < 0)
        return -1;
    switch (scanned.kind) {
    case DC_PERF_COUNT:
        if (take_count(stat, &scanned) < 0)
            return -1;
        note_metric(stat);
        return 1;
    case DC_PERF_DAMAGED:
    case DC_PERF_GARBLED:
        return refuse_line(stat, scanned.text, scanned.kind);
    case DC_PERF_METRIC:
        note_metric(stat);
        return take_metric(stat, scanned.text, &scanned.count);
    case DC_PERF_ASIDE:
        note_metric(stat);
        return 0;
    case DC_PERF_UNSURE:
    case DC_PERF_FOREIGN:
        break;
    }
    return take_other(stat, scanned.text);
}

int dc_perf_stat_finish(struct dc_perf_stat *stat)
{
    struct dc_reader *reader = stat->reader;
    if (stat->holding && stat->scanner.form == dc_perf_parse_text && isnan(stat->held.share) &&
        stat->held.line == reader->line.number - 1 && !*reader->line.ending)
        stat->held.finding = dc_reader_finding(
            reader, DC_CODE_INPUT_DOUBTFUL, NULL,
            "%s stops at the end of a count, on line %zu. If it was cut there, the count may "
            "have lost the share that marks it as multiplexed.",
            reader->name, stat->held.line);
    if (dc_perf_doubtful_settle(&stat->doubtful, reader, false) < 0 || end_output(stat) < 0)
        return -1;
    dc_perf_doubtful_finish(&stat->doubtful, reader);
    if (stat->runs.stored || !stat->heading_line)
        return stat->runs.stored > 0;
    reader->line.number = stat->heading_line;
    return dc_refuse(reader,
                     "perf prints none with --metric-only or --null: record it without them.",
                     "no counts follow perf's heading");
}

bool dc_perf_stat_recognise(const char *line)
{
    struct dc_perf_scanned scanned;
    dc_perf_scan(&(struct dc_perf_scanner){0}, line, &scanned);
    return scanned.kind >= DC_PERF_DAMAGED;
}
