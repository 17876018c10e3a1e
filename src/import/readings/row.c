#include "import/readings/row.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "event/event.h"
#include "import/digits.h"

enum { MAX_PARAMETERS = 256 };

struct dc_sheet_cell dc_readings_cell(const struct dc_readings_layout *layout, enum dc_field field)
{
    size_t column = (size_t)layout->column_of[field];
    return column < layout->sheet.cells.len ? layout->sheet.cells.at[column]
                                            : (struct dc_sheet_cell){"", false};
}

/* NULL if the field is missing. */
static const char *figure(const struct dc_readings_layout *layout, enum dc_field field)
{
    struct dc_sheet_cell cell = dc_readings_cell(layout, field);
    return !*cell.text || dc_sheet_is_missing(cell) ? NULL : cell.text;
}

static const char *text_or(const struct dc_readings_layout *layout, enum dc_field field,
                           const char *otherwise)
{
    struct dc_sheet_cell cell = dc_readings_cell(layout, field);
    /* R writes a missing text as NA, without quotes. */
    if (!*cell.text || (!cell.quoted && dc_same(cell.text, "NA")))
        return otherwise;
    bool guarded = *cell.text == '\'' && dc_needs_guard(cell.text);
    return dc_strdup(layout->sheet.reader->pool, cell.text + guarded);
}

/* Each of these leaves the value alone if the field is missing. */

static int take_count(struct dc_readings_layout *layout, enum dc_field field, uint64_t *count)
{
    const char *text = figure(layout, field);
    return text ? dc_sheet_count(&layout->sheet, dc_field_names[field], text, count) : 0;
}

static int take_small(struct dc_readings_layout *layout, enum dc_field field, unsigned *value)
{
    uint64_t count = 0;
    if (!figure(layout, field))
        return 0;
    if (take_count(layout, field, &count) < 0)
        return -1;
    if (count >= INT_MAX)
        return dc_refuse(layout->sheet.reader, "Check that the cells stand under the right titles.",
                         "%s is too large", dc_field_names[field]);
    *value = (unsigned)count;
    return 0;
}

static int take_real(struct dc_readings_layout *layout, enum dc_field field, long double *value)
{
    const char *text = figure(layout, field);
    if (!text)
        return 0;
    if (dc_sheet_real(&layout->sheet, dc_field_names[field], text, value) < 0)
        return -1;
    if (fabsl(*value) < 1e60L)
        return 0;
    return dc_refuse(layout->sheet.reader, "Check that the cells stand under the right titles.",
                     "%s is too large", dc_field_names[field]);
}

static int take_slice(struct dc_readings_layout *layout, enum dc_field field, uint64_t *ns)
{
    long double seconds = 0;
    if (take_real(layout, field, &seconds) < 0)
        return -1;
    if (seconds < 0 || seconds > 1e9L)
        return dc_refuse(layout->sheet.reader, "Give the length of one turn in seconds.",
                         "%s is out of range", dc_field_names[field]);
    *ns = (uint64_t)roundl(seconds * DC_SECOND);
    return 0;
}

/* The index of the word among the names, or `otherwise` if the field is missing. */
static int take_term(struct dc_readings_layout *layout, enum dc_field field,
                     const char *const *names, int otherwise)
{
    const char *text = figure(layout, field);
    if (!text)
        return otherwise;
    for (int i = 0; names[i]; i++)
        if (strcasecmp(text, names[i]) == 0)
            return i;
    return dc_term_parse(names, dc_field_names[field], text, layout->sheet.reader->error);
}

