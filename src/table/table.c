#include "table/table.h"

#include <math.h>
#include <stdlib.h>

#include "record/notes.h"
#include "table/cell.h"

struct dc_cell dc_text_cell(const char *text)
{
    return (struct dc_cell){.kind = text ? DC_CELL_TEXT : DC_CELL_NONE, .text = text};
}

struct dc_cell dc_number_cell(long double number)
{
    if (!isfinite(number))
        return (struct dc_cell){.kind = DC_CELL_NONE};
    return (struct dc_cell){.kind = DC_CELL_NUMBER, .number = number};
}

struct dc_cell dc_bool_cell(bool yes)
{
    return (struct dc_cell){.kind = DC_CELL_BOOL, .yes = yes};
}

struct dc_cell dc_strings_cell(struct dc_pool *pool, const dc_strings *strings)
{
    dc_cells *list = dc_new(pool, dc_cells, 1);
    dc_each (text, strings)
        dc_append(pool, list, dc_text_cell(*text));
    return (struct dc_cell){.kind = DC_CELL_LIST, .list = list};
}

struct dc_table *dc_table_new(struct dc_pool *pool, const struct dc_column *columns, size_t count)
{
    struct dc_table *table = dc_new(pool, struct dc_table, 1);
    table->pool = pool;
    for (size_t i = 0; i < count; i++)
        dc_append(pool, &table->columns, columns[i]);
    return table;
}

struct dc_cell *dc_table_add_row(struct dc_table *table)
{
    struct dc_cell *row = dc_new(table->pool, struct dc_cell, table->columns.len);
    dc_append(table->pool, &table->rows, row);
    return row;
}

const struct dc_column *dc_table_column(const struct dc_table *table, const char *name)
{
    dc_each (column, &table->columns)
        if (*column->name == *name && dc_same(column->name, name))
            return column;
    return NULL;
}

const char *dc_column_title(const struct dc_column *column)
{
    return column->title ? column->title : column->name;
}

/* These names come from our own code, so a wrong one is a bug that must not pass unseen. */
static size_t index_of(const struct dc_table *table, const char *name)
{
    const struct dc_column *column = dc_table_column(table, name);
    if (!column)
        abort();
    return (size_t)(column - table->columns.at);
}

void dc_table_set(struct dc_table *table, const char *column, struct dc_cell cell)
{
    table->rows.at[table->rows.len - 1][index_of(table, column)] = cell;
}

struct dc_table *dc_table_pick(const struct dc_table *table, const dc_indexes *columns,
                               const bool *keep)
{
    struct dc_table *picked = dc_table_new(table->pool, NULL, 0);
    picked->title = table->title;
    picked->source = table;
    dc_each (column, columns)
        dc_append(table->pool, &picked->columns, table->columns.at[*column]);
    for (size_t i = 0; i < table->rows.len; i++) {
        if (keep && !keep[i])
            continue;
        dc_append(table->pool, &picked->source_rows, i);
        struct dc_cell *cell = dc_table_add_row(picked);
        dc_each (column, columns)
            *cell++ = table->rows.at[i][*column];
    }
    return picked;
}

bool dc_table_varies(const struct dc_table *table, size_t column, const bool *keep)
{
    const struct dc_cell *first = NULL;
    for (size_t i = 0; i < table->rows.len; i++) {
        if (keep && !keep[i])
            continue;
        if (!first)
            first = &table->rows.at[i][column];
        else if (dc_cell_order(first, &table->rows.at[i][column]))
            return true;
    }
    return false;
}

static bool has_value(const struct dc_table *table, size_t column, const bool *keep)
{
    for (size_t i = 0; i < table->rows.len; i++)
        if ((!keep || keep[i]) && !dc_cell_is_empty(&table->rows.at[i][column]))
            return true;
    return false;
}

struct dc_table *dc_table_view(const struct dc_table *table, const char *columns, const bool *keep)
{
    struct dc_pool *scratch = dc_pool_new();
    dc_strings names = dc_split(scratch, columns, ',');
    dc_indexes picked = {0};
    unsigned *flags = dc_new(scratch, unsigned, names.len);
    dc_each (name, &names) {
        bool if_varies = **name == '?', optional = **name == '~';
        bool if_present = **name == '+' || optional;
        size_t column = index_of(table, *name + (if_varies || if_present));
        flags[picked.len] = optional ? DC_COLUMN_OPTIONAL : 0;
        if ((!if_varies || dc_table_varies(table, column, keep)) &&
            (!if_present || has_value(table, column, keep)))
            dc_append(scratch, &picked, column);
    }
    struct dc_table *view = dc_table_pick(table, &picked, keep);
    for (size_t i = 0; i < picked.len; i++)
        view->columns.at[i].flags |= flags[i];
    dc_pool_free(scratch);
    return view;
}

dc_strings dc_finding_lines(struct dc_pool *pool, const struct dc_findings *findings,
                            size_t configurations)
{
    dc_notes notes = dc_notes_of(pool, findings, configurations);
    dc_strings lines = {0};
    dc_each (note, &notes) {
        enum dc_severity severity = note->finding->severity;
        const char *line = dc_note_text(pool, note);
        if (severity != DC_INFO)
            line = dc_format(pool, "%s: %s", dc_severity_names[severity], line);
        dc_append(pool, &lines, line);
    }
    return lines;
}
