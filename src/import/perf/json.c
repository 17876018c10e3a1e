/*
 * perf stat -j: one flat object a line. No JSON parser takes all that perf prints: a decimal comma
 * gives `100,00`, nothing is escaped, and some releases lose a brace or a comma.
 */
#include <string.h>

#include "import/perf/line.h"

enum { HAS_VALUE = 1, HAS_EVENT = 2, HAS_SHARE = 4, HAS_ALL = 7, UNREADABLE = 8 };

/* Takes the next `"key" : value` from the text. False if there is none, or it is cut off. */
static bool next_member(const char **text, struct dc_span *key, struct dc_span *value)
{
    const char *open = strchr(*text, '"'), *close = open ? strchr(open + 1, '"') : NULL;
    if (!close)
        return false;
    *key = (struct dc_span){open + 1, (size_t)(close - open - 1)};
    const char *at = close + 1;
    while (*at == ' ' || *at == ':')
        at++;
    bool quoted = *at == '"';
    *text = at + quoted + strcspn(at + quoted, quoted ? "\"" : "\"} ");
    *value = (struct dc_span){at + quoted, (size_t)(*text - at) - quoted};
    if (!**text)
        return false;
    *text += quoted;
    if (!quoted && value->length && value->at[value->length - 1] == ',')
        value->length--;
    return true;
}

static bool is_number(struct dc_span value, struct dc_digits *number)
{
    return dc_scan_plain(value.at, number) && number->length == value.length;
}

static bool names_place(struct dc_span key)
{
    static const char *const keys[] = {"cpu",   "core",    "die",  "socket",
                                       "cache", "cluster", "node", "thread"};
    for (size_t i = 0; i < DC_LENGTH(keys); i++)
        if (dc_span_is(key, keys[i]))
            return true;
    return false;
}

static unsigned take_number(struct dc_span key, struct dc_span value, struct dc_perf_count *count)
{
    bool time = dc_span_is(key, "interval"), running = dc_span_is(key, "event-runtime");
    struct dc_digits number;
    if (!time && !running && !dc_span_is(key, "pcnt-running"))
        return 0;
    if (!is_number(value, &number) || number.value >= 0x1p63L)
        return UNREADABLE;
    if (time) {
        count->time = (double)number.value;
    } else if (running) {
        count->running = (uint64_t)number.value;
        count->has_running = true;
    } else {
        count->share = (double)(number.value / 100);
        return HAS_SHARE;
    }
    return 0;
}

static unsigned take_member(struct dc_span key, struct dc_span value, struct dc_perf_count *count)
{
    if (dc_span_is(key, "counter-value"))
        return dc_perf_scan_state(value.at, &count->state) || is_number(value, &count->count)
                   ? HAS_VALUE
                   : UNREADABLE;
    if (dc_span_is(key, "event")) {
        count->event = value;
        return value.length ? HAS_EVENT : UNREADABLE;
    }
    if (dc_span_is(key, "unit")) {
        count->unit = value;
    } else if (dc_span_is(key, "cgroup")) {
        count->cgroup = value;
    } else if (dc_span_is(key, "variance")) {
        count->repeated = true;
    } else if (names_place(key)) {
        count->place = value;
        count->bare_cpu = dc_span_is(key, "cpu") && dc_is_digit(*value.at);
    }
    return take_number(key, value, count);
}

enum dc_perf_line dc_perf_parse_json(const char *line, struct dc_perf_context *context,
                                     struct dc_perf_count *count)
{
    (void)context;
    const char *value_key = strstr(line, "\"counter-value\"");
    if (!value_key && strstr(line, "\"metric"))
        return DC_PERF_ASIDE;
    if (!value_key)
        return strstr(line, "\"pcnt-running") ? DC_PERF_DAMAGED : DC_PERF_FOREIGN;
    if (strstr(value_key + 1, "\"counter-value\""))
        return DC_PERF_DAMAGED;
    /* The program's own output may stand before the brace. */
    const char *brace = memrchr(line, '{', (size_t)(value_key - line));
    unsigned found = 0;
    struct dc_span key, value;
    for (line = brace ? brace : line; next_member(&line, &key, &value);)
        found |= take_member(key, value, count);
    return found == HAS_ALL ? DC_PERF_COUNT : DC_PERF_DAMAGED;
}
