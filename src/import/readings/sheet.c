#include "import/readings/sheet.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "import/digits.h"

enum { LONGEST_NUMBER = 80 };

static char *skip_padding(char *text, char separator)
{
    while (*text == ' ' || (*text == '\t' && separator != '\t'))
        text++;
    return text;
}

/* Whether a quoted cell is open at the end of the text, given whether one is at its start. */
static bool ends_in_quotes(char *text, char separator, bool open)
{
    for (;;) {
        if (!open) {
            text = skip_padding(text, separator);
            open = *text == '"';
            text += open;
        }
        while (open) {
            if (!(text = strchr(text, '"')))
                return true;
            open = text[1] == '"';
            text += 1 + open;
        }
        if (!(text = strchr(text, separator)))
            return false;
        text++;
    }
}

/* Joins lines until the quotes close. */
static int join_lines(struct dc_sheet *sheet)
{
    struct dc_reader *reader = sheet->reader;
    const struct dc_line *line = &reader->line;
    size_t first = line->number;
    if (!sheet->joined)
        sheet->joined = dc_resize(reader->pool, NULL, 2 * DC_MAX_LINE + 3, 1);
    char *end = stpcpy(sheet->joined, line->text);
    do {
        if (!*line->ending && line->number == first)
            return 0;
        end = stpcpy(end, line->ending);
        int got = end - sheet->joined < DC_MAX_LINE ? dc_reader_next(reader) : 0;
        if (got < 0)
            return -1;
        if (!got) {
            reader->line.number = first;
            return dc_refuse(reader, "Close it, and write a quote inside a cell as two.",
                             "a quote opens here and does not close");
        }
        end = stpcpy(end, line->text);
    } while (ends_in_quotes(line->text, sheet->separator, true));
    return 1;
}

/* Takes the quotes off in place, and gives what follows the closing one. */
static char *unquote(char *text)
{
    char *to = text;
    for (text++; *text && (*text != '"' || text[1] == '"'); text++) {
        text += *text == '"';
        *to++ = *text;
    }
    char *rest = text + (*text != '\0');
    *to = '\0';
    return rest;
}

int dc_sheet_split(struct dc_sheet *sheet)
{
    char *text = sheet->reader->line.text, separator = sheet->separator;
    if (strchr(text, '"') && ends_in_quotes(text, separator, false)) {
        int joined = join_lines(sheet);
        if (joined <= 0)
            return joined;
        text = sheet->joined;
    }
    sheet->cells.len = 0;
    for (bool more = true; more; text++) {
        text = skip_padding(text, separator);
        struct dc_sheet_cell cell = {text, *text == '"'};
        if (cell.quoted) {
            text = skip_padding(unquote(text), separator);
            if (*text && *text != separator)
                return dc_refuse(sheet->reader, "Write a quote inside a cell as two.",
                                 "text follows the closing quote of '%.100s'", cell.text);
        }
        while (*text && *text != separator)
            text++;
        more = *text;
        *text = '\0';
        for (char *end = text;
             !cell.quoted && end > cell.text && (end[-1] == ' ' || end[-1] == '\t');)
            *--end = '\0';
        if (sheet->cells.len < sheet->cells.cap)
            sheet->cells.at[sheet->cells.len++] = cell;
        else
            dc_append(sheet->reader->pool, &sheet->cells, cell);
    }
    return 1;
}

bool dc_sheet_is_missing(struct dc_sheet_cell cell)
{
    static const char *const words[] = {"NA", "N/A", "#N/A", "NaN", "null", "None", "<NA>", "-"};
    if (!*cell.text || dc_is_digit(*cell.text))
        return !*cell.text;
    for (size_t i = 0; i < DC_LENGTH(words); i++)
        if (strcasecmp(cell.text, words[i]) == 0)
            return true;
    return false;
}

static int refuse_number(struct dc_sheet *sheet, const char *column, const char *text,
                         const char *cause)
{
    return dc_refuse(sheet->reader, "Write it in plain digits, with every digit and no grouping.",
                     "%s is '%.100s', which %s", column, text, cause);
}

