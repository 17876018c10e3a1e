/* The one table model. Commands fill it with values; renderers decide how they look. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/finding.h"
#include "base/text.h"

/* How people see a column's numbers. JSON and CSV always get the number itself. */
enum dc_style {
    DC_STYLE_PLAIN,        /* text, or a number with all its whole digits */
    DC_STYLE_SIGNED,       /* +12 */
    DC_STYLE_SHARE,        /* 0.123 as 12.3% */
    DC_STYLE_SIGNED_SHARE, /* +12.3% */
    DC_STYLE_SECONDS,      /* 0.004 as 4ms */
};

enum {
    DC_COLUMN_KEY = 1 << 0,      /* identifies a row, so a pivot may go by it */
    DC_COLUMN_PEOPLE = 1 << 1,   /* restates others in words; left out of JSON and CSV */
    DC_COLUMN_FLAT = 1 << 2,     /* its name is users' text, whose dots don't nest */
    DC_COLUMN_SPREAD = 1 << 3,   /* one name of a column of pairs; see table/shape.h */
    DC_COLUMN_SYMBOL = 1 << 4,   /* functions' names, which are cut to fit rather than wrapped */
    DC_COLUMN_OPTIONAL = 1 << 5, /* left out where the table would not fit, the last first */
    DC_COLUMN_COMMAND = 1 << 6,  /* for pasting into a shell, so it wraps with a backslash */
};

struct dc_column {
    /* The JSON field. "error.bias" nests, and "error" is null where all its fields are. */
    const char *name;
    const char *title; /* for people; NULL means the name */
    enum dc_style style;
    unsigned flags;
};

enum dc_cell_kind {
    DC_CELL_NONE, /* null in JSON, empty in CSV, a dash for people: never 0 */
    DC_CELL_TEXT,
    DC_CELL_NUMBER,
    DC_CELL_BOOL,
    DC_CELL_PAIRS, /* an object of strings */
    DC_CELL_LIST,  /* an array of cells */
    DC_CELL_TABLE, /* an array of objects */
};

struct dc_cell;
typedef DC_ARRAY(struct dc_cell) dc_cells;

/* A cell borrows what it points to. */
struct dc_cell {
    enum dc_cell_kind kind;
    union {
        const char *text; /* any bytes */
        bool yes;
        const dc_pairs *pairs;
        const dc_cells *list;
        const struct dc_table *table;
    };
    long double number; /* in the union, it would make gcc remark on its ABI */
};

struct dc_table {
    struct dc_pool *pool;
    const char *title; /* or NULL */
    DC_ARRAY(struct dc_column) columns;
    DC_ARRAY(struct dc_cell *) rows; /* each with a cell for every column */
    /* For a view: where each row came from, so that it can be sorted by columns it lacks. */
    const struct dc_table *source;
    dc_indexes source_rows;
};

/* NULL and NaN give an empty cell. */
struct dc_cell dc_text_cell(const char *text);
struct dc_cell dc_number_cell(long double number);
struct dc_cell dc_bool_cell(bool yes);
struct dc_cell dc_strings_cell(struct dc_pool *pool, const dc_strings *strings);

struct dc_table *dc_table_new(struct dc_pool *pool, const struct dc_column *columns, size_t count);
/* Adds a row of empty cells. */
struct dc_cell *dc_table_add_row(struct dc_table *table);
/* Sets a cell of the last row. The column must exist. */
void dc_table_set(struct dc_table *table, const char *column, struct dc_cell cell);
/* The column of this name, or NULL. */
const struct dc_column *dc_table_column(const struct dc_table *table, const char *name);
const char *dc_column_title(const struct dc_column *column);

/* A table of the columns at these indexes, and of the rows whose `keep` is true (NULL: all). */
struct dc_table *dc_table_pick(const struct dc_table *table, const dc_indexes *columns,
                               const bool *keep);
/* Whether the kept rows differ in a column. */
bool dc_table_varies(const struct dc_table *table, size_t column, const bool *keep);

/*
 * A table of some columns ("event,mean") and of the rows whose `keep` is true (NULL: all).
 * A column written "?set" is taken only where the kept rows differ in it, and one written
 * "+place" only where some kept row has a value. "~place" is the same, and optional. The
 * columns must exist.
 */
struct dc_table *dc_table_view(const struct dc_table *table, const char *columns, const bool *keep);

/* All that a command prints. */
struct dc_page {
    const char *format;    /* JSON's "format", such as "detcount-summary"; "version" is 1 */
    dc_pairs answer;       /* what people read first: a few labelled lines */
    dc_strings heading;    /* lines for people, above the tables */
    struct dc_table *rows; /* every field: JSON's "rows", CSV, and what --columns picks from */
    DC_ARRAY(struct dc_table *) sections; /* what people see by default; none means `rows` */
    const char *footer;   /* below the sections: a key to them, or what they leave out */
    struct dc_map folded; /* the keys of rows that the footer stands for */
    struct dc_findings findings;
    size_t configurations;  /* see dc_notes_of */
    struct dc_table *extra; /* one row whose cells become further top-level JSON fields, or NULL */
};

/* A line for each finding, for people. One that is more than info starts with its severity. */
dc_strings dc_finding_lines(struct dc_pool *pool, const struct dc_findings *findings,
                            size_t configurations);
