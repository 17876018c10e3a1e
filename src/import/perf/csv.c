/*
 * perf stat -x, with any separator:
 *
 *     [TIME] [PLACE [CPUS]] COUNT UNIT EVENT [CGROUP] [SPREAD%] RUNNING SHARE [METRIC UNIT]
 *
 * Older releases end after the spread, and the oldest have no unit. Nothing is quoted, so an
 * event's terms and a decimal comma both make more fields than there should be.
 */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/perf/fields.h"

static size_t spread_at(const struct dc_perf_row *row, size_t at)
{
    struct dc_digits spread;
    bool undefined = dc_span_is(row->field[at], "-nan%") || dc_span_is(row->field[at], "nan%");
    return undefined ? 1 : dc_perf_number_at(row, at, true, &spread);
}

static bool starts_value(struct dc_span field)
{
    return field.length && (dc_is_digit(*field.at) || *field.at == '<');
}

/* Reads up to the count, and gives the field after it, or 0. */
static size_t parse_head(struct dc_perf_row *row, struct dc_perf_count *count)
{
    const struct dc_span *field = row->field;
    struct dc_digits time;
    size_t at = 0;
    count->is_total = dc_span_is(field[0], "summary");
    if (count->is_total) {
        at++;
    } else if (dc_span_is_number(field[0], &time) && time.decimals &&
               (starts_value(field[1]) || dc_perf_place_kind(field[1]))) {
        count->time = (double)time.value;
        at++;
    }
    enum dc_perf_place kind = dc_perf_place_kind(field[at]);
    if (kind)
        count->place = field[at++];
    if (kind == DC_PLACE_GROUP && dc_span_is_whole(field[at]) && starts_value(field[at + 1]))
        at++;
    if (field[at].length && dc_perf_scan_state(field[at].at, &count->state) == field[at].length)
        return at + 1;
    size_t taken = dc_perf_number_at(row, at, false, &count->count);
    row->split_decimal = taken == 2;
    /* perf prints neither groups nor three decimals here, so 1.234 has been through other hands. */
    return taken && (count->count.decimals != 3 || field[at + taken].length) ? at + taken : 0;
}

/* Whether [SPREAD%] RUNNING SHARE starts at this field. */
static bool parse_times(const struct dc_perf_row *row, size_t at, struct dc_perf_count *count)
{
    struct dc_digits running, percent;
    size_t spread = spread_at(row, at);
    at += spread;
    if (!dc_span_is_whole(row->field[at]) || !dc_span_is_number(row->field[at], &running) ||
        running.value >= 0x1p63L)
        return false;
    size_t taken = dc_perf_number_at(row, at + 1, false, &percent);
    if (!taken || percent.decimals > 2 || (row->split_decimal && taken != 2))
        return false;
    count->repeated = spread || spread_at(row, at + 1 + taken);
    count->running = (uint64_t)running.value;
    count->has_running = true;
    count->ends_early = percent.decimals < 2 && percent.value != 100 && at + 3 >= row->length;
    count->share = (double)(percent.value / 100);
    return true;
}

static size_t count_slashes(struct dc_span field)
{
    size_t slashes = 0;
    for (size_t i = 0; i < field.length; i++)
        slashes += field.at[i] == '/';
    return slashes;
}

static struct dc_span joined(const struct dc_perf_row *row, size_t first, size_t last)
{
    struct dc_span end = row->field[last];
    return (struct dc_span){row->field[first].at,
                            (size_t)(end.at - row->field[first].at) + end.length};
}

/* A space in a name comes only before the PMU that --no-merge adds, or after a term's comma. */
static bool is_name(struct dc_span name)
{
    bool has_letter = false;
    for (size_t i = 0; i < name.length; i++) {
        if (name.at[i] == ' ' && name.at[i + 1] != '[' && !(i && name.at[i - 1] == ','))
            return false;
        has_letter |= isalpha((unsigned char)name.at[i]) || (unsigned char)name.at[i] > 0x7f;
    }
    return has_letter;
}