/* "a=1, b=2", where a backslash makes the next character plain. */
static int take_parameters(struct dc_readings_layout *layout, dc_pairs *parameters)
{
    struct dc_reader *reader = layout->sheet.reader;
    const char *text = text_or(layout, DC_FIELD_PARAMETERS, "");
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

static int take_event(struct dc_readings_layout *layout, struct dc_key *key)
{
    struct dc_reader *reader = layout->sheet.reader;
    const char *event = text_or(layout, DC_FIELD_EVENT, NULL);
    if (!event)
        return dc_refuse(reader, "Name the event in every row, and remove rows of totals or notes.",
                         "the row has no event");
    if (strcasecmp(event, "total") == 0 || strcasecmp(event, "sum") == 0)
        dc_note(reader, "In %s, '%s' was read as an event. If it is a row of totals, remove it.",
                reader->name, event);
    bool narrowed = dc_event_split_privilege(reader->pool, event, &key->event, &key->privilege);
    int privilege = take_term(layout, DC_FIELD_PRIVILEGE, dc_privilege_names, (int)key->privilege);
    if (privilege < 0)
        return -1;
    if (narrowed && privilege != (int)key->privilege)
        return dc_refuse(reader, "Give the privilege in one of the two places.",
                         "the event is %s, but its privilege is %s", event,
                         dc_privilege_names[privilege]);
    key->privilege = (enum dc_privilege)privilege;
    return 0;
}

static int take_key(struct dc_readings_layout *layout, struct dc_key *key)
{
    key->workload = text_or(layout, DC_FIELD_WORKLOAD, DC_UNNAMED);
    key->set = text_or(layout, DC_FIELD_SET, "default");
    key->place = text_or(layout, DC_FIELD_PLACE, NULL);
    int mux = take_term(layout, DC_FIELD_MUX, dc_mux_names, DC_MUX_ON);
    if (mux < 0 || take_event(layout, key) < 0 || take_parameters(layout, &key->parameters) < 0 ||
        take_small(layout, DC_FIELD_COPY, &key->copy) < 0 ||
        take_small(layout, DC_FIELD_COUNTERS, &key->counters) < 0 ||
        take_small(layout, DC_FIELD_PLACES, &key->slots) < 0 ||
        take_slice(layout, DC_FIELD_SLICE, &key->slice_ns) < 0)
        return -1;
    key->mux = (enum dc_mux)mux;
    return 0;
}

int dc_readings_parse_subject(struct dc_readings_layout *layout,
                              struct dc_readings_subject *subject)
{
    static const char *const flags[] = {"false", "true", NULL};
    struct dc_series *series = &subject->series;
    *subject = (struct dc_readings_subject){.expect = text_or(layout, DC_FIELD_EXPECT, NULL)};
    if (take_key(layout, &series->key) < 0)
        return -1;

    int filter = take_term(layout, DC_FIELD_FILTER, dc_filter_names,
                           (int)dc_event_filter(series->key.event));
    int truth = take_term(layout, DC_FIELD_TRUTH_FROM, dc_truth_names, DC_TRUTH_TWIN);
    int summary = take_term(layout, DC_FIELD_SUMMARY, flags, false);
    unsigned group = UINT_MAX, failed = 0;
    long double scale = 1;
    if (filter < 0 || truth < 0 || summary < 0 || take_small(layout, DC_FIELD_GROUP, &group) < 0 ||
        take_small(layout, DC_FIELD_FAILED, &failed) < 0 ||
        take_slice(layout, DC_FIELD_FIRST_SLICE, &series->method.first_slice_ns) < 0 ||
        take_real(layout, DC_FIELD_SCALE, &scale) < 0)
        return -1;
    series->method.unit = text_or(layout, DC_FIELD_UNIT, NULL);
    series->method.source = text_or(layout, DC_FIELD_SOURCE, DC_SOURCE_IMPORT);
    series->method.filter = (enum dc_filter)filter;
    series->truth = (enum dc_truth)truth;
    series->method.is_summary = summary;
    series->method.group = group == UINT_MAX ? -1 : (int)group;
    series->failed = failed;
    series->method.scale = (double)scale;
    return 0;
}

static int take_bar(struct dc_readings_layout *layout, struct dc_run_interval *bar)
{
    long double low = NAN, high = NAN;
    const int none = INT_MAX;
    int withheld = take_term(layout, DC_FIELD_WITHHELD, dc_withheld_names, none);
    if (withheld < 0 || take_real(layout, DC_FIELD_LOW, &low) < 0 ||
        take_real(layout, DC_FIELD_HIGH, &high) < 0)
        return -1;
    if (low <= high)
        *bar = (struct dc_run_interval){DC_RUN_INTERVAL_GIVEN, (double)low, (double)high};
    else if (!isnan(low) || !isnan(high))
        return dc_refuse(layout->sheet.reader, "Give both ends of the error bar, or neither.",
                         "low and high do not make an error bar");
    else if (withheld != none)
        bar->state = (enum dc_run_interval_state)(DC_RUN_INTERVAL_FEW_TURNS + withheld);
    return 0;
}

static int take_reading(struct dc_readings_layout *layout, double scale, enum dc_status status,
                        struct dc_reading *reading)
{
    struct dc_reader *reader = layout->sheet.reader;
    bool has_raw = figure(layout, DC_FIELD_RAW), has_scaled = figure(layout, DC_FIELD_SCALED);
    int ratio = take_term(layout, DC_FIELD_TIMES, dc_times_names, false);
    reading->value = NAN;
    if (ratio < 0 || take_count(layout, DC_FIELD_RAW, &reading->raw) < 0 ||
        take_count(layout, DC_FIELD_ENABLED, &reading->enabled) < 0 ||
        take_count(layout, DC_FIELD_RUNNING, &reading->running) < 0 ||
        take_real(layout, DC_FIELD_SCALED, &reading->value) < 0)
        return -1;
    bool uncounted = !reading->running || status == DC_STATUS_NOT_COUNTED;
    const char *missing = !figure(layout, DC_FIELD_ENABLED)       ? "enabled"
                          : !figure(layout, DC_FIELD_RUNNING)     ? "running"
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
    int status = take_term(layout, DC_FIELD_STATUS, dc_status_names, DC_STATUS_OK);
    if (status < 0)
        return -1;
    *figures = (struct dc_readings_figures){
        .status = (enum dc_status)status, .time = NAN, .truth = NAN, .interval_value = NAN};
    bool refused = status == DC_STATUS_NOT_SUPPORTED || status == DC_STATUS_NOT_PERMITTED;
    figures->has_reading =
        !refused && (!figure(layout, DC_FIELD_STATUS) || figure(layout, DC_FIELD_ENABLED) ||
                     figure(layout, DC_FIELD_RAW) || figure(layout, DC_FIELD_SCALED));
    if (!figures->has_reading)
        return 0;
    /* Times are never grouped, so 1.001 is a little over a second in any table. */
    const char *time = figure(layout, DC_FIELD_TIME);
    struct dc_digits seconds;
    if (time && dc_scan_plain(time, &seconds) && !time[seconds.length])
        figures->time = seconds.value;
    else if (take_real(layout, DC_FIELD_TIME, &figures->time) < 0)
        return -1;
    if (take_reading(layout, scale, figures->status, &figures->reading) < 0 ||
        take_real(layout, DC_FIELD_TRUTH, &figures->truth) < 0 ||
        take_real(layout, DC_FIELD_INTERVAL_SCALED, &figures->interval_value) < 0)
        return -1;
    return take_bar(layout, &figures->bar);
}
