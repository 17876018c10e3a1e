/* For github-action-benchmark's `customSmallerIsBetter`: an array of {name, unit, value...}. */
#include "table/cell.h"
#include "table/render.h"
#include "table/shape.h"

enum field { NAME, UNIT, VALUE, RANGE, EXTRA };
static const struct dc_column fields[] = {
    [NAME] = {.name = "name"},   [UNIT] = {.name = "unit"},   [VALUE] = {.name = "value"},
    [RANGE] = {.name = "range"}, [EXTRA] = {.name = "extra"},
};

struct benchmark_row {
    struct dc_pool *pool;
    const struct dc_table *table;
    const struct dc_cell *row;
};

/* A comparison has events and means too, but only a summary has the raw mean. */
bool dc_suits_github_benchmark(const struct dc_table *rows)
{
    return dc_table_column(rows, "event") && dc_table_column(rows, "mean") &&
           dc_table_column(rows, "raw_mean");
}

static struct dc_cell cell_at(const struct benchmark_row *from, const char *name)
{
    const struct dc_column *column = dc_table_column(from->table, name);
    return column ? from->row[column - from->table->columns.at] : dc_text_cell(NULL);
}

/* Nothing where the field is empty or has its `usual` value. */
static const char *part(const struct benchmark_row *from, const char *format, const char *name,
                        const char *usual)
{
    struct dc_cell cell = cell_at(from, name);
    if (dc_cell_is_empty(&cell))
        return "";
    const char *text = dc_cell_text(from->pool, &cell, dc_table_column(from->table, name)->style);
    return dc_same(text, usual) ? "" : dc_format(from->pool, format, text);
}

/* A history goes by this name, so it depends on the row alone and not on what else was measured. */
static const char *name_of(const struct benchmark_row *from)
{
    static const struct {
        const char *format, *field, *usual;
    } parts[] = {
        {"%s: ", "workload", NULL},         {"%s", "event", NULL},
        {" (%s)", "privilege", NULL},       {" copy=%s", "copy", "0"},
        {" on %s", "place", NULL},          {" set=%s", "set", "default"},
        {" %s", "parameters", NULL},        {" mux=%s", "mux", "off"},
        {" counters=%s", "counters", NULL}, {" places=%s", "places", NULL},
        {" slice=%s", "slice", NULL},       {" in %s", "region", NULL},
        {" in thread %s", "thread", NULL},
    };
    dc_strings name = {0};
    for (size_t i = 0; i < DC_LENGTH(parts); i++)
        dc_append(from->pool, &name, part(from, parts[i].format, parts[i].field, parts[i].usual));
    return dc_join(from->pool, &name, "");
}

static void add_entries(struct dc_table *entries, const struct benchmark_row *from)
{
    struct dc_pool *pool = from->pool;
    struct dc_cell mean = cell_at(from, "mean"), error = cell_at(from, "error.mean_abs");
    /* A partial sum or a lost count would enter the history as an improvement. */
    if (mean.kind != DC_CELL_NUMBER || *part(from, "%s", "status", "ok") ||
        *part(from, "%s", "invalid", NULL))
        return;
    const char *name = name_of(from), *unit = part(from, "%s", "unit", NULL);
    struct dc_cell *entry = dc_table_add_row(entries);
    entry[NAME] = dc_text_cell(name);
    entry[UNIT] = dc_text_cell(*unit ? unit : "count");
    entry[VALUE] = mean;
    entry[RANGE] = dc_text_cell(part(from, "± %s", "stddev", NULL));
    entry[EXTRA] = dc_text_cell(dc_format(pool, "%s%s", part(from, "%s", "verdict", NULL),
                                          part(from, ", runs: %s", "runs", NULL)));
    if (error.kind != DC_CELL_NUMBER || *part(from, "%s", "error.invalid", NULL))
        return;
    entry = dc_table_add_row(entries);
    entry[NAME] = dc_text_cell(dc_format(pool, "%s, mean absolute error", name));
    entry[UNIT] = dc_text_cell("%");
    entry[VALUE] = dc_number_cell(100 * error.number);
    entry[RANGE] = dc_text_cell("");
    entry[EXTRA] = dc_text_cell(part(from, "truth: %s", "error.truth", NULL));
}

/* Users' text can make two rows read alike, and the action would then chart them as one. */
static void number_repeats(struct dc_table *entries)
{
    dc_indexes by_name = {.at = (size_t[]){NAME}, .len = 1};
    for (;;) {
        struct dc_groups groups = dc_table_group(entries, &by_name);
        if (groups.firsts.len == entries->rows.len)
            return;
        size_t *seen = dc_new(entries->pool, size_t, groups.firsts.len);
        for (size_t i = 0; i < entries->rows.len; i++) {
            struct dc_cell *name = &entries->rows.at[i][NAME];
            if (seen[groups.of_row[i]]++)
                name->text =
                    dc_format(entries->pool, "%s #%zu", name->text, seen[groups.of_row[i]]);
        }
    }
}

void dc_render_github_benchmark(const struct dc_canvas *canvas, const struct dc_page *page)
{
    struct dc_table *entries = dc_table_new(canvas->pool, fields, DC_LENGTH(fields));
    dc_each (row, &page->rows->rows)
        add_entries(entries, &(struct benchmark_row){canvas->pool, page->rows, *row});
    number_repeats(entries);
    dc_write_json_rows(canvas->file, entries);
    fputc('\n', canvas->file);
}