/* EVENT [CGROUP], from field `at` up to field `end`. */
static bool parse_event(const struct dc_perf_row *row, size_t at, size_t end,
                        struct dc_perf_count *count)
{
    size_t last = at;
    if (!row->separator[1] && strchr(":/-_=", *row->separator))
        last = end - 1;
    else if (last + 1 < end && count_slashes(row->field[at]) == 1 &&
             !dc_starts_with(row->field[at].at, "mem:"))
        for (last++; last + 1 < end && !count_slashes(row->field[last]);)
            last++;
    if (last + 1 < end && *row->field[last + 1].at == '[')
        last++;
    count->event = joined(row, at, last);
    count->cgroup = last + 1 < end ? row->field[last + 1] : (struct dc_span){0};
    return last + 2 >= end && is_name(count->event) && !dc_span_is_whole(count->cgroup);
}

static bool parse_unit(struct dc_span field, struct dc_perf_count *count)
{
    count->unit = dc_span_is(field, "n/a") ? (struct dc_span){0} : field;
    return !field.length || is_name(field);
}

static bool parse_with_times(const struct dc_perf_row *row, size_t at, struct dc_perf_count *count)
{
    for (size_t end = at + 2; end < row->length; end++)
        if (parse_times(row, end, count))
            return parse_unit(row->field[at], count) && parse_event(row, at + 1, end, count);
    return false;
}

static bool parse_without_times(const struct dc_perf_row *row, size_t at,
                                struct dc_perf_count *count)
{
    size_t end = at;
    while (end < row->length && !spread_at(row, end))
        end++;
    count->repeated = end < row->length;
    if (count->repeated && end + spread_at(row, end) < row->length)
        return false;
    if (end - at > 1 && !dc_perf_is_like_event(row->field[at]) &&
        count_slashes(row->field[at]) == dc_span_is(row->field[at], "n/a") &&
        !parse_unit(row->field[at++], count))
        return false;
    return at < end && parse_event(row, at, end, count);
}

/* A program may print fields too, so the less a line has of perf's, the more its name must. */
static bool is_perfs(const struct dc_perf_row *row, const struct dc_perf_context *context,
                     const struct dc_perf_count *count)
{
    bool familiar = dc_same(row->separator, context->separator);
    bool spaced = *row->separator == ' ';
    struct dc_digits time;
    if (count->has_running)
        return familiar || (!count->unit.length && !spaced) || dc_perf_is_like_event(count->event);
    if (spaced || context->in_block || (row->separator[1] && !familiar) ||
        !dc_perf_may_be_event(count->event))
        return false;
    if (!isnan(count->time))
        return dc_perf_scan_time(row->field[0].at, &time);
    bool empty_unit = row->length > 2 && !row->field[1].length;
    return dc_perf_is_known_event(count->event) || count->state != DC_PERF_COUNTED ||
           (!context->has_times && (familiar || empty_unit) && dc_perf_is_like_event(count->event));
}

/* For a line that is not a count. */
static enum dc_perf_line classify(const struct dc_perf_row *row,
                                  const struct dc_perf_context *context)
{
    bool familiar = dc_same(row->separator, context->separator);
    for (size_t at = 0; at < row->length; at++) {
        if (!is_name(row->field[at]))
            continue;
        struct dc_perf_count ignored;
        bool known = dc_perf_is_known_event(row->field[at]);
        bool after_count = at >= 2 && !row->field[at - 1].length && row->field[at - 2].length &&
                           dc_is_digit(row->field[at - 2].at[row->field[at - 2].length - 1]);
        if (*row->separator != ' ' && known && after_count)
            return DC_PERF_DAMAGED;
        if ((known || (familiar && after_count)) && at && parse_times(row, at + 1, &ignored) &&
            (familiar || *row->separator != ' '))
            return DC_PERF_DAMAGED;
    }
    if (!familiar)
        return DC_PERF_FOREIGN;
    /* A further metric has an empty count and unit, after any time, place and CPUs. */
    for (size_t at = 0; at < 5 && at + 2 < row->length; at++)
        if (!row->field[at].length && !row->field[at + 1].length)
            return DC_PERF_ASIDE;
    struct dc_digits time;
    return dc_perf_scan_time(row->field[0].at, &time) && time.length == row->field[0].length
               ? DC_PERF_DAMAGED
               : DC_PERF_FOREIGN;
}

