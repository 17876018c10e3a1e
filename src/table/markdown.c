/* GitHub's Markdown, padded so that it also reads as it is. */
#include <ctype.h>
#include <string.h>

#include "table/cell.h"
#include "table/escape.h"
#include "table/render.h"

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

static size_t character_count(const char *text)
{
    size_t count = 0;
    for (; *text; text += dc_character_at(text).length)
        count++;
    return count;
}

struct lane {
    dc_strings texts; /* the title, then each row's */
    size_t width;
    bool right;
};

static struct lane lane_of(struct dc_pool *pool, const struct dc_table *table, size_t index)
{
    const struct dc_column *column = &table->columns.at[index];
    struct lane lane = {.width = NARROWEST, .right = dc_column_is_numeric(table, index)};
    dc_append(pool, &lane.texts, escape(pool, dc_column_title(column)));
    dc_each (row, &table->rows)
        dc_append(pool, &lane.texts,
                  escape(pool, dc_cell_text(pool, &(*row)[index], column->style)));
    dc_each (text, &lane.texts)
        lane.width = DC_MAX(lane.width, DC_MIN(character_count(*text), WIDEST_PADDING));
    return lane;
}

static void print_line(FILE *file, const struct lane *lanes, size_t count, size_t line)
{
    for (const struct lane *lane = lanes; lane < lanes + count; lane++) {
        const char *text = lane->texts.at[line];
        int padding = (int)(lane->width - DC_MIN(character_count(text), lane->width));
        fprintf(file, "| %*s%s%*s ", lane->right ? padding : 0, "", text, lane->right ? 0 : padding,
                "");
    }
    fputs("|\n", file);
}

static void print_rule(FILE *file, const struct lane *lanes, size_t count)
{
    for (const struct lane *lane = lanes; lane < lanes + count; lane++) {
        fputs("| ", file);
        for (size_t i = 1; i < lane->width; i++)
            fputc('-', file);
        fputs(lane->right ? ": " : "- ", file);
    }
    fputs("|\n", file);
}

static void print_table(const struct dc_canvas *canvas, const struct dc_table *table)
{
    if (table->title)
        fprintf(canvas->file, "### %s\n\n", escape(canvas->pool, table->title));
    size_t count = table->columns.len;
    struct lane *lanes = dc_new(canvas->pool, struct lane, count);
    for (size_t i = 0; i < count; i++)
        lanes[i] = lane_of(canvas->pool, table, i);
    print_line(canvas->file, lanes, count, 0);
    print_rule(canvas->file, lanes, count);
    for (size_t i = 1; i <= table->rows.len; i++)
        print_line(canvas->file, lanes, count, i);
}

void dc_render_markdown(const struct dc_canvas *canvas, const struct dc_page *page)
{
    const char *gap = "";
    dc_each (line, &page->heading) {
        print_prose(canvas, gap, *line);
        gap = "\n";
    }
    dc_each (section, &page->sections) {
        fputs(gap, canvas->file);
        print_table(canvas, *section);
        gap = "\n";
    }
    fputs(page->notes.len ? gap : "", canvas->file);
    dc_each (note, &page->notes)
        print_prose(canvas, "- ", *note);
}
