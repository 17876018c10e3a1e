#include "import/perf/line.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

const struct dc_perf_count dc_perf_blank = {.time = NAN, .share = NAN};

bool dc_span_is(struct dc_span span, const char *text)
{
    return span.length == strlen(text) && (!span.length || !memcmp(span.at, text, span.length));
}

size_t dc_perf_scan_state(const char *text, enum dc_perf_state *state)
{
    static const char *const words[] = {
        [DC_PERF_NOT_COUNTED] = "<not counted>",
        [DC_PERF_NOT_SUPPORTED] = "<not supported>",
    };
    for (size_t i = DC_PERF_NOT_COUNTED; *text == '<' && i < DC_LENGTH(words); i++)
        if (strncmp(text, words[i], strlen(words[i])) == 0) {
            *state = (enum dc_perf_state)i;
            return strlen(words[i]);
        }
    return 0;
}

bool dc_perf_scan_time(const char *text, struct dc_digits *time)
{
    return dc_scan_plain(text, time) && time->decimals == 9 && text[time->length - 10] == '.';
}

/* Capitals and then digits, any number of times with hyphens between. */
static bool is_topology(struct dc_span word)
{
    const char *at = word.at, *end = word.at + word.length;
    for (;; at++) {
        const char *letters = at;
        while (at < end && isupper((unsigned char)*at))
            at++;
        if (at == letters || at == end)
            return false;
        at += *at == '-'; /* an unknown core is -1 */
        const char *digits = at;
        while (at < end && dc_is_digit(*at))
            at++;
        if (at == digits || at == end || *at != '-')
            return at == end && at > digits;
    }
}

enum dc_perf_place dc_perf_place_kind(struct dc_span word)
{
    size_t stem = word.length;
    while (stem && dc_is_digit(word.at[stem - 1]))
        stem--;
    if (!stem || stem == word.length)
        return DC_PLACE_NONE;
    if (dc_span_is((struct dc_span){word.at, stem}, "CPU"))
        return DC_PLACE_CPU;
    if ((*word.at == 'S' || *word.at == 'N') && is_topology(word))
        return DC_PLACE_GROUP;
    return stem > 1 && word.at[stem - 1] == '-' ? DC_PLACE_THREAD : DC_PLACE_NONE;
}

static size_t span_of(struct dc_span word, const char *bytes)
{
    size_t length = 0;
    while (length < word.length && strchr(bytes, word.at[length]))
        length++;
    return length;
}

bool dc_perf_may_be_event(struct dc_span word)
{
    size_t digits = dc_count_digits(word.at), stem = strcspn(word.at, ",;|/ \t");
    return !strchr("<%-.", *word.at) && (!digits || isalpha((unsigned char)word.at[digits])) &&
           (stem >= word.length || word.at[stem] == '/');
}

static bool is_raw_code(struct dc_span word)
{
    return word.length >= 3 && *word.at == 'r' &&
           span_of((struct dc_span){word.at + 1, word.length - 1}, "0123456789abcdefABCDEF") ==
               word.length - 1 &&
           span_of(word, "rabcdef") < word.length;
}

static bool is_pmu_event(struct dc_span word)
{
    size_t pmu = span_of(word, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (!pmu || pmu + 2 >= word.length || word.at[pmu] != '/' || dc_is_digit(*word.at))
        return false;
    const char *close = memchr(word.at + pmu + 1, '/', word.length - pmu - 1);
    if (!close)
        return false;
    struct dc_span modifiers = {close + 1, word.length - (size_t)(close + 1 - word.at)};
    return span_of(modifiers, ":ukhpPGHD") == modifiers.length;
}

bool dc_perf_is_known_event(struct dc_span word)
{
    static const char *const names[] = {"cycles", "instructions", "branches",     "faults",
                                        "cs",     "migrations",   "duration_time"};
    static const char *const families[] = {
        "cpu-c",   "cpu-m",   "CPU-m",        "task-clock",   "page-faults",    "context-switches",
        "cache-m", "cache-r", "minor-faults", "major-faults", "branch-",        "bus-cycles",
        "L1-",     "LLC-",    "dTLB-",        "iTLB-",        "stalled-cycles", "ref-cycles",
    };
    if (!word.length)
        return false;
    const char *colon = memchr(word.at, ':', word.length);
    struct dc_span name = {word.at, colon ? (size_t)(colon - word.at) : word.length};
    for (size_t i = 0; i < DC_LENGTH(names); i++)
        if (dc_span_is(name, names[i]))
            return true;
    for (size_t i = 0; i < DC_LENGTH(families); i++)
        if (name.length >= strlen(families[i]) &&
            memcmp(name.at, families[i], strlen(families[i])) == 0)
            return true;
    return is_raw_code(name) || is_pmu_event(word);
}

bool dc_perf_is_like_event(struct dc_span word)
{
    if (!word.length || !isalpha((unsigned char)*word.at))
        return false;
    for (size_t i = 1; i + 1 < word.length; i++)
        if (strchr("_.:-", word.at[i]))
            return true;
    return dc_perf_is_known_event(word);
}
