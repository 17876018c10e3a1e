/* A file of perf stat's output: which lines are perf's, in which form, and where each run ends. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "import/forms.h"
#include "import/perf/runs.h"

static const char heading[] = "Performance counter stats for ";

typedef enum dc_perf_line parser(const char *line, struct dc_perf_context *context,
                                 struct dc_perf_count *count);

struct dc_perf_stat {
    struct dc_reader *reader;
    struct dc_perf_context context;
    struct dc_perf_runs runs;
    parser *form; /* of the last count */

    /* The last count waits, since its share may stand on a later line. */
    struct dc_perf_entry held;
    double held_time;
    bool holding, held_top_down, after_foreign;

    const char *margin; /* what a log or a mail put before the heading, or NULL */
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
    return stat->form || stat->heading_line;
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
    if (stat->context.in_block && !stat->block_counts)
        dc_reader_finding(
            stat->reader, DC_CODE_INPUT_LEFT_OUT,
            "If several perfs printed at once, as under mpirun, their lines are mixed: give "
            "each its own -o FILE.",
            "A block of %s has a heading but no counts, and was left out. perf prints none "
            "with --metric-only or --null.",
            stat->reader->name);
    stat->context = (struct dc_perf_context){0};
    dc_release((char *)stat->margin);
    stat->margin = NULL;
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