static enum dc_perf_line parse_with(const char *text, const char *separator,
                                    const struct dc_perf_context *context,
                                    struct dc_perf_count *count)
{
    struct dc_perf_row row;
    dc_perf_split(text, separator, &row);
    *count = dc_perf_blank;
    size_t at = row.length > 1 ? parse_head(&row, count) : 0;
    if (!at || at >= row.length)
        return classify(&row, context);
    bool parsed = parse_with_times(&row, at, count) ||
                  (!count->has_running && parse_without_times(&row, at, count));
    bool like_perfs =
        dc_same(separator, context->separator) || (!count->unit.length && *separator != ' ');
    if (!parsed && like_perfs && count->has_running && count->event.length)
        return DC_PERF_DAMAGED;
    /* Among perf's lines, a count with no unit and a name is perf's, whatever follows. */
    if (!parsed && context->has_times && dc_same(separator, context->separator) &&
        *separator != ' ' && !row.field[at].length && is_name(row.field[at + 1]))
        return DC_PERF_DAMAGED;
    if (!parsed || !is_perfs(&row, context, count))
        return classify(&row, context);
    return context->has_times && !count->has_running ? DC_PERF_DAMAGED : DC_PERF_COUNT;
}

/* Where the first separator starts: after a time, a place, a count or the word "summary". */
static const char *end_of_first_field(const char *text)
{
    enum dc_perf_state state;
    const char *quote = *text == '"' ? strchr(text + 1, '"') : NULL;
    if (quote)
        return quote + 1;
    if (dc_perf_scan_state(text, &state))
        return text + dc_perf_scan_state(text, &state);
    /* A thread's name may hold anything, but its number ends it. */
    for (const char *dash = text; !dc_is_digit(*text) && (dash = strchr(dash, '-')); dash++) {
        const char *end = dash + 1 + dc_count_digits(dash + 1);
        if (end > dash + 1 && !isalpha((unsigned char)*end) && dash - text <= 16)
            return end;
    }
    while (isalnum((unsigned char)*text) || *text == '.' || *text == '-')
        text++;
    return text;
}

/* Tries as the separator each start of the punctuation at `run`, until one shows the times. */
static enum dc_perf_line try_separators(const char *text, const char *run,
                                        struct dc_perf_context *context,
                                        struct dc_perf_count *count)
{
    enum dc_perf_line best = DC_PERF_FOREIGN;
    const struct dc_perf_context before = *context;
    char separator[sizeof(context->separator)] = {0};
    for (size_t i = 0; i + 1 < sizeof(separator) && run[i] && !isalnum((unsigned char)run[i]);
         i++) {
        separator[i] = run[i];
        struct dc_perf_count found;
        enum dc_perf_line kind = parse_with(text, separator, &before, &found);
        if (kind == DC_PERF_COUNT && (best != DC_PERF_COUNT || found.has_running)) {
            memcpy(context->separator, separator, sizeof(separator));
            *count = found;
            if (found.has_running)
                return kind;
        }
        best = DC_MAX(best, kind);
    }
    return best;
}

/* A damaged count, or other text before it, hides the first field and so the separator. */
static bool hides_count(const char *text)
{
    for (const char *const *separator = (const char *const[]){",", ";", "|", "\t", NULL};
         *separator; separator++) {
        if (!strchr(text, **separator))
            continue;
        struct dc_perf_row row;
        dc_perf_split(text, *separator, &row);
        for (size_t at = 2; at < row.length; at++) {
            struct dc_perf_count ignored;
            if (parse_unit(row.field[at - 1], &ignored) && is_name(row.field[at]) &&
                dc_perf_is_like_event(row.field[at]) && parse_times(&row, at + 1, &ignored) &&
                (!row.field[at - 1].length || dc_perf_is_known_event(row.field[at])))
                return true;
        }
    }
    return false;
}

enum dc_perf_line dc_perf_parse_csv(const char *line, struct dc_perf_context *context,
                                    struct dc_perf_count *count)
{
    const char *text = line + strspn(line, *context->separator == '\t' ? " " : " \t");
    enum dc_perf_line best = DC_PERF_FOREIGN;
    if (*context->separator)
        best = parse_with(text, context->separator, context, count);
    const char *run = best == DC_PERF_COUNT ? "" : end_of_first_field(text);
    /* The first comma may be a decimal one. */
    for (int tries = 0; best != DC_PERF_COUNT && tries < 2 && *run; tries++) {
        enum dc_perf_line kind = try_separators(text, run, context, count);
        best = DC_MAX(best, kind);
        run = *run == ',' && dc_is_digit(run[1]) ? run + 1 + dc_count_digits(run + 1) : "";
    }
    context->has_times |= best == DC_PERF_COUNT && count->has_running;
    return best == DC_PERF_FOREIGN && hides_count(text) ? DC_PERF_DAMAGED : best;
}
