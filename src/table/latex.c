/* A fragment to \input, which needs only booktabs and compiles under pdflatex's default fonts. */
#include <string.h>

#include "table/cell.h"
#include "table/escape.h"
#include "table/render.h"

/* About what the article class holds. A tabular can't break across pages. */
enum { LINE_LENGTH = 75, PAGE_ROWS = 40 };

static const struct {
    uint32_t code;
    const char *latex;
} spellings[] = {
    {'\\', "\\textbackslash{}"},
    {'~', "\\textasciitilde{}"},
    {'^', "\\textasciicircum{}"},
    {'<', "\\textless{}"},
    {'>', "\\textgreater{}"},
    {'|', "\\textbar{}"},
    {'"', "\\texttt{\\char34}"},
    {'`', "\\texttt{\\char18}"},
    {0xa0, "~"},
    {0xb1, "$\\pm$"},
    {0xb5, "$\\mu$"},
    {0xd7, "$\\times$"},
    {0x394, "$\\Delta$"},
    {0x3bc, "$\\mu$"},
    {0x3c3, "$\\sigma$"},
    {0x2013, "--{}"},
    {0x2014, "---{}"},
    {0x2018, "`{}"},
    {0x2019, "'{}"},
    {0x201c, "``{}"},
    {0x201d, "''{}"},
    {0x2026, "\\dots{}"},
    {0x2192, "$\\rightarrow$"},
    {0x2212, "$-$"},
    {0x2248, "$\\approx$"},
    {0x2264, "$\\le$"},
    {0x2265, "$\\ge$"},
};

/* The Latin letters, less those for which LaTeX's default encoding has no glyph or accent. */
static bool is_latin(uint32_t code, const char *character)
{
    return code >= 0xc0 && code <= 0x17e && !strstr("ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų", character);
}

static void write_character(FILE *file, const char *text, struct dc_character next)
{
    for (size_t i = 0; i < DC_LENGTH(spellings); i++) {
        if (spellings[i].code == next.code) {
            fputs(spellings[i].latex, file);
            return;
        }
    }
    char character[5] = {0};
    memcpy(character, text, next.length);
    if (strchr("#$%&_{}", *text))
        fprintf(file, "\\%c", *text);
    else if (strchr("[*", *text)) /* after \\ or \item it would be an argument */
        fprintf(file, "{%c}", *text);
    else if (strchr("-',", *text) && text[1] == *text) /* no ligature */
        fprintf(file, "%c{}", *text);
    else if (next.length == 1 || is_latin(next.code, character))
        fputs(character, file);
    else
        fprintf(file, "{[U+%04X]}", next.code);
}

static void write_text(const struct dc_canvas *canvas, const char *before, const char *raw,
                       const char *after)
{
    fputs(before, canvas->file);
    for (const char *text = dc_visible(canvas->pool, raw); *text;) {
        struct dc_character next = dc_character_at(text);
        write_character(canvas->file, text, next);
        text += next.length;
    }
    fputs(after, canvas->file);
}

static void write_cell(const struct dc_canvas *canvas, const struct dc_cell *cell,
                       enum dc_style style)
{
    const char *text = dc_cell_text(canvas->pool, cell, style);
    if (dc_cell_is_empty(cell))
        fputs("--", canvas->file);
    else if (cell->kind == DC_CELL_NUMBER && *text == '-')
        write_text(canvas, "$-$", text + 1, "");
    else
        write_text(canvas, "", text, "");
}

/* What runs off the paper is lost with no error, so a wide table gets smaller type. */
static const char *type_size(struct dc_pool *pool, const struct dc_table *table)
{
    size_t width = 0;
    for (size_t i = 0; i < table->columns.len; i++) {
        const struct dc_column *column = &table->columns.at[i];
        size_t widest = strlen(dc_column_title(column));
        dc_each (row, &table->rows) {
            size_t length = strlen(dc_cell_text(pool, &(*row)[i], column->style));
            widest = DC_MAX(widest, length);
        }
        width += widest + 2;
    }
    if (width <= LINE_LENGTH)
        return NULL;
    if (width <= LINE_LENGTH * 4 / 3)
        return "footnotesize";
    return width <= LINE_LENGTH * 5 / 3 ? "scriptsize" : "tiny";
}

static void write_tabular(const struct dc_canvas *canvas, const struct dc_table *table,
                          size_t first)
{
    FILE *file = canvas->file;
    size_t count = table->columns.len;
    fputs(first ? "\n\\noindent\\begin{tabular}{" : "\\noindent\\begin{tabular}{", file);
    for (size_t i = 0; i < count; i++)
        fputc(dc_column_is_numeric(table, i) ? 'r' : 'l', file);
    fputs("}\n\\toprule\n", file);
    for (size_t i = 0; i < count; i++)
        write_text(canvas, i ? " & " : "", dc_column_title(&table->columns.at[i]), "");
    fputs(" \\\\\n\\midrule\n", file);
    for (size_t row = first; row < DC_MIN(first + PAGE_ROWS, table->rows.len); row++) {
        for (size_t i = 0; i < count; i++) {
            fputs(i ? " & " : "", file);
            write_cell(canvas, &table->rows.at[row][i], table->columns.at[i].style);
        }
        fputs(" \\\\\n", file);
    }
    fputs("\\bottomrule\n\\end{tabular}\n", file);
}

static void write_table(const struct dc_canvas *canvas, const struct dc_table *table)
{
    fputc('\n', canvas->file);
    if (table->title)
        write_text(canvas, "\\medskip\\noindent\\textbf{", table->title, "}\\par\\nopagebreak\n");
    const char *size = type_size(canvas->pool, table);
    if (size)
        fprintf(canvas->file, "\\begingroup\\%s\\setlength{\\tabcolsep}{3pt}\n", size);
    for (size_t first = 0; first < table->rows.len; first += PAGE_ROWS)
        write_tabular(canvas, table, first);
    if (size)
        fputs("\\endgroup\n", canvas->file);
}

void dc_render_latex(const struct dc_canvas *canvas, const struct dc_page *page)
{
    fputs("% Needs \\usepackage{booktabs}\n", canvas->file);
    dc_each (line, &page->heading)
        write_text(canvas, "\\noindent ", *line, "\\par\n");
    dc_each (section, &page->sections)
        dc_render_section(canvas, *section, write_table);
    dc_strings notes = dc_finding_lines(canvas->pool, &page->findings, page->configurations);
    if (!notes.len)
        return;
    fputs("\n\\begin{itemize}\\footnotesize\n", canvas->file);
    dc_each (note, &notes)
        write_text(canvas, "\\item ", *note, "\n");
    fputs("\\end{itemize}\n", canvas->file);
}
