#include <ctype.h>
#include <string.h>

#include "import/forms.h"
#include "import/readings/row.h"

static const char separators[] = ",;\t|";

/* The field that a title names, whatever its case, quotes and padding; or -1. */
static int find_field(const char *title, size_t length)
{
    char name[24];
    size_t kept = 0;
    for (; length && strchr(" \t\"", title[length - 1]); length--)
        continue;
    for (size_t i = DC_MIN(strspn(title, " \t\"#"), length); i < length; i++) {
        if (kept + 1 == sizeof(name))
            return -1;
        name[kept++] = (char)(title[i] == ' ' ? '_' : tolower((unsigned char)title[i]));
    }
    name[kept] = '\0';
    /* The kernel's own names for the two times. */
    bool prefixed = dc_same(name, "time_enabled") || dc_same(name, "time_running");
    return dc_term_find(dc_field_names, name + (prefixed ? strlen("time_") : 0));
}

/* Three of the four columns that a table needs are enough to tell its reader which is missing. */
static bool is_header(const char *line, char separator)
{
    bool has[DC_FIELDS] = {false};
    for (const char *end = line; *end; line = end + 1) {
        end = strchrnul(line, separator);
        int field = find_field(line, (size_t)(end - line));
        if (field >= 0)
            has[field] = true;
    }
    bool has_count = has[DC_FIELD_RAW] || has[DC_FIELD_SCALED];
    return (has[DC_FIELD_EVENT] && has_count) ||
           (has[DC_FIELD_ENABLED] && has[DC_FIELD_RUNNING] && (has[DC_FIELD_EVENT] || has_count));
}

static char find_separator(const char *line)
{
    for (const char *separator = separators; *separator; separator++)
        if (strchr(line, *separator) && is_header(line, *separator))
            return *separator;
    return '\0';
}

bool dc_readings_recognise(const char *line)
{
    return (strcasestr(line, "event") || strcasestr(line, "enabled")) && find_separator(line);
}

static int check_required(struct dc_readings_layout *layout)
{
    static const enum dc_field required[] = {DC_FIELD_EVENT, DC_FIELD_RAW, DC_FIELD_ENABLED,
                                             DC_FIELD_RUNNING};
    for (size_t i = 0; i < DC_LENGTH(required); i++) {
        bool replaced = required[i] == DC_FIELD_RAW && layout->column_of[DC_FIELD_SCALED] >= 0;
        if (layout->column_of[required[i]] < 0 && !replaced)
            return dc_refuse(layout->sheet.reader,
                             "A readings table needs event, raw, enabled and running.",
                             "the header has no column named %s", dc_field_names[required[i]]);
    }
    return 0;
}

int dc_readings_parse_header(struct dc_readings_layout *layout)
{
    struct dc_sheet *sheet = &layout->sheet;
    struct dc_reader *reader = sheet->reader;
    sheet->separator = find_separator(reader->line.text);
    sheet->decimal_mark = sheet->separator == ',' ? '.' : '\0';
    sheet->cells.len = 0;
    if (dc_sheet_split(sheet) < 0)
        return -1;
    layout->columns = sheet->cells.len;
    memset(layout->column_of, -1, sizeof(layout->column_of));
    dc_strings unknown = {0};
    dc_each (cell, &sheet->cells) {
        int field = find_field(cell->text, strlen(cell->text));
        if (field >= 0 && layout->column_of[field] >= 0)
            return dc_refuse(reader, "Remove or rename one of them.", "two columns are named %s",
                             dc_field_names[field]);
        if (field >= 0)
            layout->column_of[field] = (int)(cell - sheet->cells.at);
        else if (*cell->text)
            dc_append(reader->pool, &unknown, dc_format(reader->pool, "'%.40s'", cell->text));
    }
    if (unknown.len)
        dc_note(reader,
                "In %s, detcount ignored the column%s %s. A column that tells rows apart must be "
                "named run, time, workload, set, parameters, copy, privilege or place.",
                reader->name, dc_plural(unknown.len), dc_join_prose(reader->pool, &unknown, 5));
    return check_required(layout);
}
