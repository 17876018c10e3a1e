/*
 * perf stat's text:
 *
 *     [TIME] [PLACE [CPUS]] COUNT [UNIT] EVENT [CGROUP]  [# METRIC]  [( +- SPREAD% )]  [(SHARE%)]
 *
 * Where an event has several metrics, the spread and the share stand on the line of the last.
 */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/perf/line.h"

/* perf's counts end in column 18, or 14 in its first releases. */
enum { MIN_COLUMN = 14, MAX_THREAD_NAME = 16 };
/* Between a count and its event: the room for a unit, which "Joules" widens. */
enum { MIN_PADDING = 6, MAX_PADDING = 8 };

static const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

static struct dc_span word_at(const char *text)
{
    return (struct dc_span){text, strcspn(text, " \t")};
}

static const char *after(struct dc_span word)
{
    return skip_blanks(word.at + word.length);
}

/* "(56.57%)", "[56.57%]" or "(scaled from 56.57%)". False if one starts and does not end. */
static bool parse_brackets(const char *text, struct dc_perf_count *count)
{
    while ((text = strpbrk(text, "(["))) {
        text = skip_blanks(text + 1);
        count->repeated |= dc_starts_with(text, "+-");
        bool announced = dc_starts_with(text, "scaled");
        if (dc_starts_with(text, "scaled from"))
            text = skip_blanks(text + strlen("scaled from"));
        struct dc_digits percent;
        if (!dc_scan_grouped(text, &percent)) {
            if (announced || !*text)
                return false;
            continue;
        }
        text = skip_blanks(text + percent.length);
        if (*text == '%')
            count->share = (double)(percent.value / 100);
        else if (percent.decimals || !strpbrk(text, ")]"))
            return false;
    }
    return true;
}

/* The end of the count at the start of the text, or NULL. */
static const char *parse_value(const char *text, struct dc_perf_count *count)
{
    size_t length = dc_perf_scan_state(text, &count->state);
    if (!length && dc_scan_grouped(text, &count->count))
        length = count->count.length;
    return length && (text[length] == ' ' || text[length] == '\t') ? text + length : NULL;
}

/* A thread's name may hold spaces, but no padding. */
static struct dc_span thread_at(const char *text)
{
    for (struct dc_span word = word_at(text); word.length && word.at - text < MAX_THREAD_NAME;
         word = word_at(after(word))) {
        struct dc_span name = {text, (size_t)(word.at - text) + word.length};
        if (dc_perf_place_kind(name) == DC_PLACE_THREAD)
            return name;
        if (after(word) != word.at + word.length + 1)
            break;
    }
    return (struct dc_span){text, 0};
}

static const char *parse_place(const char *text, struct dc_perf_count *count)
{
    struct dc_span word = word_at(text);
    enum dc_perf_place kind = dc_perf_place_kind(word);
    if (kind == DC_PLACE_NONE && !dc_is_digit(*text) && *text != '<')
        word = thread_at(text);
    else if (kind == DC_PLACE_NONE)
        return text;
    count->place = word;
    text = after(word);
    /* An event that is summed per core by its own term has no number of CPUs. */
    struct dc_span cpus = word_at(text);
    if (kind == DC_PLACE_GROUP && dc_count_digits(text) == cpus.length &&
        (dc_is_digit(*after(cpus)) || *after(cpus) == '<'))
        return after(cpus);
    return text;
}

static bool ends_names(const char *text)
{
    return !*text || strchr("#([", *text);
}

static bool is_usual_unit(struct dc_span word)
{
    return dc_span_is(word, "msec") || dc_span_is(word, "ns") || dc_span_is(word, "Joules") ||
           dc_span_is(word, "MiB");
}

/* A unit follows its count after one space; without one, the event stands further off. */
static bool is_unit(struct dc_span word, size_t gap)
{
    if (ends_names(after(word)) || dc_is_digit(*word.at) || *word.at == '<')
        return false;
    if (gap == 1 && !dc_perf_is_known_event(word) && dc_perf_is_known_event(word_at(after(word))))
        return true;
    return is_usual_unit(word) || (gap == 1 && !dc_perf_is_like_event(word));
}

