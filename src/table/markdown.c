/* GitHub's Markdown, padded so that it also reads as it is. */
#include <ctype.h>
#include <string.h>

#include "table/cell.h"
#include "table/escape.h"
#include "table/render.h"
#include "table/wrap.h"

enum { NARROWEST = 3, WIDEST_PADDING = 60 };

static bool is_markup(const char *text, const char *at)
{
    if (*at == '_') /* within a word it means nothing */
        return at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    return strchr("\\`*[]|~$#", *at);
}

static char *escape(struct dc_pool *pool, const char *raw)
{
    const char *text = dc_visible(pool, raw);
    char *escaped = dc_alloc(pool, strlen(text) + 1, strlen("&amp;")), *end = escaped;
    for (const char *at = text; *at; at++) {
        if (strchr("<>&", *at)) {
            end = stpcpy(end, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (is_markup(text, at))
            *end++ = '\\';
        *end++ = *at;
    }
    return escaped;
}

/* At the start of a line, "- ", "1. " and an indent begin something else. */
static void print_prose(const struct dc_canvas *canvas, const char *before, const char *raw)
{
    const char *text = dc_trim(escape(canvas->pool, raw));
    size_t digits = strspn(text, "0123456789");
    bool marker = text[digits] && strchr(digits ? ".)" : "-+=", text[digits]) &&
                  !isalnum((unsigned char)text[digits + 1]);
    fprintf(canvas->file, "%s%.*s%s%s\n", before, (int)digits, text, marker ? "\\" : "",
            text + digits);
}

struct markdown_column {
    dc_strings texts; /* the title, then each row's */
    size_t width;
    bool right;
};

static struct markdown_column column_of(struct dc_pool *pool, const struct dc_table *table,
                                        size_t index)
{
    const struct dc_column *source = &table->columns.at[index];
    struct markdown_column column = {.width = NARROWEST,
                                     .right = dc_column_is_numeric(table, index)};
    dc_append(pool, &column.texts, escape(pool, dc_column_title(source)));
    dc_each (row, &table->rows)
        dc_append(pool, &column.texts,
                  escape(pool, dc_cell_text(pool, &(*row)[index], source->style)));
    dc_each (text, &column.texts)
        column.width = DC_MAX(column.width, DC_MIN(dc_text_width(*text), WIDEST_PADDING));
    return column;
}

static void print_line(FILE *file, const struct markdown_column *columns, size_t count, size_t line)
{
    for (const struct markdown_column *column = columns; column < columns + count; column++) {
        const char *text = column->texts.at[line];
        int padding = (int)(column->width - DC_MIN(dc_text_width(text), column->width));
        fprintf(file, "| %*s%s%*s ", column->right ? padding : 0, "", text,
                column->right ? 0 : padding, "");
    }
    fputs("|\n", file);
}

static void print_rule(FILE *file, const struct markdown_column *columns, size_t count)
{
    for (const struct markdown_column *column = columns; column < columns + count; column++) {
        fputs("| ", file);
        for (size_t i = 1; i < column->width; i++)
            fputc('-', file);
        fputs(column->right ? ": " : "- ", file);
    }
    fputs("|\n", file);
}

static void print_table(FILE *file, const struct dc_table *table)
{
    struct dc_pool *pool = dc_pool_new(); /* so that memory does not grow with their number */
    if (table->title)
        fprintf(file, "### %s\n\n", escape(pool, table->title));
    size_t count = table->columns.len;
    struct markdown_column *columns = dc_new(pool, struct markdown_column, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = column_of(pool, table, i);
    print_line(file, columns, count, 0);
    print_rule(file, columns, count);
    for (size_t i = 1; i <= table->rows.len; i++)
        print_line(file, columns, count, i);
    dc_pool_free(pool);
}

void dc_render_markdown(const struct dc_canvas *canvas, const struct dc_page *page)
{
    const char *gap = "";
    dc_each (line, &page->answer) {
        fprintf(canvas->file, "- **%s:** %s\n", line->name, escape(canvas->pool, line->value));
        gap = "\n";
    }
    dc_each (line, &page->heading) {
        print_prose(canvas, gap, *line);
        gap = "\n";
    }
    dc_each (section, &page->sections) {
        fputs(gap, canvas->file);
        print_table(canvas->file, *section);
        gap = "\n";
    }
    if (page->footer)
        print_prose(canvas, gap, page->footer);
    dc_strings notes = dc_finding_lines(canvas->pool, &page->findings, page->configurations);
    fputs(notes.len ? gap : "", canvas->file);
    dc_each (note, &notes)
        print_prose(canvas, "- ", *note);
}
