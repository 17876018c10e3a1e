/* A page for a terminal. Colour goes only around whole texts, after they are made visible. */
#include <string.h>

#include "table/escape.h"
#include "table/fit.h"
#include "table/render.h"
#include "table/wrap.h"

enum { WIDEST_PROSE = 100, BRIEF_NOTE = 180 };
#define UNLIMITED (SIZE_MAX / 4)

#define BOLD "1"
#define FAINT "2"
#define RED "1;31"
#define GREEN "32"
#define YELLOW "33"
#define CYAN "36"

/* Verdicts, statuses, outcomes and severities, and the labels of an answer. */
static const struct dc_pair colours[] = {
    {"deterministic", GREEN},
    {"exact", GREEN},
    {"passed", GREEN},
    {"Repeats", GREEN},
    {"near-deterministic", CYAN},
    {"near", CYAN},
    {"Nearly repeats", CYAN},
    {"variable", YELLOW},
    {"varies", YELLOW},
    {"Varies", YELLOW},
    {"warning", YELLOW},
    {"undecided", YELLOW},
    {"partial", YELLOW},
    {"not-counted", YELLOW},
    {"not-supported", YELLOW},
    {"not-permitted", YELLOW},
    {"invalid", RED},
    {"Invalid", RED},
    {"failed", RED},
    {"zero", FAINT},
    {"skipped", FAINT},
};

/* Each is explained under the first table that has it as a column's title or as its truth. */
static const struct dc_pair terms[] = {
    {"cv", "standard deviation over mean"},
    {"running", "share of the run counted"},
    {"bias", "mean signed error"},
    {"disturbance", "change in the true count"},
    {"intervals held", "how often the per-run interval had the truth inside"},
    {"twin", "an always-on copy of the event"},
    {"separate", "the mean of the runs that were not multiplexed"},
};

struct text_page {
    const struct dc_canvas *canvas;
    bool begun, explained[DC_LENGTH(terms)], explained_user;
    dc_strings left_out; /* columns that have been named as such */
};

static const char *colour_of(const struct dc_canvas *canvas, const char *word)
{
    for (size_t i = 0; canvas->colour && i < DC_LENGTH(colours); i++)
        if (dc_same(colours[i].name, word))
            return colours[i].value;
    return NULL;
}

static void paint(const struct dc_canvas *canvas, const char *colour, const char *text)
{
    if (canvas->colour && colour && *text)
        fprintf(canvas->file, "\033[%sm%s\033[0m", colour, text);
    else
        fputs(text, canvas->file);
}

static dc_strings prose_lines(const struct dc_canvas *canvas, struct dc_pool *pool,
                              const char *text, size_t indent)
{
    size_t width = canvas->wide ? UNLIMITED : DC_MIN(canvas->width, WIDEST_PROSE);
    return dc_wrap(pool, dc_visible(pool, text), width - indent);
}

/* The caller has already filled the first line's indent. */
static void print_prose(const struct dc_canvas *canvas, const char *colour, const char *text,
                        size_t indent)
{
    struct dc_pool *pool = dc_pool_new();
    dc_strings lines = prose_lines(canvas, pool, text, indent);
    dc_each (line, &lines) {
        fprintf(canvas->file, "%*s", line == lines.at ? 0 : (int)indent, "");
        paint(canvas, colour, *line);
        fputc('\n', canvas->file);
    }
    dc_pool_free(pool);
}

static void begin_part(struct text_page *text)
{
    if (text->begun)
        fputc('\n', text->canvas->file);
    text->begun = true;
}

static void print_answer(const struct dc_canvas *canvas, const dc_pairs *answer)
{
    size_t indent = 0;
    dc_each (line, answer)
        indent = DC_MAX(indent, strlen(line->name) + strlen(": "));
    dc_each (line, answer) {
        const char *colour = colour_of(canvas, line->name);
        paint(canvas, colour ? colour : BOLD, line->name);
        fprintf(canvas->file, "%-*s", (int)(indent - strlen(line->name)), ":");
        print_prose(canvas, NULL, line->value, indent);
    }
}

static void print_block(const struct dc_canvas *canvas, const struct dc_block *block)
{
    for (size_t line = 0; line < block->lines.len; line++) {
        size_t blanks = 0; /* written only once something follows them */
        for (size_t i = 0; i < block->columns.len; i++) {
            const struct dc_block_column *column = &block->columns.at[i];
            const char *text = block->lines.at[line][i];
            size_t padding = column->width - dc_text_width(text);
            blanks += column->right ? padding : 0;
            for (; *text && blanks; blanks--)
                fputc_unlocked(' ', canvas->file);
            paint(canvas, line < block->title_lines ? FAINT : colour_of(canvas, text), text);
            blanks += (column->right ? 0 : padding) + DC_COLUMN_GAP;
        }
        fputc('\n', canvas->file);
    }
}

