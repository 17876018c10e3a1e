#include "report/plot_input.h"

#include "report/summary_page.h"
#include "table/cell.h"
#include "table/render.h"

static const struct dc_column source_columns[] = {
    {.name = "label"},    {.name = "machine"},  {.name = "heading"}, {.name = "commands"},
    {.name = "findings"}, {.name = "sections"}, {.name = "rows"},
};

static const struct dc_column section_columns[] = {
    {.name = "title"}, {.name = "titles"}, {.name = "numeric"}, {.name = "lines"}};

struct dc_table *plot_sources_new(struct dc_pool *pool)
{
    return dc_table_new(pool, source_columns, DC_LENGTH(source_columns));
}

/* Sets a cell of the last row to a list, and gives the list to be filled. */
static dc_cells *set_list(struct dc_table *table, const char *column)
{
    dc_cells *list = dc_new(table->pool, dc_cells, 1);
    dc_table_set(table, column, (struct dc_cell){DC_CELL_LIST, .list = list});
    return list;
}

/* The report's tables, with their cells as the text report words them. */
static struct dc_table *sections_of(struct dc_pool *pool, const struct dc_page *page)
{
    struct dc_table *sections = dc_table_new(pool, section_columns, DC_LENGTH(section_columns));
    dc_each (section, &page->sections) {
        const struct dc_table *table = *section;
        dc_table_add_row(sections);
        dc_table_set(sections, "title", dc_text_cell(table->title));
        dc_cells *titles = set_list(sections, "titles"), *numeric = set_list(sections, "numeric"),
                 *lines = set_list(sections, "lines");
        for (size_t i = 0; i < table->columns.len; i++) {
            dc_append(pool, titles, dc_text_cell(dc_column_title(&table->columns.at[i])));
            dc_append(pool, numeric, dc_bool_cell(dc_column_is_numeric(table, i)));
        }
        dc_each (row, &table->rows) {
            dc_strings texts = {0};
            for (size_t i = 0; i < table->columns.len; i++)
                dc_append(pool, &texts, dc_cell_text(pool, &(*row)[i], table->columns.at[i].style));
            dc_append(pool, lines, dc_strings_cell(pool, &texts));
        }
    }
    return sections;
}

/* The summary's rows with their words, their intervals and each run's count. */
static struct dc_table *rows_of(struct dc_pool *pool, const struct dc_summary *summary)
{
    const struct dc_table *fields = summary_table(pool, summary, true);
    struct dc_table *rows = dc_table_new(pool, fields->columns.at, fields->columns.len);
    dc_each (column, &rows->columns)
        if (!dc_ends_with(column->name, "_text")) /* those are only for the sections */
            column->flags &= ~(unsigned)DC_COLUMN_PEOPLE;
    dc_append(pool, &rows->columns, {.name = "run_counts"});
    dc_each (row, &summary->rows) {
        struct dc_cell *cells = dc_table_add_row(rows);
        for (size_t i = 0; i < fields->columns.len; i++)
            cells[i] = fields->rows.at[row - summary->rows.at][i];
        dc_cells *counts = set_list(rows, "run_counts");
        dc_each (reading, &row->series->readings)
            dc_append(pool, counts, dc_number_cell(reading->value));
    }
    return rows;
}

void plot_sources_add(struct dc_table *sources, const char *label, const struct dc_summary *summary)
{
    struct dc_pool *pool = sources->pool;
    dc_strings commands = {0};
    struct dc_map seen = {0};
    dc_each (row, &summary->rows) {
        const char *command = row->series->method.command;
        if (command && dc_map_number(pool, &seen, command) == commands.len)
            dc_append(pool, &commands, command);
    }
    struct dc_page page = summary_page(pool, summary, SUMMARY_EVERY_ROW);
    dc_table_add_row(sources);
    dc_table_set(sources, "label", dc_text_cell(label));
    dc_table_set(sources, "machine",
                 (struct dc_cell){DC_CELL_PAIRS, .pairs = &summary->dataset->machine});
    dc_table_set(sources, "heading", dc_strings_cell(pool, &page.heading));
    dc_table_set(sources, "commands", dc_strings_cell(pool, &commands));
    dc_notes notes = dc_notes_of(pool, &page.findings, page.configurations);
    dc_table_set(sources, "findings",
                 (struct dc_cell){DC_CELL_TABLE, .table = dc_findings_table(pool, &notes)});
    dc_table_set(sources, "sections",
                 (struct dc_cell){DC_CELL_TABLE, .table = sections_of(pool, &page)});
    dc_table_set(sources, "rows", (struct dc_cell){DC_CELL_TABLE, .table = rows_of(pool, summary)});
}
