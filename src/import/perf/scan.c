#include "import/perf/scan.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* An interval's time is less: this many seconds are a log's, since 1970. */
#define EPOCH 1e9

static void parse(dc_perf_parser *usual, struct dc_perf_context *context, const char *text,
                  struct dc_perf_scanned *best)
{
    dc_perf_parser *const forms[] = {usual, dc_perf_parse_json, dc_perf_parse_csv,
                                     dc_perf_parse_text};
    /* A terminal shows the key that stopped perf. */
    while (text[0] == '^' && text[1] == 'C')
        text += 2;
    best->kind = DC_PERF_FOREIGN;
    best->text = text;
    for (size_t i = 0; i < DC_LENGTH(forms) && best->kind != DC_PERF_COUNT; i++) {
        if (!forms[i] || (i && forms[i] == usual))
            continue;
        struct dc_perf_count found = dc_perf_blank;
        enum dc_perf_line kind = forms[i](text, context, &found);
        if (kind > best->kind) {
            best->kind = kind;
            best->count = found;
            best->form = forms[i];
        }
    }
}

/* Whether a log's prefix may have passed for a time or for part of a thread's name. */
static bool took_prefix(const struct dc_perf_scanned *scanned)
{
    const struct dc_perf_count *count = &scanned->count;
    return count->time >= EPOCH || (count->place.length && scanned->form != dc_perf_parse_json &&
                                    dc_prefix_has_mark(count->place));
}

/* Most words of a program's output need no parsing. */
static bool may_start_count(const char *text)
{
    text += strspn(text, " \t");
    if (dc_is_digit(*text) || strchr("<\"^", *text) || dc_starts_with(text, "summary"))
        return *text;
    size_t length = strnlen(text, 32);
    for (size_t i = 1; i < length; i++)
        if (dc_is_digit(text[i]) && (text[i - 1] == '-' || strchr("USN", text[i - 1])))
            return true;
    return false;
}

/* What the count behind a prefix that no earlier line had is worth. */
static enum dc_perf_line weigh(const struct dc_perf_scanned *found, const char *separator)
{
    const struct dc_perf_count *count = &found->count;
    const char *rest = found->new_prefix.at + found->new_prefix.length;
    size_t blanks = strspn(rest, " \t");
    if (found->form == dc_perf_parse_csv) {
        /* What ends in the separator may be a field. */
        bool is_field = strchr(separator, blanks ? rest[blanks - 1] : rest[-1]) &&
                        !(blanks && dc_prefix_ends_in_mark(found->new_prefix));
        bool is_certain = count->has_running || count->time >= 0 ||
                          dc_prefix_ends_in_mark(found->new_prefix) ||
                          dc_perf_is_known_event(count->event);
        return is_certain && !is_field ? found->kind : DC_PERF_FOREIGN;
    }
    if (dc_prefix_ends_in_mark(found->new_prefix))
        return found->kind;
    /* A program may say "took 1,000 cycles". */
    if (!count->is_laid_out)
        return blanks > 2 ? DC_PERF_UNSURE : DC_PERF_FOREIGN;
    /* The first group of 12 345 may be the prefix's last word. */
    return blanks == 1 && memchr(rest + 1, ' ', count->count.length) && dc_is_digit(rest[1])
               ? DC_PERF_DAMAGED
               : found->kind;
}

/* Tries the line from `rest` on. True if that settles it. */
static bool try_prefix(struct dc_perf_scanner *scanner, const char *line, const char *rest,
                       struct dc_perf_scanned *best)
{
    /* It has to look like a count without the help of its neighbours. */
    struct dc_perf_context context = scanner->context;
    context.in_block = context.after_count = false;
    struct dc_perf_scanned found = {.new_prefix = {line, (size_t)(rest - line)}};
    parse(scanner->form, &context, rest, &found);
    if ((found.kind != DC_PERF_COUNT && found.kind != DC_PERF_UNSURE) || took_prefix(&found))
        return false;
    /* "#  3.1  tma_info_ipc" is a metric, and not a count in a comment. */
    if (best->kind == DC_PERF_METRIC && found.count.count.decimals &&
        !dc_span_is(found.count.unit, "msec"))
        return false;
    if (rest > line)
        found.kind = weigh(&found, context.separator);
    if (found.kind >= best->kind && (best->kind != DC_PERF_METRIC || found.kind != DC_PERF_UNSURE))
        *best = found;
    if (found.kind == DC_PERF_COUNT) {
        context.in_block = scanner->context.in_block;
        scanner->context = context;
    }
    return found.kind >= DC_PERF_DAMAGED;
}

/* Takes the shortest prefix that leaves a count. None goes past an event or into a metric. */
static void search(struct dc_perf_scanner *scanner, const char *line, struct dc_perf_scanned *best)
{
    if (best->has_known_prefix && best->kind != DC_PERF_COUNT &&
        try_prefix(scanner, line, line, best))
        return;
    const char *start = line + strspn(line, " \t"), *word = start;
    for (const char *at = start; *at && at - line < DC_MAX_PREFIX; at++) {
        if (isblank((unsigned char)*at) && at > word) {
            struct dc_span last = {word, (size_t)(at - word)};
            if (dc_perf_is_known_event(last) || (word > start && dc_span_is(last, "#")))
                return;
        }
        word = isblank((unsigned char)*at) ? at + 1 : word;
        if (dc_prefix_may_end(line, at) && may_start_count(at) &&
            try_prefix(scanner, line, at, best))
            return;
    }
}

void dc_perf_scan(struct dc_perf_scanner *scanner, const char *line,
                  struct dc_perf_scanned *scanned)
{
    const char *text = dc_prefix_skip(line, scanner->prefix);
    scanned->has_known_prefix = text != line;
    scanned->new_prefix.length = 0;
    const struct dc_perf_context *context = &scanner->context;
    parse(scanner->form, &scanner->context, text, scanned);
    if (scanned->kind == DC_PERF_COUNT && !took_prefix(scanned))
        return;
    if (scanned->kind != DC_PERF_GARBLED)
        search(scanner, line, scanned);
    /* A metric's share must not be lost behind a prefix that changed, or passed for a thread. */
    bool may_have_prefix = (text == line && scanner->prefix) || context->odd_place;
    if (scanned->kind == DC_PERF_FOREIGN && may_have_prefix && context->after_count &&
        strstr(line, " #") && strstr(line, "%)"))
        scanned->kind = DC_PERF_DAMAGED;
}
