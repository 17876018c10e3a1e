#include "import/input.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

enum { CHUNK = 1 << 16, LONGEST_DECODED_CHUNK = 2 * CHUNK };

static const char utf8_mark[] = "\xef\xbb\xbf";

struct dc_input {
    struct dc_pool *pool;
    FILE *file;
    bool at_end;
    size_t lines;

    const char *encoding; /* NULL for UTF-8 and other supersets of ASCII, which pass unchanged */
    iconv_t decoder;
    char undecoded[CHUNK];
    size_t undecoded_length;

    char *text; /* from `start` to `end` is unread, and a NUL follows it */
    size_t start, end;
};

/* Without a byte-order mark, the zero bytes of ASCII text tell. */
static const char *wide_encoding(const char *bytes, size_t length)
{
    static const struct {
        const char *name, *mark, *zeros;
        size_t mark_length;
    } encodings[] = {
        {"UTF-32LE", "\xff\xfe\0\0", ".000.000", 4},
        {"UTF-32BE", "\0\0\xfe\xff", "000.000.", 4},
        {"UTF-16LE", "\xff\xfe", ".0.0.0.0", 2},
        {"UTF-16BE", "\xfe\xff", "0.0.0.0.", 2},
    };
    char zeros[9] = {0};
    for (size_t i = 0; i < DC_MIN(length, sizeof(zeros) - 1); i++)
        zeros[i] = bytes[i] ? '.' : '0';
    for (size_t i = 0; i < DC_LENGTH(encodings); i++) {
        size_t mark_length = encodings[i].mark_length;
        if ((length >= mark_length && memcmp(bytes, encodings[i].mark, mark_length) == 0) ||
            strcmp(zeros, encodings[i].zeros) == 0)
            return encodings[i].name;
    }
    return NULL;
}

static int read_chunk(struct dc_input *input, struct dc_error *error)
{
    size_t room = CHUNK - input->undecoded_length;
    size_t got = fread(input->undecoded + input->undecoded_length, 1, room, input->file);
    if (ferror(input->file))
        return dc_fail(error, DC_USAGE, "cannot read it: %s", strerror(errno));
    input->undecoded_length += got;
    input->at_end = got < room;
    return 0;
}

static int decode_chunk(struct dc_input *input, struct dc_error *error)
{
    char *from = input->undecoded, *to = input->text + input->end;
    size_t room = LONGEST_DECODED_CHUNK;
    if (!input->encoding) {
        to = mempcpy(to, from, input->undecoded_length);
        input->undecoded_length = 0;
    } else if (iconv(input->decoder, &from, &input->undecoded_length, &to, &room) == (size_t)-1 &&
               errno != EINVAL) {
        dc_fail(error, DC_USAGE, "it starts as %s but does not go on so", input->encoding);
        return dc_remedy(error, "Save it again as UTF-8.");
    }
    memmove(input->undecoded, from, input->undecoded_length);
    input->end = (size_t)(to - input->text);
    *to = '\0';
    return 0;
}

static int refill(struct dc_input *input, struct dc_error *error)
{
    input->end -= input->start;
    memmove(input->text, input->text + input->start, input->end);
    input->start = 0;
    return read_chunk(input, error) < 0 ? -1 : decode_chunk(input, error);
}

/* Files joined with cat have a mark at the start of each. */
static void skip_mark(struct dc_input *input)
{
    if (strncmp(input->text + input->start, utf8_mark, strlen(utf8_mark)) == 0)
        input->start += strlen(utf8_mark);
}

static int start_reading(struct dc_input *input, struct dc_error *error)
{
    if (read_chunk(input, error) < 0)
        return -1;
    const char *encoding = wide_encoding(input->undecoded, input->undecoded_length);
    if (encoding) {
        input->decoder = iconv_open("UTF-8", encoding);
        if ((intptr_t)input->decoder == -1) {
            dc_fail(error, DC_USAGE, "it is in %s, which this system cannot convert", encoding);
            return dc_remedy(error, "Save it again as UTF-8.");
        }
        input->encoding = encoding;
    }
    if (decode_chunk(input, error) < 0)
        return -1;
    skip_mark(input);
    return 0;
}

struct dc_input *dc_input_open(FILE *file, struct dc_error *error)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_input *input = dc_new(pool, struct dc_input, 1);
    input->pool = pool;
    input->file = file;
    input->text = dc_resize(pool, NULL, DC_MAX_LINE + LONGEST_DECODED_CHUNK + 2, 1);
    if (start_reading(input, error) == 0)
        return input;
    dc_input_close(input);
    return NULL;
}

void dc_input_close(struct dc_input *input)
{
    if (!input)
        return;
    if (input->encoding)
        iconv_close(input->decoder);
    dc_pool_free(input->pool);
}

const char *dc_input_peek(const struct dc_input *input, size_t *length)
{
    *length = input->end - input->start;
    return input->text + input->start;
}

/* A NUL, as in a program's binary output, becomes SUB, so that it can't cut a line short. */
static size_t line_length(struct dc_input *input)
{
    char *start = input->text + input->start, *at = start;
    for (;;) {
        at += strcspn(at, "\r\n");
        if (*at || at == input->text + input->end)
            return (size_t)(at - start);
        *at = '\x1a';
    }
}

int dc_input_line(struct dc_input *input, struct dc_line *line, struct dc_error *error)
{
    line->number = input->lines + 1;
    for (;;) {
        skip_mark(input);
        line->length = line_length(input);
        if (line->length > DC_MAX_LINE) {
            dc_fail(error, DC_USAGE, "the line is longer than the limit of %d bytes", DC_MAX_LINE);
            return dc_remedy(error, "If it is a program's output, remove it; perf stat -o FILE "
                                    "keeps the counts apart.");
        }
        /* One byte more must be at hand, to tell CR from CRLF. */
        if (input->at_end || input->start + line->length + 1 < input->end)
            break;
        if (refill(input, error) < 0)
            return -1;
    }
    if (input->start == input->end)
        return 0;
    line->text = input->text + input->start;
    char *end = line->text + line->length;
    line->ending = !*end ? "" : *end == '\n' ? "\n" : end[1] == '\n' ? "\r\n" : "\r";
    *end = '\0';
    input->start += line->length + strlen(line->ending);
    input->lines++;
    return 1;
}

static ssize_t read_stream(void *cookie, char *bytes, size_t size)
{
    struct dc_input *input = cookie;
    struct dc_error unreported; /* the stream's reader learns the cause from errno */
    while (input->start == input->end && !input->at_end)
        if (refill(input, &unreported) < 0)
            return -1;
    size = DC_MIN(size, input->end - input->start);
    memcpy(bytes, input->text + input->start, size);
    input->start += size;
    return (ssize_t)size;
}

FILE *dc_input_stream(struct dc_input *input)
{
    FILE *stream = fopencookie(input, "r", (cookie_io_functions_t){.read = read_stream});
    if (!stream)
        dc_out_of_memory();
    return stream;
}
