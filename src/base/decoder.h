/*
 * The one way from a file's bytes to text. It reads UTF-8, UTF-16, UTF-32 and supersets of ASCII,
 * with any line ends, and reads each byte once, so pipes work.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Bytes in one line, or in one row of a table. */
#define DC_MAX_LINE (1 << 20)

#define DC_REPLACEMENT "\ufffd"

/* What becomes of a byte that is not UTF-8, in a file that is neither UTF-16 nor UTF-32. */
enum dc_stray_bytes {
    DC_STRAY_KEPT,     /* a name in another encoding stays as it is, and apart from others */
    DC_STRAY_REPLACED, /* by DC_REPLACEMENT, for a parser that takes only UTF-8 */
};

struct dc_line {
    char *text; /* the caller may change it; it lasts until the next line is read */
    size_t length;
    size_t number;      /* from 1 */
    const char *ending; /* "\n", "\r\n", "\r", or "" where the file just stops */
};

struct dc_decoder;

/* NULL on failure. Later failures go to `error` too. Closing leaves the file open. */
struct dc_decoder *dc_decoder_open(FILE *file, enum dc_stray_bytes stray, struct dc_error *error);
void dc_decoder_close(struct dc_decoder *decoder);

/* The bytes at hand that no line has taken yet: after opening, the start of the file. */
const char *dc_decoder_peek(const struct dc_decoder *decoder, size_t *length);
/* 1 for a line, 0 at the end. On failure too, `line->number` is where it happened. */
int dc_decoder_line(struct dc_decoder *decoder, struct dc_line *line);
/* All the rest as a stream, whose lines end with LF or CRLF. Close it before the decoder. */
FILE *dc_decoder_stream(struct dc_decoder *decoder);
