#include "import/readings/row.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/csv.h"
#include "base/number.h"
#include "event/event.h"
#include "import/digits.h"

enum { MAX_PARAMETERS = 256 };

struct dc_sheet_cell dc_readings_cell(const struct dc_readings_layout *layout,
                                      enum dc_readings_column column)
{
    size_t at = (size_t)layout->position[column];
    return at < layout->sheet.cells.len ? layout->sheet.cells.at[at]
                                        : (struct dc_sheet_cell){"", false};
}

/* NULL if the cell is missing. */
static const char *figure(const struct dc_readings_layout *layout, enum dc_readings_column column)
{
    struct dc_sheet_cell cell = dc_readings_cell(layout, column);
    return !*cell.text || dc_sheet_is_missing(cell) ? NULL : cell.text;
}

static const char *text_or(const struct dc_readings_layout *layout, enum dc_readings_column column,
                           const char *otherwise)
{
    struct dc_sheet_cell cell = dc_readings_cell(layout, column);
    /* R writes a missing text as NA, without quotes. */
    if (!*cell.text || (!cell.quoted && dc_same(cell.text, "NA")))
        return otherwise;
    return dc_strdup(layout->sheet.reader->pool, dc_csv_unguard(cell.text));
}

/* Each of these leaves the value alone if the cell is missing. */

static int take_count(struct dc_readings_layout *layout, enum dc_readings_column column,
                      uint64_t *count)
{
    const char *text = figure(layout, column);
    return text ? dc_sheet_count(&layout->sheet, dc_readings_title(column), text, count) : 0;
}

static int take_small(struct dc_readings_layout *layout, enum dc_readings_column column,
                      unsigned *value)
{
    uint64_t count = 0;
    if (!figure(layout, column))
        return 0;
    if (take_count(layout, column, &count) < 0)
        return -1;
    if (count >= INT_MAX)
        return dc_refuse(layout->sheet.reader, "Check that the cells stand under the right titles.",
                         "%s is too large", dc_readings_title(column));
    *value = (unsigned)count;
    return 0;
}

static int take_real(struct dc_readings_layout *layout, enum dc_readings_column column,
                     long double *value)
{
    const char *text = figure(layout, column);
    if (!text)
        return 0;
    if (dc_sheet_real(&layout->sheet, dc_readings_title(column), text, value) < 0)
        return -1;
    if (fabsl(*value) < 1e60L)
        return 0;
    return dc_refuse(layout->sheet.reader, "Check that the cells stand under the right titles.",
                     "%s is too large", dc_readings_title(column));
}

static int take_time(struct dc_readings_layout *layout, enum dc_readings_column column,
                     uint64_t *ns)
{
    long double seconds = 0;
    if (take_real(layout, column, &seconds) < 0)
        return -1;
    if (seconds < 0 || seconds > 1e9L)
        return dc_refuse(layout->sheet.reader, "Give it in seconds.", "%s is out of range",
                         dc_readings_title(column));
    *ns = (uint64_t)roundl(seconds * DC_SECOND);
    return 0;
}

static const char *const bool_names[] = {"false", "true", NULL};

/* The index of the word among the names, or `otherwise` if the cell is missing. */
static int take_term(struct dc_readings_layout *layout, enum dc_readings_column column,
                     const char *const *names, int otherwise)
{
    const char *text = figure(layout, column);
    if (!text)
        return otherwise;
    for (int i = 0; names[i]; i++)
        if (strcasecmp(text, names[i]) == 0)
            return i;
    return dc_term_parse(names, dc_readings_title(column), text, layout->sheet.reader->error);
}

/* "a=1, b=2", where a backslash makes the next character plain. */
static int take_parameters(struct dc_readings_layout *layout, enum dc_readings_column column,
                           dc_pairs *parameters)
{
    struct dc_reader *reader = layout->sheet.reader;
    const char *text = text_or(layout, column, "");
    char *to = dc_alloc(reader->pool, strlen(text) + 2, 1);
    while (*text) {
        text += strspn(text, " ");
        size_t length = strcspn(text, "=,");
        const char *name = dc_strndup(reader->pool, text, length);
        if (!length || text[length] != '=' || dc_pairs_find(parameters, name) ||
            parameters->len == MAX_PARAMETERS)
            return dc_refuse(reader, "Write them as size=10, threads=2, each name once.",
                             "cannot read the parameters at '%.100s'", text);
        dc_append(reader->pool, parameters, {name, to});
        for (text += length + 1; *text && *text != ','; *to++ = *text++)
            text += *text == '\\' && text[1];
        *to++ = '\0';
        text += *text == ',';
    }
    return 0;
}

