#include <ctype.h>
#include <string.h>

#include "import/forms.h"
#include "import/readings/row.h"

static const char separators[] = ",;\t|";

/* The column that a title names, whatever its case, quotes and padding; or -1. */
static int find_column(const char *title, size_t length)
{
    char name[64];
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
    return dc_readings_find(name + (prefixed ? strlen("time_") : 0));
}

/* Three of the four columns that a table needs are enough to tell its reader which is missing. */
static bool is_header(const char *line, char separator)
{
    bool has[DC_READINGS_COLUMNS] = {false};
    for (const char *end = line; *end; line = end + 1) {
        end = strchrnul(line, separator);
        int column = find_column(line, (size_t)(end - line));
        if (column >= 0)
            has[column] = true;
    }
    bool has_count = has[DC_READINGS_RAW] || has[DC_READINGS_SCALED];
    bool has_event = has[dc_readings_find("event")];
    return (has_event && has_count) ||
           (has[DC_READINGS_ENABLED] && has[DC_READINGS_RUNNING] && (has_event || has_count));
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
    static const char *const required[] = {"event", "raw", "enabled", "running"};
    for (size_t i = 0; i < DC_LENGTH(required); i++) {
        int column = dc_readings_find(required[i]);
        bool replaced = column == DC_READINGS_RAW && layout->position[DC_READINGS_SCALED] >= 0;
        if (layout->position[column] < 0 && !replaced)
            return dc_refuse(layout->sheet.reader,
                             "A readings table needs event, raw, enabled and running.",
                             "the header has no column named %s", required[i]);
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
    memset(layout->position, -1, sizeof(layout->position));
    layout->about_series.len = 0;
    layout->event = dc_readings_find("event");
    layout->source = dc_readings_find("source");
    layout->has_numbered_runs = layout->has_named_runs = false;
    dc_strings unknown = {0};
    dc_each (cell, &sheet->cells) {
        int column = find_column(cell->text, strlen(cell->text));
        if (column >= 0 && layout->position[column] >= 0)
            return dc_refuse(reader, "Remove or rename one of them.", "two columns are named %s",
                             dc_readings_title(column));
        if (cell == sheet->cells.at)
            layout->first_is_ignored = column < 0;
        if (column > DC_READINGS_STATUS)
            dc_append(reader->pool, &layout->about_series, column);
        if (column >= 0)
            layout->position[column] = (int)(cell - sheet->cells.at);
        else if (*cell->text)
            dc_append(reader->pool, &unknown, dc_format(reader->pool, "'%.40s'", cell->text));
    }
    if (unknown.len)
        dc_reader_finding(reader, DC_CODE_INPUT_ASSUMED,
                          "A column that tells rows apart must be named run, time, workload, set, "
                          "parameters, copy, privilege or place.",
                          "In %s, detcount ignored the column%s %s.", reader->name,
                          dc_plural(unknown.len), dc_join_prose(reader->pool, &unknown, 5));
    return check_required(layout);
}
