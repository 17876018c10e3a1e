/* From a page to bytes. A renderer is one file here and one row in harness/output.c. */
#pragma once

#include <stdio.h>

#include "table/table.h"

/* Whoever owns the file checks it for write errors afterwards. */
struct dc_canvas {
    FILE *file;
    struct dc_pool *pool; /* scratch */
    size_t width;         /* where prose wraps */
};

/* These show the page's `sections`, and nothing else of its tables. */
void dc_render_text(const struct dc_canvas *canvas, const struct dc_page *page);

/* These give its `rows`. */
void dc_render_json(const struct dc_canvas *canvas, const struct dc_page *page);

/* One value as JSON, on one line. */
void dc_write_json(FILE *file, const struct dc_cell *cell);