static int take_field(struct dc_readings_layout *layout, const struct dc_field *field,
                      struct dc_series *series)
{
    enum dc_readings_column column = dc_readings_column_of(field);
    void *member = &DC_MEMBER(char, field, series);
    switch (field->type) {
    case DC_FIELD_TEXT:
        *(const char **)member = text_or(layout, column, *(const char **)member);
        return 0;
    case DC_FIELD_PAIRS:
        return take_parameters(layout, column, member);
    case DC_FIELD_TIME:
        return take_time(layout, column, member);
    case DC_FIELD_TERM:
        *(int *)member = take_term(layout, column, field->terms, *(int *)member);
        return DC_MIN(*(int *)member, 0);
    case DC_FIELD_BOOL: {
        int value = take_term(layout, column, bool_names, false);
        *(bool *)member = value;
        return DC_MIN(value, 0);
    }
    case DC_FIELD_REAL: {
        long double value = *(double *)member;
        int status = take_real(layout, column, &value);
        *(double *)member = (double)value;
        return status;
    }
    default:
        return take_small(layout, column, member);
    }
}

static int take_fields(struct dc_readings_layout *layout, struct dc_series *series)
{
    struct dc_reader *reader = layout->sheet.reader;
    const char *event = text_or(layout, dc_readings_find("event"), NULL);
    if (!event)
        return dc_refuse(reader, "Name the event in every row, and remove rows of totals or notes.",
                         "the row has no event");
    struct dc_key key = {.workload = DC_UNNAMED, .set = "default", .mux = DC_MUX_ON};
    bool narrowed = dc_event_split_privilege(reader->pool, event, &key.event, &key.privilege);
    *series = dc_series_of(key, DC_SOURCE_IMPORT);
    dc_each_field (field, DC_READINGS_ROLES)
        if (take_field(layout, field, series) < 0)
            return -1;
    series->key.event = key.event;
    if (narrowed && series->key.privilege != key.privilege)
        return dc_refuse(reader, "Give the privilege in one of the two places.",
                         "the event is %s, but its privilege is %s", event,
                         dc_privilege_names[series->key.privilege]);
    return 0;
}

int dc_readings_parse_series(struct dc_readings_layout *layout, struct dc_readings_series *given)
{
    if (take_fields(layout, &given->series) < 0)
        return -1;
    int truth = take_term(layout, DC_READINGS_TRUTH_FROM, dc_truth_names, DC_TRUTH_TWIN);
    int summary = take_term(layout, DC_READINGS_SUMMARY, bool_names, false);
    unsigned failed = 0;
    if (truth < 0 || summary < 0 || take_small(layout, DC_READINGS_FAILED, &failed) < 0)
        return -1;
    given->expect = text_or(layout, DC_READINGS_EXPECT, NULL);
    /* In a table of someone's own, that column may be a flag. */
    const char *invalid = text_or(layout, DC_READINGS_INVALID, "false");
    given->invalid = strcasecmp(invalid, "false") == 0 || dc_same(invalid, "0") ? NULL : invalid;
    given->series.truth = (enum dc_truth)truth;
    given->series.method.is_summary = summary;
    given->series.failed = failed;
    return 0;
}

static int take_run_interval(struct dc_readings_layout *layout,
                             struct dc_run_interval *run_interval)
{
    long double low = NAN, high = NAN;
    const int none = INT_MAX;
    int withheld = take_term(layout, DC_READINGS_WITHHELD, dc_withheld_names, none);
    if (withheld < 0 || take_real(layout, DC_READINGS_LOW, &low) < 0 ||
        take_real(layout, DC_READINGS_HIGH, &high) < 0)
        return -1;
    if (low <= high)
        *run_interval = (struct dc_run_interval){DC_RUN_INTERVAL_GIVEN, .low = (double)low,
                                                 .high = (double)high};
    else if (!isnan(low) || !isnan(high))
        return dc_refuse(layout->sheet.reader,
                         "Give both ends of the per-run interval, or neither.",
                         "low and high do not make a per-run interval");
    else if (withheld != none)
        run_interval->state = (enum dc_run_interval_state)(DC_RUN_INTERVAL_FEW_TURNS + withheld);
    return 0;
}

