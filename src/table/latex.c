/* A fragment to \input, which needs only booktabs and compiles under pdflatex's default fonts. */
#include <ctype.h>
#include <string.h>

#include "table/escape.h"
#include "table/fit.h"
#include "table/render.h"

/*
 * The characters that the article class holds in its smallest type, in one column of two and across
 * both. A tabular can't break across pages.
 */
enum { COLUMN_WIDTH = 64, PAGE_WIDTH = 130, PAGE_ROWS = 40 };

/* What runs off the paper is lost with no error, so TeX itself tries smaller type until it fits. */
static const char set_to_fit[] = "\\footnotesize\\sbox0{\\body}\n"
                                 "\\ifdim\\wd0>\\linewidth\\scriptsize\\sbox0{\\body}\\fi\n"
                                 "\\ifdim\\wd0>\\linewidth\\tiny\\sbox0{\\body}\\fi\n"
                                 "\\noindent\\usebox0\\par}\\smallskip\n";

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
        if (isalnum((unsigned char)*text))
            fputc_unlocked(*text, canvas->file);
        else
            write_character(canvas->file, text, next);
        text += next.length;
    }
    fputs(after, canvas->file);
}

static void write_lines(const struct dc_canvas *canvas, const struct dc_block *block, size_t first,
                        size_t end)
{
    for (size_t line = first; line < end; line++) {
        for (size_t i = 0; i < block->columns.len; i++) {
            const char *text = block->lines.at[line][i];
            fputs(i ? " & " : "", canvas->file);
            if (dc_same(text, "-"))
                fputs("--", canvas->file);
            else if (block->columns.at[i].right && *text == '-' && isdigit((unsigned char)text[1]))
                write_text(canvas, "$-$", text + 1, "");
            else
                write_text(canvas, "", text, "");
        }
        fputs(" \\\\\n", canvas->file);
    }
}

static void write_tabular(const struct dc_canvas *canvas, const struct dc_block *block,
                          size_t first)
{
    FILE *file = canvas->file;
    fputs("{\\tabcolsep=3pt\\def\\body{\\begin{tabular}{@{}", file);
    dc_each (column, &block->columns)
        fputc(column->right ? 'r' : 'l', file);
    fputs("@{}}\n\\toprule\n", file);
    write_lines(canvas, block, 0, block->title_lines);
    fputs("\\midrule\n", file);
    write_lines(canvas, block, first, DC_MIN(first + PAGE_ROWS, block->lines.len));
    fputs("\\bottomrule\n\\end{tabular}}\n", file);
    fputs(set_to_fit, file);
}

static void write_table(struct dc_canvas canvas, const struct dc_table *table)
{
    canvas.pool = dc_pool_new(); /* so that memory does not grow with their number */
    struct dc_fitted fitted =
        dc_table_fit(canvas.pool, table, canvas.wide ? PAGE_WIDTH : COLUMN_WIDTH);
    fputc('\n', canvas.file);
    if (table->title)
        write_text(&canvas, "{\\footnotesize\\raggedright\\samepage\\noindent\\textbf{",
                   table->title, "}\\par}\\nopagebreak\\smallskip\n");
    dc_each (block, &fitted.blocks)
        for (size_t first = block->title_lines; first < block->lines.len; first += PAGE_ROWS)
            write_tabular(&canvas, block, first);
    dc_pool_free(canvas.pool);
}

static void write_all_findings(const struct dc_canvas *canvas, const struct dc_page *page)
{
    dc_strings notes = dc_finding_lines(canvas->pool, &page->findings, page->configurations);
    if (!notes.len)
        return;
    fputs("\n\\begin{itemize}\\footnotesize\n", canvas->file);
    dc_each (note, &notes)
        write_text(canvas, "\\item ", *note, "\n");
    fputs("\\end{itemize}\n", canvas->file);
}

/* A number that is known to be wrong must not reach a paper unmarked. */
static void write_invalid_findings(const struct dc_canvas *canvas, const struct dc_page *page)
{
    dc_notes notes = dc_notes_of(canvas->pool, &page->findings, page->configurations);
    dc_each (note, &notes)
        if (note->finding->severity == DC_INVALID)
            write_text(canvas, "\n{\\footnotesize\\raggedright\\noindent\\textbf{invalid:} ",
                       note->text, "\\par}\n");
}

void dc_render_latex(const struct dc_canvas *canvas, const struct dc_page *page)
{
    fputs("% Needs \\usepackage{booktabs}\n", canvas->file);
    dc_each (line, &page->heading)
        write_text(canvas, canvas->verbose ? "\\noindent " : "% ", *line,
                   canvas->verbose ? "\\par\n" : "\n");
    dc_each (section, &page->sections)
        write_table(*canvas, *section);
    if (page->footer)
        write_text(canvas, "% ", page->footer, "\n");
    if (canvas->verbose)
        write_all_findings(canvas, page);
    else
        write_invalid_findings(canvas, page);
}
