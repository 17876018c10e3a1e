#include "base/csv.h"

#include <ctype.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

/* A spreadsheet would run it, quoted or not. */
static bool needs_guard(const char *text, enum dc_csv_use use)
{
    long double number;
    /* Text that looks guarded already is guarded again, so that reading can undo it. */
    const char *first = text + strspn(text, use == DC_CSV_READ_BACK ? "' " : " \t\n");
    return *first && strchr("=+-@\t\r", *first) &&
           (use == DC_CSV_READ_BACK || !dc_parse_real(text, &number));
}

static bool needs_quotes(const char *text, enum dc_csv_use use)
{
    if (!*text || strpbrk(text, "\",;\t\r\n"))
        return true;
    unsigned char first = (unsigned char)*text, last = (unsigned char)text[strlen(text) - 1];
    if (use == DC_CSV_REPORT)
        return first == ' ' || last == ' ';
    return !isgraph(first) || !isgraph(last) || strchr(text, '#') || dc_same(text, "NA");
}

const char *dc_csv_text(struct dc_pool *pool, const char *text, enum dc_csv_use use)
{
    bool is_plain = !needs_quotes(text, use);
    if (needs_guard(text, use))
        text = dc_format(pool, "'%s", text);
    if (is_plain)
        return text;
    char *quoted = dc_alloc(pool, 2 * strlen(text) + 3, 1), *end = quoted;
    for (*end++ = '"'; *text; *end++ = *text++)
        if (*text == '"')
            *end++ = '"';
    *end = '"';
    return quoted;
}

const char *dc_csv_unguard(const char *text)
{
    return text + (*text == '\'' && needs_guard(text, DC_CSV_READ_BACK));
}

void dc_csv_put(struct dc_csv *csv, const char *cell)
{
    if (csv->cells++)
        fputc_unlocked(',', csv->file);
    if (cell)
        fputs_unlocked(cell, csv->file);
    csv->filled |= cell || csv->cells > 1;
}

void dc_csv_end_row(struct dc_csv *csv)
{
    /* Readers skip a blank line, and with it the row. */
    fputs_unlocked(csv->cells && !csv->filled ? "\"\"\n" : "\n", csv->file);
    *csv = (struct dc_csv){.file = csv->file};
}