static int take_reading(struct dc_readings_layout *layout, double scale, enum dc_status status,
                        struct dc_reading *reading)
{
    struct dc_reader *reader = layout->sheet.reader;
    bool has_raw = figure(layout, DC_READINGS_RAW), has_scaled = figure(layout, DC_READINGS_SCALED);
    int ratio = take_term(layout, DC_READINGS_TIMES, dc_times_names, false);
    reading->value = NAN;
    if (ratio < 0 || take_count(layout, DC_READINGS_RAW, &reading->raw) < 0 ||
        take_count(layout, DC_READINGS_ENABLED, &reading->enabled) < 0 ||
        take_count(layout, DC_READINGS_RUNNING, &reading->running) < 0 ||
        take_real(layout, DC_READINGS_SCALED, &reading->value) < 0)
        return -1;
    bool uncounted = !reading->running || status == DC_STATUS_NOT_COUNTED;
    const char *missing = !figure(layout, DC_READINGS_ENABLED)    ? "enabled"
                          : !figure(layout, DC_READINGS_RUNNING)  ? "running"
                          : !has_raw && !has_scaled && !uncounted ? "raw"
                                                                  : NULL;
    if (missing)
        return dc_refuse(reader,
                         "Fill it in or remove the row. An event that had no turn has running 0.",
                         "the row has no value for %s", missing);
    /* The two times are read at slightly different moments. */
    if (!has_scaled && !uncounted && (double)reading->running > 1.001 * (double)reading->enabled)
        return dc_refuse(reader, "Check that the two columns are not swapped, and have one unit.",
                         "running is more than enabled");
    if (!has_scaled && !uncounted)
        reading->value = dc_scale(reading->raw, reading->enabled, reading->running) * scale;
    reading->flags = (has_raw ? 0 : DC_READING_NO_RAW) | (ratio ? DC_READING_NO_TIMES : 0) |
                     (status == DC_STATUS_PARTIAL ? DC_READING_PARTIAL : 0);
    return 0;
}

int dc_readings_parse_figures(struct dc_readings_layout *layout, double scale,
                              struct dc_readings_figures *figures)
{
    int status = take_term(layout, DC_READINGS_STATUS, dc_status_names, DC_STATUS_OK);
    if (status < 0)
        return -1;
    *figures = (struct dc_readings_figures){.status = (enum dc_status)status,
                                            .time = NAN,
                                            .truth = NAN,
                                            .interval_value = NAN,
                                            .calls = NAN,
                                            .overhead = NAN};
    bool refused = status == DC_STATUS_NOT_SUPPORTED || status == DC_STATUS_NOT_PERMITTED;
    figures->has_reading =
        !refused && (!figure(layout, DC_READINGS_STATUS) || figure(layout, DC_READINGS_ENABLED) ||
                     figure(layout, DC_READINGS_RAW) || figure(layout, DC_READINGS_SCALED));
    if (!figures->has_reading)
        return 0;
    /* Times are never grouped, so 1.001 is a little over a second in any table. */
    const char *time = figure(layout, DC_READINGS_TIME);
    struct dc_digits seconds;
    if (time && dc_scan_plain(time, &seconds) && !time[seconds.length])
        figures->time = seconds.value;
    else if (take_real(layout, DC_READINGS_TIME, &figures->time) < 0)
        return -1;
    if (take_reading(layout, scale, figures->status, &figures->reading) < 0 ||
        take_real(layout, DC_READINGS_CALLS, &figures->calls) < 0 ||
        take_real(layout, DC_READINGS_OVERHEAD, &figures->overhead) < 0 ||
        take_real(layout, DC_READINGS_TRUTH, &figures->truth) < 0 ||
        take_real(layout, DC_READINGS_INTERVAL_SCALED, &figures->interval_value) < 0)
        return -1;
    return take_run_interval(layout, &figures->run_interval);
}
