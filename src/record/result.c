#include "record/result.h"

#include <errno.h>
#include <string.h>

#include "record/line.h"

bool dc_result_recognise(const char *start, size_t length)
{
    static const char mark[] = "\"detcount-result\"";
    size_t blank = 0;
    while (blank < length && start[blank] && strchr(" \t\r\n", start[blank]))
        blank++;
    return blank < length && start[blank] == '{' && memmem(start, length, mark, sizeof(mark) - 1);
}

struct result_reader {
    FILE *file;
    const char *name;
    struct dc_dataset *dataset;
    struct dc_pool *scratch;
    struct dc_result_set *results;
    struct dc_run run;
    DC_ARRAY(char) line;
    size_t number;
    bool ended; /* the line has its newline */
};

/* Not getline, which would take any amount of memory for a file with no newline. */
static int next_line(struct result_reader *reader, struct dc_error *error)
{
    reader->line.len = 0;
    reader->number++;
    for (int byte; (byte = getc_unlocked(reader->file)) != EOF;) {
        if (reader->line.len + 1 >= reader->line.cap) {
            if (reader->line.len >= DC_MAX_RESULT_LINE)
                return dc_fail(error, DC_USAGE, "the line is longer than the limit of %d MB",
                               DC_MAX_RESULT_LINE >> 20);
            reader->line.cap = DC_MIN(2 * reader->line.cap + 4096, DC_MAX_RESULT_LINE + 1);
            reader->line.at = dc_resize(reader->scratch, reader->line.at, reader->line.cap, 1);
        }
        /* A crash can leave zeros in a file; they must not pass for the end of the line. */
        reader->line.at[reader->line.len++] = (char)(byte ? byte : '?');
        reader->ended = byte == '\n';
        if (reader->ended)
            break;
    }
    if (ferror(reader->file))
        return dc_fail(error, DC_USAGE, "can't read: %s", strerror(errno));
    if (reader->line.len)
        reader->line.at[reader->line.len] = '\0';
    return 0;
}

static int take_header(struct result_reader *reader, struct dc_error *error)
{
    struct dc_header header;
    if (dc_header_read(reader->dataset->pool, reader->line.at, &header, error))
        return -1;
    reader->results = dc_result_set_open(reader->dataset, &header, reader->name, error);
    return reader->results ? 0 : -1;
}

static int take_line(struct result_reader *reader, struct dc_error *error)
{
    const char *line = reader->line.at;
    if (!line[strspn(line, " \t\r\n")])
        return 0;
    if (!reader->results)
        return take_header(reader, error);
    if (dc_line_read(reader->scratch, line, &reader->run, error) == 0) {
        if (dc_result_set_add(reader->dataset, reader->results, &reader->run, error) == 0)
            return 0;
        if (*error->remedy)
            return -1;
    } else if (dc_result_recognise(line, reader->line.len)) {
        /* Files joined with cat. */
        return take_header(reader, error);
    } else if (!reader->ended) {
        reader->results->is_cut = true;
        return 0;
    }
    return dc_remedy(error, "Delete that line; 'detcount run --resume' can measure a run again.");
}

int dc_result_read(FILE *file, const char *name, struct dc_dataset *dataset, struct dc_error *error)
{
    struct result_reader reader = {
        .file = file, .name = name, .dataset = dataset, .scratch = dc_pool_new()};
    int status;
    while ((status = next_line(&reader, error)) == 0 && reader.line.len &&
           (status = take_line(&reader, error)) == 0)
        continue;
    dc_pool_free(reader.scratch);
    if (status == 0 && !reader.results)
        status = dc_fail(error, DC_USAGE, "there is no header");
    return status ? dc_locate(error, "%s:%zu", name, reader.number) : 0;
}
