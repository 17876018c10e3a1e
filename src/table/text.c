/* Aligned columns for a terminal, by libsmartcols. Only functions' names are cut to fit. */
#include <libsmartcols.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "table/cell.h"
#include "table/escape.h"
#include "table/render.h"
#include "table/shorten.h"

enum { NARROWEST_SYMBOL = 40 };

/* libsmartcols fails only for want of memory. */
static void must(bool done)
{
    if (!done)
        dc_out_of_memory();
}

/* What the other columns leave of the line. */
static size_t symbol_width(const struct dc_canvas *canvas, const struct dc_table *table)
{
    size_t used = 0;
    for (size_t i = 0; i < table->columns.len; i++) {
        const struct dc_column *column = &table->columns.at[i];
        if (column->flags & DC_COLUMN_SYMBOL)
            continue;
        size_t width = strlen(dc_column_title(column));
        dc_each (row, &table->rows) {
            size_t length = strlen(dc_cell_text(canvas->pool, &(*row)[i], column->style));
            width = DC_MAX(width, length);
        }
        used += width + 2;
    }
    return DC_MAX(canvas->width, used + NARROWEST_SYMBOL) - used;
}

static struct libscols_table *lay_out(const struct dc_canvas *canvas, const struct dc_table *table)
{
    struct dc_pool *pool = canvas->pool;
    size_t width = 0;
    dc_each (column, &table->columns)
        if (column->flags & DC_COLUMN_SYMBOL)
            width = symbol_width(canvas, table);
    struct libscols_table *layout = scols_new_table();
    must(layout);
    scols_table_set_termforce(layout, SCOLS_TERMFORCE_NEVER);
    scols_table_enable_noencoding(layout, true); /* it would escape our escapes */
    must(scols_table_set_column_separator(layout, "  ") == 0);
    for (size_t i = 0; i < table->columns.len; i++)
        must(scols_table_new_column(layout,
                                    dc_visible(pool, dc_column_title(&table->columns.at[i])), 0,
                                    dc_column_is_numeric(table, i) ? SCOLS_FL_RIGHT : 0));
    dc_each (row, &table->rows) {
        struct libscols_line *line = scols_table_new_line(layout, NULL);
        must(line);
        for (size_t i = 0; i < table->columns.len; i++) {
            const char *text = dc_cell_text(pool, &(*row)[i], table->columns.at[i].style);
            if (table->columns.at[i].flags & DC_COLUMN_SYMBOL)
                text = dc_shorten(pool, text, width);
            must(scols_line_set_data(line, i, dc_visible(pool, text)) == 0);
        }
    }
    return layout;
}

/* libsmartcols measures text by the locale, but ours is UTF-8 whatever the user's says. */
static char *aligned_text(struct libscols_table *layout)
{
    static locale_t utf8; /* kept, since loading it costs more than a small table does */
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "en_US.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    char *text = NULL;
    must(scols_print_table_to_string(layout, &text) == 0 && text);
    uselocale(before);
    return text;
}

static void print_table(const struct dc_canvas *canvas, const struct dc_table *table)
{
    if (table->title)
        fprintf(canvas->file, "%s\n", dc_visible(canvas->pool, table->title));
    struct libscols_table *layout = lay_out(canvas, table);
    char *text = aligned_text(layout);
    for (const char *line = text; *line;) {
        size_t length = strcspn(line, "\n"), inked = length;
        while (inked && line[inked - 1] == ' ')
            inked--;
        fprintf(canvas->file, "%.*s\n", (int)inked, line);
        line += length + (line[length] == '\n');
    }
    free(text);
    scols_unref_table(layout);
}

/* The bytes of the whole words that fit, and of one word at least. */
static size_t fitting_words(const char *text, size_t width)
{
    size_t fits = 0;
    for (size_t at = 0, used = 0; used <= width || !fits; used++) {
        if (!text[at])
            return at;
        if (text[at] == ' ')
            fits = at;
        at += dc_character_at(text + at).length;
    }
    return fits;
}

static void print_note(const struct dc_canvas *canvas, const char *note)
{
    const char *text = dc_visible(canvas->pool, note);
    for (const char *margin = "- "; *text; margin = "  ") {
        size_t length = fitting_words(text, canvas->width - strlen(margin));
        fprintf(canvas->file, "%s%.*s\n", margin, (int)length, text);
        text += length + strspn(text + length, " ");
    }
}

void dc_render_text(const struct dc_canvas *canvas, const struct dc_page *page)
{
    dc_each (line, &page->heading)
        fprintf(canvas->file, "%s\n", dc_visible(canvas->pool, *line));
    const char *gap = page->heading.len ? "\n" : "";
    dc_each (section, &page->sections) {
        fputs(gap, canvas->file);
        dc_render_section(canvas, *section, print_table);
        gap = "\n";
    }
    dc_strings notes = dc_finding_lines(canvas->pool, &page->findings, page->configurations);
    if (notes.len)
        fprintf(canvas->file, "%sNotes\n", gap);
    dc_each (note, &notes)
        print_note(canvas, *note);
}
