/* Delimited text as spreadsheets, R and pandas save it: rows of cells, and the numbers in them. */
#pragma once

#include "import/reader.h"

struct dc_sheet_cell {
    const char *text; /* without its quotes; trimmed unless it had them */
    bool quoted;
};

struct dc_sheet {
    struct dc_reader *reader;
    char separator;
    char decimal_mark; /* 0 until the separator or a cell has shown it */
    DC_ARRAY(struct dc_sheet_cell) cells;
    char *joined; /* a row that goes over several lines */
};

/*
 * Splits the reader's line into `cells`, reading on while a quote is open. 0 if the file ends
 * first, otherwise 1.
 */
int dc_sheet_split(struct dc_sheet *sheet);

/* Empty, or one of the words for no value, such as NA. */
bool dc_sheet_is_missing(struct dc_sheet_cell cell);
/* `column` is for messages. */
int dc_sheet_count(struct dc_sheet *sheet, const char *column, const char *text, uint64_t *count);
int dc_sheet_real(struct dc_sheet *sheet, const char *column, const char *text, long double *value);
