/*
 * perf's output as logs, mails and web pages leave it. Every count is read with its value and its
 * share, or refused by the number of its line. IMPORT_SEEDS=N tries more files.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "support/imports.h"
#include "support/support.h"

enum form { TEXT, OLD_TEXT, CSV, JSON, FORMS };

/* Each is given a number that grows from line to line. */
static const char *const marked_prefixes[] = {
    "",
    "> ",
    ">> ",
    "> > ",
    "// ",
    "[%5u.123456] ",
    "2026-05-06T07:08:09.%07uZ ",
    "2026-05-06 07:08:09,%03u ",
    "May  6 07:08:09 ip-10-0-0-7 run[%u]: ",
    "[07:08:09] [step %u] ",
    "1778051289.%09u ",
    "web-1  | ",
    "[1,0]<stderr>:",
};
static const char *const plain_prefixes[] = {
    "INFO ", "stderr: ", "0: ", "run%u.txt:",          "%6u\t", "#12 %u.345 ", "# ",
    "* ",    "job 7 ",   "%u:", "07:08:09 I %u perf ",
};

struct count {
    const char *event;
    uint64_t value;
    unsigned percent;
    size_t line, last_line;
};

struct paste {
    struct dc_random random;
    bool rough; /* it may be changed so far that a refusal is right */
    dc_strings lines;
    DC_ARRAY(struct count) counts;
    uint64_t magnitude;

    /* Of the block being written. */
    enum form form;
    const char *prefix, *indent, *separator, *place;
    bool trimmed, no_break, collapsed;
};

static size_t below(struct paste *paste, size_t limit)
{
    return dc_random_below(&paste->random, limit);
}

#define PICK(paste, choices) (choices)[below(paste, DC_LENGTH(choices))]

static const char *replaced(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    if (!at)
        return text;
    return dc_format(test_pool(), "%.*s%s%s", (int)(at - text), text, new,
                     replaced(at + strlen(old), old, new));
}

static void add_line(struct paste *paste, const char *text)
{
    while (paste->collapsed && strstr(text, "  "))
        text = replaced(text, "  ", " ");
    text += paste->trimmed ? strspn(text, " ") : 0;
    char *prefix = dc_format(test_pool(), paste->prefix, 7 * (unsigned)paste->lines.len);
    text = dc_format(test_pool(), "%s%s%s", prefix, paste->indent, text);
    dc_append(test_pool(), &paste->lines, paste->no_break ? replaced(text, " ", "\u00a0") : text);
}

static const char *grouped(uint64_t number)
{
    if (number < 1000)
        return dc_format(test_pool(), "%" PRIu64, number);
    return dc_format(test_pool(), "%s,%03" PRIu64, grouped(number / 1000), number % 1000);
}

static void add_text(struct paste *paste, const struct count *count, const char *time,
                     const char *value)
{
    struct dc_pool *pool = test_pool();
    const char *share = count->percent < 100 ? dc_format(pool, "  (%u.00%%)", count->percent) : "";
    const char *start = dc_format(pool, "%s%s%-*s%18s", time, *time ? " " : "",
                                  *paste->place ? 8 : 0, paste->place, value);
    if (paste->form == OLD_TEXT) {
        add_line(paste, dc_format(pool, "%s %-25s #  1.250 M/sec %s", start, count->event, share));
    } else if (below(paste, 3) || paste->collapsed) {
        add_line(paste, dc_format(pool, "%s      %-32s %s", start, count->event, share));
    } else {
        add_line(paste, dc_format(pool, "%s      %-32s #  1.25  per cycle", start, count->event));
        add_line(paste, dc_format(pool, "%s%50s#  0.50  stalls per insn %s", time, "", share));
    }
}

static void add_count(struct paste *paste, const char *event, const char *time)
{
    struct dc_pool *pool = test_pool();
    struct count count = {.event = event, .line = paste->lines.len + 1};
    count.value = paste->magnitude + below(paste, paste->magnitude);
    count.percent = below(paste, 3) ? 100 : 10 + (unsigned)below(paste, 80);
    const char *value = paste->form == TEXT && below(paste, 2)
                            ? grouped(count.value)
                            : dc_format(pool, "%" PRIu64, count.value);
    const char *gap = paste->separator;
    size_t running = 1000000 + below(paste, 100000000);
    if (paste->form == CSV)
        add_line(paste, dc_format(pool, "%s%s%s%s%s%s%s%s%s%zu%s%u.00%s%s", time, *time ? gap : "",
                                  paste->place, *paste->place ? gap : "", value, gap, gap, event,
                                  gap, running, gap, count.percent, gap, gap));
    else if (paste->form == JSON)
        add_line(paste, dc_format(pool,
                                  "{%s%s%s\"counter-value\" : \"%s.000000\", \"unit\" : \"\", "
                                  "\"event\" : \"%s\", \"event-runtime\" : %zu, "
                                  "\"pcnt-running\" : %u.00}",
                                  *time ? "\"interval\" : " : "", time, *time ? ", " : "", value,
                                  event, running, count.percent));
    else
        add_text(paste, &count, time, value);
    count.last_line = paste->lines.len;
    dc_append(pool, &paste->counts, count);
}

