/* A page's rows as CSV. */
#include <stdlib.h>
#include <string.h>

#include "base/csv.h"
#include "table/cell.h"
#include "table/escape.h"
#include "table/render.h"

/* Line feeds and tabs stay as they are, since a quoted cell can hold them. */
static const char *visible_lines(struct dc_pool *pool, const char *text)
{
    dc_strings parts = {0};
    while (*text) {
        size_t plain = strcspn(text, "\n\t"), kept = strspn(text + plain, "\n\t");
        dc_append(pool, &parts, dc_visible(pool, dc_strndup(pool, text, plain)));
        dc_append(pool, &parts, dc_strndup(pool, text + plain, kept));
        text += plain + kept;
    }
    return dc_join(pool, &parts, "");
}

static const char *text_of(struct dc_pool *pool, const struct dc_cell *cell)
{
    if (cell->kind != DC_CELL_LIST && cell->kind != DC_CELL_TABLE)
        return visible_lines(pool, dc_cell_text(pool, cell, DC_STYLE_PLAIN));
    char *json = NULL;
    size_t length;
    FILE *memory = open_memstream(&json, &length);
    if (!memory)
        dc_out_of_memory();
    dc_write_json(memory, cell);
    if (fclose(memory))
        dc_out_of_memory();
    const char *text = visible_lines(pool, json);
    free(json);
    return text;
}

static void write_line(FILE *file, const struct dc_cell *cells, const dc_indexes *columns)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_csv csv = {.file = file};
    dc_each (column, columns) {
        const struct dc_cell *cell = &cells[*column];
        if (dc_cell_is_empty(cell)) {
            dc_csv_put(&csv, NULL);
        } else if (cell->kind == DC_CELL_NUMBER || cell->kind == DC_CELL_BOOL) {
            dc_csv_put(&csv, "");
            dc_write_json(file, cell);
        } else {
            dc_csv_put(&csv, dc_csv_text(pool, text_of(pool, cell), DC_CSV_REPORT));
        }
    }
    dc_csv_end_row(&csv);
    dc_pool_free(pool);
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
