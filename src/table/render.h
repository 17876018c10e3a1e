/* From a page to bytes. A renderer is one file here and one row in harness/io/output.c. */
#pragma once

#include <stdio.h>

#include "record/notes.h"
#include "table/table.h"

/* Whoever owns the file checks it for write errors afterwards. */
struct dc_canvas {
    FILE *file;
    struct dc_pool *pool; /* scratch */
    size_t width;         /* of a line of text */
    bool wide;            /* nothing is wrapped, cut or left out to fit */
    bool verbose;         /* every finding in full */
    bool colour;
};

/* These show the page's `sections`, and nothing else of its tables. */
void dc_render_text(const struct dc_canvas *canvas, const struct dc_page *page);
void dc_render_markdown(const struct dc_canvas *canvas, const struct dc_page *page);
/* Unless verbose, only the tables, and of the findings only the invalid ones are typeset. */
void dc_render_latex(const struct dc_canvas *canvas, const struct dc_page *page);

/* These give its `rows`. Only JSON has a place for the findings. */
void dc_render_json(const struct dc_canvas *canvas, const struct dc_page *page);
void dc_render_csv(const struct dc_canvas *canvas, const struct dc_page *page);
/* The custom input of github-action-benchmark, from the rows of a "detcount-summary" page. */
void dc_render_github_benchmark(const struct dc_canvas *canvas, const struct dc_page *page);
bool dc_suits_github_benchmark(const struct dc_table *rows);

/* JSON's "findings": code, severity, events, text and remedy. */
struct dc_table *dc_findings_table(struct dc_pool *pool, const dc_notes *notes);
/* The rows as a JSON array, a row to a line. */
void dc_write_json_rows(FILE *file, const struct dc_table *table);
/* One value as JSON, on one line. */
void dc_write_json(FILE *file, const struct dc_cell *cell);
