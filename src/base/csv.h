/* CSV as in RFC 4180, but with plain line feeds, and safe to open in a spreadsheet. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/pool.h"

enum dc_csv_use {
    DC_CSV_REPORT,
    DC_CSV_READ_BACK, /* no text may pass for a comment or a missing value, or lose its edges */
};

/* Text as a cell: quoted if need be, and after an apostrophe if a spreadsheet would run it. */
const char *dc_csv_text(struct dc_pool *pool, const char *text, enum dc_csv_use use);
/* Takes off the apostrophe that DC_CSV_READ_BACK added. */
const char *dc_csv_unguard(const char *text);

/* Set the file and zero the rest. */
struct dc_csv {
    FILE *file;
    size_t cells; /* in this row */
    bool filled;
};
/* Writes a number, a plain word or what dc_csv_text gave. NULL is an empty cell. */
void dc_csv_put(struct dc_csv *csv, const char *cell);
void dc_csv_end_row(struct dc_csv *csv);
