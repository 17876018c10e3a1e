#include "import/perf/doubtful.h"

#include <string.h>

int dc_perf_refuse_count(struct dc_reader *reader, const char *text, enum dc_perf_line kind)
{
    const char *remedy = "Fix or remove the line. If the program's output ran into it, perf stat "
                         "-o FILE keeps the two apart.";
    if (kind == DC_PERF_GARBLED)
        remedy = "The mark between its digits seems to have been converted from the wrong "
                 "encoding. Use the file as perf wrote it.";
    else if (kind == DC_PERF_UNSURE)
        remedy = "If it is perf's, put its heading back. If it is the program's, remove it.";
    else if (strstr(text, "E+"))
        remedy = "A spreadsheet seems to have rounded it. Use the file as perf wrote it.";
    return dc_refuse(reader, remedy,
                     "this looks like a count of perf's, but cannot be read: '%.200s'",
                     text + strspn(text, " \t"));
}

static int conclude(struct dc_perf_doubtful *doubtful, struct dc_reader *reader, bool refused)
{
    if (refused) {
        reader->line.number = doubtful->line;
        return dc_perf_refuse_count(reader, doubtful->text, doubtful->kind);
    }
    if (doubtful->kind == DC_PERF_UNSURE && !doubtful->left_out++)
        doubtful->first_left_out = doubtful->line;
    doubtful->line = 0;
    return 0;
}

int dc_perf_doubtful_settle(struct dc_perf_doubtful *doubtful, struct dc_reader *reader,
                            bool same_prefix)
{
    if (!doubtful->line)
        return 0;
    return conclude(doubtful, reader,
                    doubtful->kind == DC_PERF_COUNT && !doubtful->has_mark && !same_prefix);
}

/*
 * A log puts its prefix before every line. A program's unfinished line stands only before perf's
 * first, which it may do in every run.
 */
static int decide(struct dc_perf_doubtful *doubtful, struct dc_reader *reader,
                  const struct dc_perf_scanned *next)
{
    bool is_count = next->kind == DC_PERF_COUNT;
    if (doubtful->kind == DC_PERF_UNSURE)
        return conclude(doubtful, reader,
                        (is_count && next->form == dc_perf_parse_text) ||
                            strstr(next->text, " seconds time elapsed"));
    if (!is_count || !doubtful->is_tight)
        return dc_perf_doubtful_settle(doubtful, reader, next->has_known_prefix);
    if (!next->has_known_prefix && !next->new_prefix.length && next->form == dc_perf_parse_csv &&
        reader->line.number == doubtful->line + 1)
        return conclude(doubtful, reader, true);
    return dc_perf_doubtful_settle(doubtful, reader,
                                   next->has_known_prefix &&
                                       !dc_span_is(next->count.event, doubtful->event));
}

static void wait_with(struct dc_perf_doubtful *doubtful, const struct dc_line *line,
                      const struct dc_perf_scanned *scanned)
{
    const struct dc_span event = scanned->count.event;
    doubtful->line = line->number;
    doubtful->kind = scanned->kind;
    doubtful->has_mark = dc_prefix_ends_in_mark(scanned->new_prefix);
    doubtful->is_tight = scanned->form == dc_perf_parse_csv && strspn(scanned->text, " \t") < 2;
    snprintf(doubtful->text, sizeof(doubtful->text), "%s", line->text);
    snprintf(doubtful->event, sizeof(doubtful->event), "%.*s", (int)event.length, event.at);
}

int dc_perf_doubtful_take(struct dc_perf_doubtful *doubtful, struct dc_reader *reader,
                          const struct dc_perf_scanned *scanned, const char *prefix)
{
    const struct dc_line *line = &reader->line;
    if (scanned->kind != DC_PERF_COUNT && !line->text[strspn(line->text, " \t")])
        return 0;
    if (doubtful->line && decide(doubtful, reader, scanned) < 0)
        return -1;
    if (scanned->kind == DC_PERF_UNSURE ||
        (scanned->kind == DC_PERF_COUNT && scanned->new_prefix.length)) {
        wait_with(doubtful, line, scanned);
        doubtful->has_mark |= dc_prefix_skip(doubtful->before, prefix) != doubtful->before;
    }
    *doubtful->before = '\0';
    if (scanned->kind != DC_PERF_COUNT)
        strncat(doubtful->before, line->text, sizeof(doubtful->before) - 1);
    return 0;
}

void dc_perf_doubtful_finish(const struct dc_perf_doubtful *doubtful, struct dc_reader *reader)
{
    if (!doubtful->left_out)
        return;
    size_t more = doubtful->left_out - 1;
    dc_reader_finding(reader, DC_CODE_INPUT_LEFT_OUT,
                      "If it is perf's, put its heading back; perf stat -o FILE keeps a program's "
                      "output apart.",
                      "Line %zu of %s may be a count, but was left out as the program's output%s.",
                      doubtful->first_left_out, reader->name,
                      more ? dc_format(reader->pool, ", with %zu more like it", more) : "");
}