/* 1,234 and 1.234 are read only where the table has shown which mark is its decimal one. */
static int parse_lone_mark(struct dc_sheet *sheet, const char *column, const char *text, bool whole,
                           struct dc_digits *number)
{
    char mark = text[dc_count_digits(text)];
    char decimal_mark = sheet->decimal_mark;
    if (!decimal_mark && whole)
        decimal_mark = sheet->separator == ';' ? ',' : '.';
    if (!decimal_mark || (whole && mark == decimal_mark))
        return refuse_number(sheet, column, text, "could have either decimals or thousands");
    if (mark == decimal_mark)
        dc_scan_plain(text, number);
    return 0;
}

/* Spreadsheets write 1.23457E+11 for a cell that is too narrow; R and pandas lose no digit. */
static int parse_exponent(struct dc_sheet *sheet, const char *column, const char *text,
                          long double *value)
{
    char plain[LONGEST_NUMBER];
    if (strlen(text) >= sizeof(plain))
        return refuse_number(sheet, column, text, "is not a number");
    memcpy(plain, text, strlen(text) + 1);
    char *comma = strchr(plain, ',');
    if (comma)
        *comma = '.';
    if (!dc_parse_real(plain, value))
        return refuse_number(sheet, column, text, "is not a number");
    const char *exponent = strchr(plain, 'E');
    if (exponent && fabsl(*value) >= powl(10, (long double)(exponent - plain - 1)))
        return refuse_number(sheet, column, text, "a spreadsheet has rounded");
    return 0;
}

static int parse_number(struct dc_sheet *sheet, const char *column, const char *text, bool whole,
                        long double *value)
{
    const char *digits = text + strspn(text, " ");
    bool negative = *digits == '-';
    digits += negative || *digits == '+';
    struct dc_digits number, plain;
    bool is_plain = dc_scan_plain(digits, &plain) && !digits[plain.length];
    if (is_plain && (plain.decimals != 3 || !dc_scan_grouped(digits, &number) || !number.grouped)) {
        number = plain;
        if (plain.decimals)
            sheet->decimal_mark = digits[dc_count_digits(digits)];
    } else if (is_plain) {
        if (parse_lone_mark(sheet, column, digits, whole, &number) < 0)
            return -1;
    } else if (!dc_scan_grouped(digits, &number) ||
               digits[number.length + strspn(digits + number.length, " ")]) {
        return parse_exponent(sheet, column, text, value);
    }
    /* Past the digits that 64 bits hold, only strtold rounds correctly. */
    if (is_plain && plain.decimals && plain.length > 20)
        return parse_exponent(sheet, column, text, value);
    *value = negative ? -number.value : number.value;
    return 0;
}

/* Most cells are a few plain digits. */
static bool parse_short_count(const char *text, uint64_t *count)
{
    size_t length = 0;
    for (*count = 0; dc_is_digit(text[length]) && length < 19; length++)
        *count = *count * 10 + (uint64_t)(text[length] - '0');
    return length && !text[length];
}

int dc_sheet_count(struct dc_sheet *sheet, const char *column, const char *text, uint64_t *count)
{
    if (parse_short_count(text, count))
        return 0;
    long double value = 0;
    if (parse_number(sheet, column, text, true, &value) < 0)
        return -1;
    if (value < 0 || value >= 0x1p64L || value != floorl(value))
        return dc_refuse(sheet->reader,
                         "Give raw counts and nanoseconds as read(2) returns them, and other "
                         "figures in a column named scaled.",
                         "%s is '%.100s', which is not a whole number from 0 to 2^64 - 1", column,
                         text);
    *count = (uint64_t)value;
    return 0;
}

int dc_sheet_real(struct dc_sheet *sheet, const char *column, const char *text, long double *value)
{
    uint64_t count;
    if (!parse_short_count(text, &count))
        return parse_number(sheet, column, text, false, value);
    *value = count;
    return 0;
}
