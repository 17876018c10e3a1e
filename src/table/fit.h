/* A table as lines of text that fit a width. */
#pragma once

#include "table/table.h"

#define DC_COLUMN_GAP 2

struct dc_block_column {
    size_t width;
    bool right;
};

/* Some of a table's columns. A row whose text wraps takes several lines. */
struct dc_block {
    DC_ARRAY(struct dc_block_column) columns;
    DC_ARRAY(const char **) lines; /* a text for each column, made visible; the titles come first */
    size_t title_lines;
};

struct dc_fitted {
    DC_ARRAY(struct dc_block) blocks;
    dc_strings left_out; /* the titles of optional columns */
};

/*
 * Wraps long text; where that is not enough, leaves out optional columns; and then splits the rest
 * into blocks, each starting with the columns that name the rows. Numbers stay whole.
 */
struct dc_fitted dc_table_fit(struct dc_pool *pool, const struct dc_table *table, size_t width);