static void choose_changes(struct paste *paste)
{
    static const char *const indents[] = {"", "", " ", "    ", "\t", "           "};
    static const char *const separators[] = {",", ",", ";", ", ", "; "};
    static const char *const places[] = {"", "", "", "CPU3", "gzip-497"};
    paste->form = (enum form)below(paste, FORMS);
    paste->prefix = paste->rough && below(paste, 2) ? PICK(paste, plain_prefixes)
                    : below(paste, 4)               ? PICK(paste, marked_prefixes)
                                                    : "";
    paste->indent = PICK(paste, indents);
    paste->separator = PICK(paste, separators);
    paste->place = PICK(paste, places);
    paste->trimmed = !below(paste, 4);
    paste->no_break = !below(paste, 8);
    paste->collapsed = paste->rough && !*paste->prefix && !below(paste, 2);
}

static void add_block(struct paste *paste)
{
    static const char *const events[] = {
        "cycles", "page-faults", "l2_rqsts.miss",   "sched:sched_switch",
        "cs",     "r01c4",       "cpu/event=0x24/", "L1-dcache-loads",
    };
    choose_changes(paste);
    bool is_text = paste->form < CSV, has_heading = is_text && below(paste, 2);
    size_t intervals = below(paste, 3) ? 0 : 1 + below(paste, 3);
    size_t first = below(paste, DC_LENGTH(events)), listed = 1 + below(paste, 4);
    /* Only a heading tells such names from words, once their padding is gone. */
    has_heading |= is_text && paste->collapsed;
    if (has_heading && intervals) {
        add_line(paste, "#           time             counts unit events");
    } else if (has_heading) {
        add_line(paste, " Performance counter stats for './a':");
        add_line(paste, "");
    }
    for (size_t i = 0; i < DC_MAX(intervals, 1); i++) {
        const char *time = intervals ? dc_format(test_pool(), "%6zu.000400100", i + 1) : "";
        for (size_t j = 0; j < listed; j++)
            add_count(paste, events[(first + j) % DC_LENGTH(events)], time);
    }
    if (is_text && !intervals && below(paste, 2)) {
        add_line(paste, "");
        add_line(paste, "       0.412345678 seconds time elapsed");
    }
}

static bool has_reading(const struct dc_reading *reading, const struct count *count)
{
    return reading->value == count->value &&
           fabs(100.0 * (double)reading->running / (double)reading->enabled - count->percent) <
               0.01;
}

static bool was_read(const struct dc_dataset *dataset, const struct count *count)
{
    dc_each (series, &dataset->series) {
        if (!dc_same((*series)->key.event, count->event))
            continue;
        dc_each (reading, &(*series)->readings)
            if (has_reading(reading, count))
                return true;
        dc_each (interval, &(*series)->intervals)
            if (has_reading(&interval->reading, count))
                return true;
    }
    return false;
}

/* cmocka cuts a long message short. */
#define fail_with(text, ...)                                                                       \
    do {                                                                                           \
        fputs(text, stderr);                                                                       \
        fail_msg(__VA_ARGS__);                                                                     \
    } while (0)

/* Whether it was read. */
static bool check_paste(uint64_t seed, bool rough)
{
    static const char *const between[] = {"", "```", "On the server:", "took 1,234 cycles",
                                          "12 files"};
    struct paste paste = {.random = dc_random_seed(seed, rough), .rough = rough, .magnitude = 20};
    for (size_t blocks = 1 + below(&paste, 4); blocks--; paste.magnitude *= 100) {
        add_block(&paste);
        dc_append(test_pool(), &paste.lines, "");
        dc_append(test_pool(), &paste.lines, between[below(&paste, rough ? 5 : 3)]);
    }
    const char *text = dc_format(test_pool(), "%s\n", dc_join(test_pool(), &paste.lines, "\n"));
    struct dc_error error;
    const struct dc_dataset *dataset = try_import(text, strlen(text), &error);
    size_t refused = dataset ? 0 : strtoul(error.cause + strlen("input:"), NULL, 10);
    dc_each (count, &paste.counts) {
        if (rough && count->line <= refused && refused <= count->last_line)
            return false;
        if (dataset && !was_read(dataset, count))
            fail_with(text, "seed %" PRIu64 ": line %zu was not read", seed, count->line);
    }
    if (!dataset)
        fail_with(text, "seed %" PRIu64 ": %s", seed, error.cause);
    return true;
}

static uint64_t seeds(void)
{
    const char *text = getenv("IMPORT_SEEDS");
    return text ? strtoull(text, NULL, 10) : 500;
}

static void any_form_is_read_behind_any_indent_or_log(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(); seed++)
        check_paste(seed, false);
}

static void what_is_not_read_is_refused_at_its_line(void **state)
{
    (void)state;
    uint64_t read = 0;
    for (uint64_t seed = 0; seed < seeds(); seed++)
        read += check_paste(seed, true);
    assert_true(read > seeds() * 2 / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_form_is_read_behind_any_indent_or_log),
        cmocka_unit_test(what_is_not_read_is_refused_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
