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

struct dc_input;

/* NULL on failure. Closing leaves the file open. */
struct dc_input *dc_input_open(FILE *file, struct dc_error *error);
void dc_input_close(struct dc_input *input);

/* The bytes at hand that no line has taken yet: after opening, the start of the file. */
const char *dc_input_peek(const struct dc_input *input, size_t *length);
/* 1 for a line, 0 at the end. On failure too, `line->number` is where it happened. */
int dc_input_line(struct dc_input *input, struct dc_line *line, struct dc_error *error);
/* All the rest as a stream, to be closed before the input is. */
FILE *dc_input_stream(struct dc_input *input);
