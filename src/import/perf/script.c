/* What perf script lists for a file from perf stat record: totals as read(2) gave them. */
#include <string.h>

#include "base/number.h"
#include "event/event.h"
#include "import/cumulative.h"
#include "import/digits.h"
#include "import/forms.h"

enum { CPU, THREAD, VAL, ENA, RUN, TIME, NUMBERS };
#define MAX_COPIES 256
#define ANY UINT64_MAX /* printed as -1 */

struct script_counter {
    const char *event; /* as printed */
    uint64_t cpu, thread;
    unsigned copy; /* with those three, its key */
    struct dc_totals_so_far totals;
    uint64_t time;
};

struct script {
    struct dc_reader *reader;
    struct dc_pool *pool;   /* lasts for one run */
    struct dc_map counters; /* of that run */
    uint64_t time;
    bool repeating; /* past the first time, so every event is known */
    size_t runs;
};

static uint64_t hash_counter(const void *key)
{
    const struct script_counter *counter = key;
    const uint64_t numbers[] = {counter->cpu, counter->thread, counter->copy};
    return dc_hash_text(dc_hash_bytes(0, numbers, sizeof(numbers)), counter->event);
}

static bool same_counter(const void *first, const void *second)
{
    const struct script_counter *a = first, *b = second;
    return a->cpu == b->cpu && a->thread == b->thread && a->copy == b->copy &&
           dc_same(a->event, b->event);
}

static void start_run(struct script *script)
{
    static const struct dc_map_type by_counter = {hash_counter, same_counter};
    *script = (struct script){.reader = script->reader,
                              .pool = dc_pool_new(),
                              .counters.type = &by_counter,
                              .runs = script->runs};
}

bool dc_perf_script_recognise(const char *line)
{
    static const char *const words[] = {"CPU", "THREAD", "VAL", "ENA", "RUN", "TIME", "EVENT"};
    for (size_t i = 0; i < DC_LENGTH(words); i++) {
        line += strspn(line, " \t");
        if (!dc_starts_with(line, words[i]))
            return false;
        line += strlen(words[i]);
    }
    return true;
}

/* How many numbers start the line. The event follows if there are all of them. */
static size_t parse_numbers(char **text, uint64_t *numbers)
{
    for (size_t i = 0; i < NUMBERS; i++) {
        char *at = *text + strspn(*text, " \t");
        struct dc_digits number = {.value = ANY, .length = 2};
        if (!(i <= THREAD && dc_starts_with(at, "-1")) && !dc_scan_plain(at, &number))
            return i;
        if (number.decimals || number.value > ANY || !strchr(" \t", at[number.length]))
            return i;
        numbers[i] = (uint64_t)number.value;
        *text = at + number.length;
    }
    return NUMBERS;
}

static const char *place_of(struct dc_pool *pool, const struct script_counter *counter,
                            bool by_thread)
{
    dc_strings parts = {0};
    if (counter->cpu != ANY)
        dc_append(pool, &parts, dc_format(pool, "CPU%ju", (uintmax_t)counter->cpu));
    if (by_thread)
        dc_append(pool, &parts, dc_format(pool, "thread %ju", (uintmax_t)counter->thread));
    return parts.len ? dc_join(pool, &parts, " ") : NULL;
}

static int store_counter(struct script *script, struct script_counter *counter, bool by_thread)
{
    struct dc_reader *reader = script->reader;
    struct dc_reading total = counter->totals.total;
    total.run = reader->dataset->runs;
    struct dc_key key = {
        .workload = DC_UNNAMED,
        .set = "default",
        .copy = counter->copy,
        .mux = dc_mux_of(&total),
        .place = place_of(script->pool, counter, by_thread && counter->thread != ANY),
    };
    dc_event_split_privilege(script->pool, counter->event, &key.event, &key.privilege);
    bool is_clock = dc_same(key.event, "task-clock") || dc_same(key.event, "cpu-clock");
    struct dc_series *series =
        dc_reader_series(reader, &key, total.run, is_clock ? "ns" : NULL, NULL);
    if (!series)
        return -1;
    dc_reader_add(reader, series, total, &counter->totals.intervals);
    return 0;
}