/* A command that holds a script goes on over several lines. */
static int read_command(struct dc_perf_stat *stat, const char *text)
{
    struct dc_reader *reader = stat->reader;
    DC_ARRAY(char) command = {0};
    const char *quote = strchr(text, '\'');
    for (;; text = reader->line.text) {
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
    if (release_held(stat) < 0)
        return -1;
    /* Intervals stay open, since this block may be their summary. */
    if ((stat->context.in_block || stat->runs.entries.len) && end_output(stat) < 0)
        return -1;
    size_t margin = (size_t)(found - reader->line.text);
    margin -= margin && found[-1] == ' ';
    if (strspn(reader->line.text, " \t") < margin)
        stat->margin = dc_strndup(reader->pool, reader->line.text, margin);
    stat->context = (struct dc_perf_context){.in_block = true};
    stat->heading_line = reader->line.number;
    stat->block_counts = 0;
    return read_command(stat, found + strlen(heading));
}

static bool is_digit_or_padding(char c)
{
    return dc_is_digit(c) || c == ' ';
}

/* The digits of a margin may differ, as a log's times do. */
static const char *skip_margin(const char *text, const char *margin)
{
    size_t i = 0;
    bool marked = false; /* otherwise the start of a count could pass for a margin of digits */
    for (; margin && margin[i]; i++) {
        bool alike = marked ? is_digit_or_padding(text[i]) && is_digit_or_padding(margin[i])
                            : dc_is_digit(text[i]) && dc_is_digit(margin[i]);
        if (text[i] != margin[i] && !alike)
            return text;
        marked |= !is_digit_or_padding(margin[i]);
    }
    return text + i;
}

/* Colours, where perf wrote to a terminal that was being logged. */
static void strip_escapes(char *text)
{
    char *to = strchr(text, '\x1b');
    for (const char *from = to; from;) {
        if (from[0] == '\x1b' && from[1] == '[') {
            from += 2 + strspn(from + 2, "0123456789;?");
            from += isalpha((unsigned char)*from) != 0;
        } else if (!(*to++ = *from++)) {
            break;
        }
    }
}

static enum dc_perf_line parse(struct dc_perf_stat *stat, const char *text,
                               struct dc_perf_count *count, parser **form)
{
    parser *const forms[] = {stat->form, dc_perf_parse_json, dc_perf_parse_csv, dc_perf_parse_text};
    enum dc_perf_line best = DC_PERF_FOREIGN;
    for (size_t i = 0; i < DC_LENGTH(forms) && best != DC_PERF_COUNT; i++) {
        if (!forms[i] || (i && forms[i] == stat->form))
            continue;
        struct dc_perf_count found = dc_perf_blank;
        enum dc_perf_line kind = forms[i](text, &stat->context, &found);
        if (kind > best) {
            best = kind;
            *count = found;
            *form = forms[i];
        }
    }
    return best;
}

/* Whether a last line without its line end may have lost a digit, or the share altogether. */
static bool may_be_cut(const struct dc_perf_stat *stat, const struct dc_perf_count *count,
                       parser *form)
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

static int take_count(struct dc_perf_stat *stat, const struct dc_perf_count *count, parser *form)
{
    struct dc_reader *reader = stat->reader;
    if (may_be_cut(stat, count, form)) {
        dc_note_cut_line(reader);
        return 0;
    }
    if (release_held(stat) < 0)
        return -1;
    if (stat->context.in_block && (form != dc_perf_parse_text || !isnan(count->time))) {
        struct dc_perf_context context = stat->context;
        if (end_output(stat) < 0)
            return -1;
        stat->context = context;
        stat->context.in_block = false;
    }
    if (form == dc_perf_parse_csv && !count->has_running && !stat->runs.labels.entries.len)
        dc_reader_finding(
            reader, DC_CODE_INPUT_ASSUMED, NULL,
            "%s comes from a perf that printed no running times, so its counts were taken as "
            "not multiplexed. If it lists more events than the CPU had counters, they are "
            "estimates.",
            reader->name);
    if (dc_perf_make_entry(&stat->runs, count, &stat->held) < 0)
        return -1;
    if (form == dc_perf_parse_text && !stat->context.in_block && isnan(count->time))
        stat->held.finding = dc_reader_finding(
            reader, DC_CODE_INPUT_ASSUMED, "Keep the headings to tell commands and runs apart.",
            "%s has counts without perf's heading, so they were read as the workload '%s'.",
            reader->name, DC_UNNAMED);
    stat->held.after_foreign = stat->after_foreign;
    stat->held_time = count->time;
    stat->held_top_down = form == dc_perf_parse_text && is_top_down(reader->line.text);
    stat->holding = true;
    stat->after_foreign = false;
    stat->form = form;
    stat->block_counts++;
    return 0;
}

static int refuse_line(struct dc_perf_stat *stat, const char *text, enum dc_perf_line kind)
{
    if (!*stat->reader->line.ending && stat->form) {
        dc_note_cut_line(stat->reader);
        return 0;
    }
    const char *remedy = "Fix or remove the line. If the program's output ran into it, perf stat "
                         "-o FILE keeps the two apart.";
    if (kind == DC_PERF_GARBLED)
        remedy = "The mark between its digits seems to have been converted from the wrong "
                 "encoding. Use the file as perf wrote it.";
    else if (strstr(text, "E+"))
        remedy = "A spreadsheet seems to have rounded it. Use the file as perf wrote it.";
    return dc_refuse(stat->reader, remedy,
                     "this looks like a count of perf's, but cannot be read: '%.200s'",
                     text + strspn(text, " \t"));
}

static bool ends_block(const char *text)
{
    return strstr(text, " seconds time elapsed") || strstr(text, "# Table of individual");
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
        return end_output(stat);
    if (*start == '#' && strstr(start, " time ") && strstr(start, " counts ")) {
        stat->context.in_intervals = true;
        return release_held(stat);
    }
    dc_note_crash(stat->reader);
    /* A metric after a line of words, such as TopdownL1, is that of an event that perf hides. */
    stat->after_foreign |= *start != '\0';
    return strchr(start, '#') ? release_held(stat) : 0;
}

/* Top-down metrics may follow any count without a title, and have shares of their own. */
static int take_metric(struct dc_perf_stat *stat, const char *text,
                       const struct dc_perf_count *count)
{
    bool bare = isnan(count->share) && !count->repeated && !strstr(text, "  #");
    if (bare || (is_top_down(text) && !stat->held_top_down))
        return take_other(stat, text);
    if (stat->holding && isnan(stat->held.share)) {
        stat->held.share = count->share;
        stat->held.repeated |= count->repeated;
    }
    return 0;
}

int dc_perf_stat_take_line(struct dc_perf_stat *stat)
{
    struct dc_line *line = &stat->reader->line;
    strip_escapes(line->text);
    line->length = strlen(line->text);
    const char *found = strstr(line->text, heading);
    if (found && memchr(found, '\'', strnlen(found, sizeof(heading) + strlen("process id "))))
        return start_block(stat, found);
    const char *text = skip_margin(line->text, stat->margin);
    /* A terminal shows the key that stopped perf. */
    while (dc_starts_with(text, "^C"))
        text += 2;
    if (stat->context.in_block && ends_block(text))
        return end_output(stat);
    struct dc_perf_count count = dc_perf_blank;
    parser *form = NULL;
    enum dc_perf_line kind = parse(stat, text, &count, &form);
    switch (kind) {
    case DC_PERF_COUNT:
        return take_count(stat, &count, form);
    case DC_PERF_DAMAGED:
    case DC_PERF_GARBLED:
        return refuse_line(stat, text, kind);
    case DC_PERF_METRIC:
        return take_metric(stat, text, &count);
    case DC_PERF_ASIDE:
        return 0;
    case DC_PERF_FOREIGN:
        break;
    }
    return take_other(stat, text);
}

int dc_perf_stat_finish(struct dc_perf_stat *stat)
{
    struct dc_reader *reader = stat->reader;
    if (stat->holding && stat->form == dc_perf_parse_text && isnan(stat->held.share) &&
        stat->held.line == reader->line.number - 1 && !*reader->line.ending)
        stat->held.finding = dc_reader_finding(
            reader, DC_CODE_INPUT_DOUBTFUL, NULL,
            "%s stops at the end of a count, on line %zu. If it was cut there, the count may "
            "have lost the share that marks it as multiplexed.",
            reader->name, stat->held.line);
    if (end_output(stat) < 0)
        return -1;
    if (stat->runs.stored || !stat->heading_line)
        return stat->runs.stored > 0;
    reader->line.number = stat->heading_line;
    return dc_refuse(reader,
                     "perf prints none with --metric-only or --null: record it without them.",
                     "no counts follow perf's heading");
}