/* Gives the rest of the line, or NULL. */
static const char *parse_names(const char *value_end, struct dc_perf_count *count)
{
    struct dc_span word = word_at(skip_blanks(value_end));
    if (is_unit(word, (size_t)(word.at - value_end))) {
        count->unit = word;
        word = word_at(after(word));
    }
    if (ends_names(word.at) || !dc_perf_may_be_event(word))
        return NULL;
    count->event = word;
    word = word_at(after(word));
    if (dc_span_is(word, "(msec)")) {
        count->unit = (struct dc_span){word.at + 1, word.length - 2};
        word = word_at(after(word));
    } else if (*word.at == '[' && isalpha((unsigned char)word.at[1])) {
        /* --no-merge adds the PMU. */
        count->event.length = (size_t)(word.at - count->event.at) + word.length;
        word = word_at(after(word));
    }
    if (!ends_names(word.at)) {
        count->cgroup = word;
        word = word_at(after(word));
    }
    return ends_names(word.at) ? word.at : NULL;
}

static bool names_known_event(const char *text)
{
    for (struct dc_span word = word_at(text); word.length && *word.at != '#';
         word = word_at(after(word)))
        if (dc_perf_is_known_event(word))
            return true;
    return false;
}

/* Whether an interval's line starts somewhere in the text, after a program's unfinished one. */
static bool hides_interval(const char *text)
{
    for (; *text; text += DC_MAX(dc_count_digits(text), 1)) {
        struct dc_digits time;
        struct dc_perf_count count = dc_perf_blank;
        if (!dc_is_digit(*text) || !dc_perf_scan_time(text, &time) || text[time.length] != ' ')
            continue;
        const char *end = parse_value(parse_place(skip_blanks(text + time.length), &count), &count);
        if (end && parse_names(end, &count))
            return true;
    }
    return false;
}

/* Whether a metric, a spread or a share follows a count's names. */
static bool is_annotation(const char *rest)
{
    if (*rest == '#' && dc_is_digit(*skip_blanks(rest + 1)))
        return true;
    return *rest && ends_names(rest) &&
           (strstr(rest, "%)") || strstr(rest, "% )") || strstr(rest, "%]"));
}

/* Whether an event stands as after a count, whatever has become of that. */
static bool hides_count(const char *text, const struct dc_perf_context *context)
{
    for (struct dc_span word = word_at(text), next; word.length && !dc_span_is(word, "#");
         word = next) {
        next = word_at(after(word));
        const char *rest = after(next);
        if (!next.length || !ends_names(rest))
            continue;
        bool numeric = strcspn(word.at, "0123456789># \t") < word.length;
        bool padded = next.at - (word.at + word.length) >= MIN_PADDING;
        if (dc_perf_is_known_event(next) &&
            (dc_span_is(word, "msec") || (padded && (numeric || context->after_count))))
            return true;
        if (numeric && rest > next.at + next.length + 1 && dc_perf_is_like_event(next) &&
            is_annotation(rest))
            return true;
    }
    return false;
}

/* The rest of a line that a mail or a terminal wrapped, whose count would pass for a whole one. */
static bool is_stray_share(const char *text)
{
    struct dc_perf_count count = dc_perf_blank;
    return !strchr(text, '#') && strstr(text, "  (") && parse_brackets(text, &count) &&
           !isnan(count.share);
}

/* A count with other text for a mark, as a wrong conversion of the file's encoding leaves. */
static bool is_garbled(const char *text)
{
    struct dc_span word = word_at(text);
    size_t lead = dc_count_digits(text);
    if (!lead || (unsigned char)text[lead] < 0x80 || !dc_is_digit(text[word.length - 1]))
        return false;
    return strstr(text, "     ") || names_known_event(text) ||
           dc_perf_is_like_event(word_at(after(word)));
}

/* For a line that is not a count. `text` is what follows its time and place. */
static enum dc_perf_line classify(const char *text, const struct dc_perf_context *context,
                                  struct dc_perf_count *count)
{
    bool timed = !isnan(count->time);
    if (is_garbled(text))
        return DC_PERF_GARBLED;
    if (hides_count(text, context))
        return DC_PERF_DAMAGED;
    if (!context->in_block && !context->in_intervals && !context->after_count)
        return DC_PERF_FOREIGN;
    /* "(software)" and "(cpu_atom)" are titles of metrics. */
    bool title =
        *text == '(' && isalpha((unsigned char)text[1]) && !dc_starts_with(text, "(scaled");
    if (title)
        return DC_PERF_FOREIGN;
    if (*text == '#' || *text == '(')
        return parse_brackets(text, count) ? DC_PERF_METRIC : DC_PERF_FOREIGN;
    if (context->in_intervals ? hides_interval(text) : is_stray_share(text))
        return DC_PERF_DAMAGED;
    if (!context->in_block && !context->in_intervals)
        return DC_PERF_FOREIGN;
    bool numeric = dc_is_digit(*text) || *text == '<' || *text == '-';
    if (numeric && timed && context->in_intervals)
        return DC_PERF_DAMAGED;
    bool perfs = strstr(text, "  #") || strstr(text, "%)") || strstr(text, "     ");
    if (perfs && (names_known_event(text) || (numeric && context->in_block && strchr(text, '#'))))
        return DC_PERF_DAMAGED;
    return numeric && context->in_block && names_known_event(text) ? DC_PERF_DAMAGED
                                                                   : DC_PERF_FOREIGN;
}

