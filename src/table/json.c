/* JSON, a row to a line. Written here because jansson's integers stop at 2^63. */
#include <string.h>

#include "table/cell.h"
#include "table/escape.h"
#include "table/render.h"

/* A member of an object: a column, or an object of the columns that share a prefix. */
struct json_member {
    const char *name;
    size_t column;
    DC_ARRAY(struct json_member) members;
};

static void write_string(FILE *file, const char *text)
{
    fputc('"', file);
    while (*text) {
        struct dc_character next = dc_character_at(text);
        if (!next.valid) /* spelt out, so that different names stay different */
            fprintf(file, "\\\\x%02x", next.code);
        else if (next.code == '"' || next.code == '\\')
            fprintf(file, "\\%c", *text);
        else if (dc_is_control(next.code))
            fprintf(file, "\\u%04x", next.code);
        else
            fwrite_unlocked(text, 1, next.length, file);
        text += next.length;
    }
    fputc('"', file);
}

static void write_name(FILE *file, const char *before, const char *name)
{
    fputs(before, file);
    write_string(file, name);
    fputs(": ", file);
}

static struct json_member *inner_object(struct dc_pool *pool, struct json_member *object,
                                        const char *name)
{
    dc_each (member, &object->members)
        if (member->members.len && dc_same(member->name, name))
            return member;
    dc_append(pool, &object->members, {.name = name});
    return &object->members.at[object->members.len - 1];
}

static struct json_member shape_of(struct dc_pool *pool, const struct dc_table *table)
{
    struct json_member top = {0};
    for (size_t i = 0; i < table->columns.len; i++) {
        const struct dc_column *column = &table->columns.at[i];
        if (column->flags & DC_COLUMN_PEOPLE)
            continue;
        struct json_member *object = &top;
        const char *name = column->name;
        while (!(column->flags & DC_COLUMN_FLAT) && strchr(name, '.')) {
            size_t length = strcspn(name, ".");
            object = inner_object(pool, object, dc_strndup(pool, name, length));
            name += length + 1;
        }
        dc_append(pool, &object->members, {.name = name, .column = i});
    }
    return top;
}

static bool is_null(const struct json_member *member, const struct dc_cell *row)
{
    dc_each (inner, &member->members)
        if (!is_null(inner, row))
            return false;
    return member->members.len || row[member->column].kind == DC_CELL_NONE;
}

static void write_object(FILE *file, const struct json_member *object, const struct dc_cell *row);

static void write_member(FILE *file, const char *before, const struct json_member *member,
                         const struct dc_cell *row)
{
    write_name(file, before, member->name);
    if (is_null(member, row))
        fputs("null", file);
    else if (member->members.len)
        write_object(file, member, row);
    else
        dc_write_json(file, &row[member->column]);
}

static void write_object(FILE *file, const struct json_member *object, const struct dc_cell *row)
{
    fputc('{', file);
    dc_each (member, &object->members)
        write_member(file, member == object->members.at ? "" : ", ", member, row);
    fputc('}', file);
}

/* What stands before an array's first item, between its items, and after the last. */
struct spacing {
    const char *first, *between, *last;
};
static const struct spacing one_line = {"", ", ", ""}, line_each = {"\n    ", ",\n    ", "\n  "};

static void write_rows(FILE *file, const struct dc_table *table, const struct spacing *spacing)
{
    struct dc_pool *pool = dc_pool_new();
    struct json_member shape = shape_of(pool, table);
    fputc('[', file);
    dc_each (row, &table->rows) {
        fputs(row == table->rows.at ? spacing->first : spacing->between, file);
        write_object(file, &shape, *row);
    }
    fprintf(file, "%s]", table->rows.len ? spacing->last : "");
    dc_pool_free(pool);
}

void dc_write_json_rows(FILE *file, const struct dc_table *table)
{
    write_rows(file, table, &(struct spacing){"\n  ", ",\n  ", "\n"});
}

static void write_list(FILE *file, const dc_cells *list, const struct spacing *spacing)
{
    fputc('[', file);
    dc_each (item, list) {
        fputs(item == list->at ? spacing->first : spacing->between, file);
        dc_write_json(file, item);
    }
    fprintf(file, "%s]", list->len ? spacing->last : "");
}

static void write_pairs(FILE *file, const dc_pairs *pairs)
{
    fputc('{', file);
    dc_each (pair, pairs) {
        struct dc_cell value = dc_text_cell(pair->value);
        write_name(file, pair == pairs->at ? "" : ", ", pair->name);
        dc_write_json(file, &value);
    }
    fputc('}', file);
}

static void write_number(FILE *file, long double number)
{
    struct dc_pool *pool = dc_pool_new();
    fputs(dc_exact_text(pool, number), file);
    dc_pool_free(pool);
}

void dc_write_json(FILE *file, const struct dc_cell *cell)
{
    switch (cell->kind) {
    case DC_CELL_NONE:
        fputs("null", file);
        break;
    case DC_CELL_TEXT:
        write_string(file, cell->text);
        break;
    case DC_CELL_NUMBER:
        write_number(file, cell->number);
        break;
    case DC_CELL_BOOL:
        fputs(cell->yes ? "true" : "false", file);
        break;
    case DC_CELL_PAIRS:
        write_pairs(file, cell->pairs);
        break;
    case DC_CELL_LIST:
        write_list(file, cell->list, &one_line);
        break;
    case DC_CELL_TABLE:
        write_rows(file, cell->table, &one_line);
        break;
    }
}

struct dc_table *dc_findings_table(struct dc_pool *pool, const dc_notes *notes)
{
    static const struct dc_column columns[] = {{.name = "code"},
                                               {.name = "severity"},
                                               {.name = "events"},
                                               {.name = "text"},
                                               {.name = "remedy"}};
    struct dc_table *table = dc_table_new(pool, columns, DC_LENGTH(columns));
    dc_each (note, notes) {
        struct dc_cell *cells = dc_table_add_row(table);
        cells[0] = dc_text_cell(note->finding->code);
        cells[1] = dc_text_cell(dc_severity_names[note->finding->severity]);
        cells[2] = dc_strings_cell(pool, &note->events);
        cells[3] = dc_text_cell(note->text);
        cells[4] = dc_text_cell(note->finding->remedy);
    }
    return table;
}

void dc_render_json(const struct dc_canvas *canvas, const struct dc_page *page)
{
    FILE *file = canvas->file;
    write_name(file, "{\n  ", "format");
    write_string(file, page->format);
    fputs(",\n  \"version\": 1", file);
    if (page->extra && page->extra->rows.len) {
        struct json_member extra = shape_of(canvas->pool, page->extra);
        dc_each (member, &extra.members)
            write_member(file, ",\n  ", member, page->extra->rows.at[0]);
    }
    dc_notes notes = dc_notes_of(canvas->pool, &page->findings, page->configurations);
    dc_cells texts = {0};
    dc_each (note, &notes)
        dc_append(canvas->pool, &texts, dc_text_cell(dc_note_text(canvas->pool, note)));
    write_name(file, ",\n  ", "notes");
    write_list(file, &texts, &line_each);
    write_name(file, ",\n  ", "findings");
    write_rows(file, dc_findings_table(canvas->pool, &notes), &line_each);
    write_name(file, ",\n  ", "rows");
    write_rows(file, page->rows, &line_each);
    fputs("\n}\n", file);
}
