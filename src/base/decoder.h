/* A file as lines of UTF-8, whatever its encoding and line ends. It is read once, so pipes work. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/* Bytes in one line, or in one row of a table. */
#define DC_MAX_LINE (1 << 20)

struct dc_line {
    char *text; /* the caller may change it; it lasts until the next line is read */
    size_t length;
    size_t number;      /* from 1 */
    const char *ending; /* "\n", "\r\n", "\r", or "" where the file just stops */
};

struct dc_decoder;

/* NULL on failure. Closing leaves the file open. */
struct dc_decoder *dc_decoder_open(FILE *file, struct dc_error *error);
void dc_decoder_close(struct dc_decoder *decoder);

/* The bytes at hand that no line has taken yet: after opening, the start of the file. */
const char *dc_decoder_peek(const struct dc_decoder *decoder, size_t *length);
/* 1 for a line, 0 at the end. On failure too, `line->number` is where it happened. */
int dc_decoder_line(struct dc_decoder *decoder, struct dc_line *line, struct dc_error *error);
/* All the rest as a stream, to be closed before the decoder is. */
FILE *dc_decoder_stream(struct dc_decoder *decoder);