static int store_run(struct script *script)
{
    if (!script->counters.entries.len)
        return 0;
    uint64_t thread = ANY;
    bool several_threads = false;
    dc_each (entry, &script->counters.entries) {
        const struct script_counter *counter = entry->value;
        thread = thread == ANY ? counter->thread : thread;
        several_threads |= counter->thread != ANY && counter->thread != thread;
    }
    dc_each (entry, &script->counters.entries)
        if (store_counter(script, entry->value, several_threads) < 0)
            return -1;
    script->reader->dataset->runs++;
    script->runs++;
    dc_pool_free(script->pool);
    start_run(script);
    return 0;
}

/* An event that comes again at one time is another copy. NULL if it is new, with `key` set. */
static struct script_counter *find_counter(const struct script *script, const uint64_t *numbers,
                                           const char *event, struct script_counter *key)
{
    *key = (struct script_counter){.event = event, .cpu = numbers[CPU], .thread = numbers[THREAD]};
    for (;; key->copy++) {
        struct script_counter *counter = dc_map_get(&script->counters, key);
        if (!counter || counter->time != numbers[TIME])
            return counter;
    }
}

static int take_row(struct script *script, const uint64_t *numbers, const char *event)
{
    struct dc_reader *reader = script->reader;
    if (numbers[TIME] < script->time && store_run(script) < 0)
        return -1;
    struct script_counter key, *counter = find_counter(script, numbers, event, &key);
    if (key.copy == MAX_COPIES)
        return dc_refuse(reader, "Keep perf script's header line before each run.",
                         "%s comes more than the limit of %d times at one time", event, MAX_COPIES);
    if (!counter) {
        if (dc_reader_check_room(reader, script->counters.entries.len) < 0)
            return -1;
        counter = dc_new(script->pool, struct script_counter, 1);
        *counter = key;
        counter->event = dc_strdup(script->pool, event);
        dc_map_add(script->pool, &script->counters, counter)->value = counter;
    }
    script->repeating |= counter->totals.started;
    counter->time = script->time = numbers[TIME];
    struct dc_reading total = {
        .value = dc_scale(numbers[VAL], numbers[ENA], numbers[RUN]),
        .raw = numbers[VAL],
        .enabled = numbers[ENA],
        .running = numbers[RUN],
    };
    return dc_totals_advance(reader, &counter->totals, (double)numbers[TIME] / DC_SECOND, total, 1);
}

static int take_line(struct script *script)
{
    struct dc_reader *reader = script->reader;
    char *text = reader->line.text;
    if (dc_perf_script_recognise(text))
        return store_run(script);
    uint64_t numbers[NUMBERS];
    size_t found = parse_numbers(&text, numbers);
    if (found < NUMBERS && dc_perf_stat_recognise(reader->line.text))
        return dc_refuse(reader, "Keep one of the two, or put each in a file of its own.",
                         "perf stat's own output follows perf script's listing");
    if (found < 2)
        return 0;
    const char *event = dc_trim(text);
    struct script_counter key;
    /* A last line without its end may have lost part of its name, which would then be new. */
    if (found == NUMBERS && *event &&
        (*reader->line.ending || !script->repeating || find_counter(script, numbers, event, &key)))
        return take_row(script, numbers, event);
    if (*reader->line.ending)
        return dc_refuse(reader, "Fix or remove the line.",
                         "expected CPU, THREAD, VAL, ENA, RUN, TIME and EVENT");
    dc_note_cut_line(reader);
    return 0;
}

static int read_runs(struct script *script)
{
    int got;
    while ((got = dc_reader_next(script->reader)) > 0)
        if (take_line(script) < 0)
            return -1;
    return got < 0 ? -1 : store_run(script);
}

int dc_perf_script_read(struct dc_reader *reader)
{
    struct script script = {.reader = reader};
    size_t header = reader->line.number;
    start_run(&script);
    int result = read_runs(&script);
    dc_pool_free(script.pool);
    if (result < 0 || script.runs)
        return result;
    reader->line.number = header;
    return dc_refuse(reader, "Record with perf stat record, and then run perf script.",
                     "no counts follow perf script's header");
}
