/* CSV as in RFC 4180, but with plain line feeds. */
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "table/cell.h"
#include "table/escape.h"
#include "table/render.h"

/* A spreadsheet would run it, quoted or not. */
static bool looks_like_formula(const char *text)
{
    long double number;
    const char *first = text + strspn(text, " \t\n");
    return *first && strchr("=+-@", *first) && !dc_parse_real(text, &number);
}

static void write_text(const struct dc_canvas *canvas, const char *text)
{
    bool quoted = !*text || strpbrk(text, ",;\"\n\t") || *text == ' ' || dc_ends_with(text, " ");
    fputs(quoted ? "\"" : "", canvas->file);
    fputs(looks_like_formula(text) ? "'" : "", canvas->file);
    while (*text) {
        size_t plain = strcspn(text, "\"\n\t");
        char *part = dc_strndup(canvas->pool, text, plain);
        fputs(dc_visible(canvas->pool, part), canvas->file);
        text += plain;
        if (*text == '"')
            fputc('"', canvas->file);
        if (*text)
            fputc(*text++, canvas->file);
    }
    fputs(quoted ? "\"" : "", canvas->file);
}

static void write_as_json(const struct dc_canvas *canvas, const struct dc_cell *cell)
{
    char *json = NULL;
    size_t length;
    FILE *memory = open_memstream(&json, &length);
    if (!memory)
        dc_out_of_memory();
    dc_write_json(memory, cell);
    if (fclose(memory))
        dc_out_of_memory();
    write_text(canvas, json);
    free(json);
}

static void write_cell(const struct dc_canvas *canvas, const struct dc_cell *cell)
{
    if (dc_cell_is_empty(cell))
        return;
    if (cell->kind == DC_CELL_NUMBER || cell->kind == DC_CELL_BOOL)
        dc_write_json(canvas->file, cell);
    else if (cell->kind == DC_CELL_LIST || cell->kind == DC_CELL_TABLE)
        write_as_json(canvas, cell);
    else
        write_text(canvas, dc_cell_text(canvas->pool, cell, DC_STYLE_PLAIN));
}

static void write_line(FILE *file, const struct dc_cell *cells, const dc_indexes *columns)
{
    struct dc_canvas canvas = {.file = file, .pool = dc_pool_new()};
    dc_each (column, columns) {
        fputs(column == columns->at ? "" : ",", file);
        write_cell(&canvas, &cells[*column]);
    }
    /* Readers skip a blank line, and with it the row. */
    bool blank = columns->len == 1 && dc_cell_is_empty(&cells[columns->at[0]]);
    fputs(blank ? "\"\"\n" : "\n", file);
    dc_pool_free(canvas.pool);
}

void dc_render_csv(const struct dc_canvas *canvas, const struct dc_page *page)
{
    const struct dc_table *table = page->rows;
    struct dc_cell *header = dc_new(canvas->pool, struct dc_cell, table->columns.len);
    dc_indexes columns = {0};
    for (size_t i = 0; i < table->columns.len; i++) {
        header[i] = dc_text_cell(table->columns.at[i].name);
        if (!(table->columns.at[i].flags & DC_COLUMN_PEOPLE))
            dc_append(canvas->pool, &columns, i);
    }
    write_line(canvas->file, header, &columns);
    dc_each (row, &table->rows)
        write_line(canvas->file, *row, &columns);
}
