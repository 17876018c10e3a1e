#include "base/decoder.h"

#include <errno.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A byte becomes three at most, when it is replaced. */
enum { CHUNK = 1 << 16, MAX_DECODED_CHUNK = 3 * CHUNK };

static const char utf8_mark[] = "\xef\xbb\xbf";

struct dc_decoder {
    struct dc_pool *pool;
    FILE *file;
    struct dc_error *error;
    bool at_end;
    size_t lines;

    const char *encoding; /* NULL where the bytes pass unchanged */
    iconv_t converter;
    bool replaces;
    char undecoded[CHUNK];
    size_t undecoded_length;

    char *text; /* from `start` to `end` is unread, and a NUL follows it */
    size_t start, end;
};

/* By the byte-order mark or, as in JSON and YAML, by the zero bytes of the first characters. */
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

static int read_chunk(struct dc_decoder *decoder)
{
    size_t room = CHUNK - decoder->undecoded_length;
    size_t got = fread(decoder->undecoded + decoder->undecoded_length, 1, room, decoder->file);
    if (ferror(decoder->file))
        return dc_fail(decoder->error, DC_USAGE, "cannot read it: %s", strerror(errno));
    decoder->undecoded_length += got;
    decoder->at_end = got < room;
    return 0;
}

static int convert(struct dc_decoder *decoder, char **from, char **to)
{
    size_t room = MAX_DECODED_CHUNK;
    while (iconv(decoder->converter, from, &decoder->undecoded_length, to, &room) == (size_t)-1) {
        /* The rest of the character is in the next chunk, or was cut off with the file. */
        if (errno == EINVAL && !(decoder->at_end && decoder->replaces))
            break;
        if (!decoder->replaces) {
            dc_fail(decoder->error, DC_USAGE, "it starts as %s but does not go on so",
                    decoder->encoding);
            return dc_remedy(decoder->error, "Save it again as UTF-8.");
        }
        *to = stpcpy(*to, DC_REPLACEMENT);
        room -= strlen(DC_REPLACEMENT);
        ++*from;
        decoder->undecoded_length--;
    }
    return 0;
}

static int decode_chunk(struct dc_decoder *decoder)
{
    char *from = decoder->undecoded, *to = decoder->text + decoder->end;
    if (!decoder->encoding) {
        to = mempcpy(to, from, decoder->undecoded_length);
        decoder->undecoded_length = 0;
    } else if (convert(decoder, &from, &to) < 0) {
        return -1;
    }
    memmove(decoder->undecoded, from, decoder->undecoded_length);
    decoder->end = (size_t)(to - decoder->text);
    *to = '\0';
    return 0;
}

static int refill(struct dc_decoder *decoder)
{
    decoder->end -= decoder->start;
    memmove(decoder->text, decoder->text + decoder->start, decoder->end);
    decoder->start = 0;
    return read_chunk(decoder) < 0 ? -1 : decode_chunk(decoder);
}

/* Files joined with cat have a mark at the start of each. */
static void skip_mark(struct dc_decoder *decoder)
{
    if (strncmp(decoder->text + decoder->start, utf8_mark, strlen(utf8_mark)) == 0)
        decoder->start += strlen(utf8_mark);
}

static int start_reading(struct dc_decoder *decoder, enum dc_stray_bytes stray)
{
    if (read_chunk(decoder) < 0)
        return -1;
    const char *encoding = wide_encoding(decoder->undecoded, decoder->undecoded_length);
    decoder->replaces = !encoding && stray == DC_STRAY_REPLACED;
    if (decoder->replaces)
        encoding = "UTF-8";
    if (encoding) {
        decoder->converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)decoder->converter == -1) {
            dc_fail(decoder->error, DC_USAGE, "it is in %s, which this system cannot convert",
                    encoding);
            return dc_remedy(decoder->error, "Save it again as UTF-8.");
        }
        decoder->encoding = encoding;
    }
    if (decode_chunk(decoder) < 0)
        return -1;
    skip_mark(decoder);
    return 0;
}

struct dc_decoder *dc_decoder_open(FILE *file, enum dc_stray_bytes stray, struct dc_error *error)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_decoder *decoder = dc_new(pool, struct dc_decoder, 1);
    decoder->pool = pool;
    decoder->file = file;
    decoder->error = error;
    decoder->text = dc_resize(pool, NULL, DC_MAX_LINE + MAX_DECODED_CHUNK + 2, 1);
    if (start_reading(decoder, stray) == 0)
        return decoder;
    dc_decoder_close(decoder);
    return NULL;
}

void dc_decoder_close(struct dc_decoder *decoder)
{
    if (!decoder)
        return;
    if (decoder->encoding)
        iconv_close(decoder->converter);
    dc_pool_free(decoder->pool);
}

const char *dc_decoder_peek(const struct dc_decoder *decoder, size_t *length)
{
    *length = decoder->end - decoder->start;
    return decoder->text + decoder->start;
}

/* A NUL, as in a program's binary output, becomes SUB, so that it can't cut a line short. */
static size_t line_length(struct dc_decoder *decoder)
{
    char *start = decoder->text + decoder->start, *at = start;
    for (;;) {
        at += strcspn(at, "\r\n");
        if (*at || at == decoder->text + decoder->end)
            return (size_t)(at - start);
        *at = '\x1a';
    }
}

int dc_decoder_line(struct dc_decoder *decoder, struct dc_line *line)
{
    line->number = decoder->lines + 1;
    for (;;) {
        skip_mark(decoder);
        line->length = line_length(decoder);
        if (line->length > DC_MAX_LINE) {
            dc_fail(decoder->error, DC_USAGE, "the line is longer than the limit of %d bytes",
                    DC_MAX_LINE);
            return dc_remedy(decoder->error,
                             "If it is a program's output, remove it; perf stat -o FILE "
                             "keeps the counts apart.");
        }
        /* One byte more must be at hand, to tell CR from CRLF. */
        if (decoder->at_end || decoder->start + line->length + 1 < decoder->end)
            break;
        if (refill(decoder) < 0)
            return -1;
    }
    if (decoder->start == decoder->end)
        return 0;
    line->text = decoder->text + decoder->start;
    char *end = line->text + line->length;
    line->ending = !*end ? "" : *end == '\n' ? "\n" : end[1] == '\n' ? "\r\n" : "\r";
    *end = '\0';
    decoder->start += line->length + strlen(line->ending);
    decoder->lines++;
    return 1;
}

static ssize_t read_stream(void *cookie, char *bytes, size_t size)
{
    struct dc_decoder *decoder = cookie;
    /* As for a line, one byte more must be at hand. */
    while (decoder->start + 1 >= decoder->end && !decoder->at_end)
        if (refill(decoder) < 0)
            return -1;
    const char *text = decoder->text + decoder->start;
    size = DC_MIN(size, decoder->end - decoder->start - !decoder->at_end);
    memcpy(bytes, text, size);
    for (const char *cr = text; (cr = memchr(cr, '\r', size - (size_t)(cr - text))); cr++)
        if (cr[1] != '\n')
            bytes[cr - text] = '\n';
    decoder->start += size;
    return (ssize_t)size;
}

FILE *dc_decoder_stream(struct dc_decoder *decoder)
{
    FILE *stream = fopencookie(decoder, "r", (cookie_io_functions_t){.read = read_stream});
    if (!stream)
        dc_out_of_memory();
    return stream;
}
