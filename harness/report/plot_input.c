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
        column->flags &= ~(unsigned)DC_COLUMN_PEOPLE;
    dc_append(pool, &rows->columns, {.name = "run_counts"});
    for (size_t i = 0; i < summary->rows.len; i++) {
        struct dc_cell *row = dc_table_add_row(rows);
        for (size_t j = 0; j < fields->columns.len; j++)
            row[j] = fields->rows.at[i][j];
        dc_cells *counts = set_list(rows, "run_counts");
        dc_each (reading, &summary->rows.at[i].series->readings)
            dc_append(pool, counts, dc_number_cell(reading->value));
    }
    return rows;
}

static bool is_wanted(const struct plot_filter *filter, const struct dc_key *key)
{
    bool named = !filter->events.len;
    dc_each (pattern, &filter->events)
        named |= dc_key_matches(key, *pattern);
    return named && (!filter->modes.len || dc_contains(&filter->modes, dc_mux_names[key->mux]) ||
                     (key->mux != DC_MUX_OFF && dc_contains(&filter->modes, "on")));
}

size_t plot_sources_add(struct dc_table *sources, const char *label,
                        const struct dc_summary *summary, const struct plot_filter *filter)
{
    struct dc_pool *pool = sources->pool;
    struct dc_summary kept = {.dataset = summary->dataset, .findings = summary->findings};
    dc_strings commands = {0};
    struct dc_map seen = {0};
    dc_each (row, &summary->rows) {
        if (!is_wanted(filter, &row->series->key))
            continue;
        dc_append(pool, &kept.rows, *row);
        const char *command = row->series->method.command;
        if (command && dc_map_number(pool, &seen, command) == commands.len)
            dc_append(pool, &commands, command);
    }
    struct dc_page page = summary_page(pool, &kept, false);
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
    dc_table_set(sources, "rows", (struct dc_cell){DC_CELL_TABLE, .table = rows_of(pool, &kept)});
    return kept.rows.len;
}