static bool is_laid_out(size_t gap, const char *rest, const struct dc_perf_count *count)
{
    bool known = dc_perf_is_known_event(count->event);
    bool annotated = is_annotation(rest);
    bool far = annotated && isblank((unsigned char)rest[-2]);
    if (count->state != DC_PERF_COUNTED || (annotated && known))
        return true;
    if (count->unit.length)
        return (is_usual_unit(count->unit) || far ||
                memchr(count->event.at, '/', count->event.length)) &&
               (known || (is_usual_unit(count->unit) && dc_perf_is_like_event(count->event)));
    if (gap >= MIN_PADDING && (known || far))
        return true;
    if (dc_perf_is_like_event(count->event))
        return far || (gap >= MIN_PADDING && gap <= MAX_PADDING);
    return gap == MIN_PADDING && !count->cgroup.length;
}

/* A program may print "100 files" too, so the less a line has of perf's, the more its name must. */
static enum dc_perf_line weigh(size_t gap, bool in_column, const struct dc_perf_context *context,
                               const struct dc_perf_count *count)
{
    const struct dc_span event = count->event;
    if (!isnan(count->time))
        return context->in_intervals || gap >= MIN_PADDING || dc_perf_is_like_event(event)
                   ? DC_PERF_COUNT
                   : DC_PERF_FOREIGN;
    bool like = dc_perf_is_like_event(event), padded = gap >= MIN_PADDING && !count->unit.length;
    if (dc_span_is(count->unit, "seconds") && dc_span_is(event, "time"))
        return DC_PERF_FOREIGN;
    if (count->is_laid_out || (context->after_count && padded && !count->cgroup.length))
        return DC_PERF_COUNT;
    if (context->in_block)
        return in_column || !context->in_column || like ? DC_PERF_COUNT : DC_PERF_FOREIGN;
    if (count->unit.length || count->cgroup.length || !like)
        return DC_PERF_FOREIGN;
    if (context->after_count || count->count.grouped)
        return DC_PERF_COUNT;
    if (dc_perf_is_known_event(event))
        return in_column || gap > 1 || strcspn(event.at, ":-") < event.length ? DC_PERF_COUNT
                                                                              : DC_PERF_UNSURE;
    return in_column || memchr(event.at, ':', event.length) ? DC_PERF_UNSURE : DC_PERF_FOREIGN;
}

enum dc_perf_line dc_perf_parse_text(const char *line, struct dc_perf_context *context,
                                     struct dc_perf_count *count)
{
    const char *text = skip_blanks(line);
    struct dc_digits time;
    if (dc_perf_scan_time(text, &time) && isblank((unsigned char)text[time.length])) {
        count->time = (double)time.value;
        text = skip_blanks(text + time.length);
    }
    text = parse_place(text, count);
    const char *value_end = parse_value(text, count);
    const char *rest = value_end ? parse_names(value_end, count) : NULL;
    if (!rest)
        return classify(text, context, count);
    bool in_column = value_end - line >= MIN_COLUMN;
    size_t gap = (size_t)(count->event.at - value_end);
    count->is_laid_out = !isnan(count->time) || is_laid_out(gap, rest, count);
    enum dc_perf_line kind = weigh(gap, in_column, context, count);
    if (kind != DC_PERF_COUNT)
        return kind == DC_PERF_FOREIGN && hides_count(text, context) ? DC_PERF_DAMAGED : kind;
    /* perf gives milliseconds two decimals or six, so 1.234 could be either number. */
    bool doubtful =
        dc_span_is(count->unit, "msec") && count->count.grouped && !count->count.decimals;
    if (doubtful || !parse_brackets(rest, count))
        return DC_PERF_DAMAGED;
    context->in_intervals |= !isnan(count->time);
    context->odd_place =
        count->place.length && strcspn(count->place.at, " :") < count->place.length;
    context->in_column |= in_column;
    return DC_PERF_COUNT;
}