static bool uses_term(const struct dc_block *block, const char *term)
{
    for (size_t i = 0; i < block->columns.len; i++) {
        const char *title = block->lines.at[0][i];
        if (dc_same(title, term))
            return true;
        for (size_t line = 1; dc_same(title, "truth") && line < block->lines.len; line++)
            if (dc_same(block->lines.at[line][i], term))
                return true;
    }
    return false;
}

static bool has_user_event(const struct dc_block *block)
{
    for (size_t i = 0; i < block->columns.len; i++)
        if (dc_same(block->lines.at[0][i], "event"))
            dc_each (line, &block->lines)
                if (dc_ends_with((*line)[i], ":u") || strstr((*line)[i], ":u "))
                    return true;
    return false;
}

/* What is new in this table: terms, and columns that did not fit. */
static void print_key(struct text_page *text, struct dc_pool *pool, const struct dc_fitted *fitted)
{
    dc_strings parts = {0}, left_out = {0};
    dc_each (block, &fitted->blocks) {
        if (!text->explained_user && has_user_event(block)) {
            text->explained_user = true;
            dc_append(pool, &parts, ":u = user space only");
        }
        for (size_t i = 0; i < DC_LENGTH(terms); i++) {
            if (text->explained[i] || !uses_term(block, terms[i].name))
                continue;
            text->explained[i] = true;
            dc_append(pool, &parts, dc_format(pool, "%s = %s", terms[i].name, terms[i].value));
        }
    }
    dc_each (title, &fitted->left_out) {
        if (dc_contains(&text->left_out, *title))
            continue;
        dc_append(text->canvas->pool, &text->left_out, dc_strdup(text->canvas->pool, *title));
        dc_append(pool, &left_out, *title);
    }
    if (left_out.len)
        dc_append(pool, &parts,
                  dc_format(pool, "--wide adds %s", dc_join_prose(pool, &left_out, left_out.len)));
    if (!parts.len)
        return;
    fputs("  ", text->canvas->file);
    print_prose(text->canvas, FAINT, dc_join(pool, &parts, "; "), 2);
}

static void print_table(struct text_page *text, const struct dc_table *table)
{
    const struct dc_canvas *canvas = text->canvas;
    struct dc_pool *pool = dc_pool_new(); /* so that memory does not grow with their number */
    struct dc_fitted fitted = dc_table_fit(pool, table, canvas->wide ? UNLIMITED : canvas->width);
    dc_each (block, &fitted.blocks) {
        begin_part(text);
        if (table->title && block == fitted.blocks.at)
            print_prose(canvas, BOLD, table->title, 0);
        print_block(canvas, block);
    }
    print_key(text, pool, &fitted);
    dc_pool_free(pool);
}

/* The footer has already said what there is to know about these rows. */
static bool is_folded(const struct dc_page *page, const struct dc_finding *finding)
{
    bool may_fold = finding->severity == DC_INFO || dc_finding_is(finding, DC_CODE_NO_TURN);
    if (!may_fold || !finding->rows.len)
        return false;
    dc_each (row, &finding->rows)
        if (!dc_map_find(&page->folded, *row))
            return false;
    return true;
}

static void print_note(const struct dc_canvas *canvas, enum dc_severity severity, const char *text)
{
    const char *mark = severity == DC_INFO ? "" : dc_severity_names[severity];
    dc_strings lines = prose_lines(
        canvas, canvas->pool, dc_format(canvas->pool, "%s%s%s", mark, *mark ? ": " : "", text), 2);
    fputs("- ", canvas->file);
    paint(canvas, colour_of(canvas, mark), mark);
    fprintf(canvas->file, "%s\n", lines.at[0] + strlen(mark));
    for (size_t i = 1; i < lines.len; i++)
        fprintf(canvas->file, "  %s\n", lines.at[i]);
}

static void print_notes(struct text_page *text, const struct dc_page *page)
{
    const struct dc_canvas *canvas = text->canvas;
    dc_notes notes = dc_notes_of(canvas->pool, &page->findings, page->configurations);
    struct dc_map printed = {0}; /* the notes of two modes can be the same in brief */
    dc_each (note, &notes) {
        const char *brief = dc_note_brief(canvas->pool, note, page->configurations,
                                          canvas->verbose ? UNLIMITED : BRIEF_NOTE);
        if (is_folded(page, note->finding) || dc_map_find(&printed, brief))
            continue;
        if (!printed.entries.len) {
            begin_part(text);
            print_prose(canvas, BOLD, "Notes", 0);
        }
        dc_map_add(canvas->pool, &printed, brief);
        print_note(canvas, note->finding->severity, brief);
    }
}

void dc_render_text(const struct dc_canvas *canvas, const struct dc_page *page)
{
    struct text_page text = {.canvas = canvas, .begun = page->answer.len};
    print_answer(canvas, &page->answer);
    if (page->heading.len)
        begin_part(&text);
    dc_each (line, &page->heading)
        print_prose(canvas, NULL, *line, 0);
    dc_each (section, &page->sections)
        print_table(&text, *section);
    if (page->footer) {
        begin_part(&text);
        print_prose(canvas, FAINT, page->footer, 0);
    }
    print_notes(&text, page);
}
