/* What perf script lists for a file from perf stat record: totals as read(2) gave them. */
#include <string.h>

#include "base/number.h"
#include "event/event.h"
#include "import/cumulative.h"
#include "import/digits.h"
#include "import/forms.h"
#include "import/names.h"

enum { CPU, THREAD, VAL, ENA, RUN, TIME, NUMBERS };
#define MAX_COPIES 256
#define ANY UINT64_MAX /* printed as -1 */

struct counter {
    struct dc_key key;
    uint64_t cpu, thread;
    struct dc_progress progress;
    uint64_t time;
};

struct listing {
    struct dc_reader *reader;
    struct dc_names names;
    DC_ARRAY(struct counter) counters;
    uint64_t time;
    bool repeating; /* past the first time, so every event is known */
    size_t runs;
};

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

static const char *place_of(struct dc_pool *pool, const struct counter *counter, bool by_thread)
{
    dc_strings parts = {0};
    if (counter->cpu != ANY)
        dc_append(pool, &parts, dc_format(pool, "CPU%ju", (uintmax_t)counter->cpu));
    if (by_thread)
        dc_append(pool, &parts, dc_format(pool, "thread %ju", (uintmax_t)counter->thread));
    return parts.len ? dc_join(pool, &parts, " ") : NULL;
}

static int store_run(struct listing *listing)
{
    struct dc_reader *reader = listing->reader;
    uint64_t thread = ANY;
    bool several_threads = false;
    dc_each (counter, &listing->counters) {
        thread = thread == ANY ? counter->thread : thread;
        several_threads |= counter->thread != ANY && counter->thread != thread;
    }
    dc_each (counter, &listing->counters) {
        struct dc_key *key = &counter->key;
        struct dc_reading *total = &counter->progress.total;
        key->place = place_of(reader->pool, counter, several_threads && counter->thread != ANY);
        key->mux = dc_mux_of(total);
        total->run = reader->dataset->runs;
        bool is_clock = dc_same(key->event, "task-clock") || dc_same(key->event, "cpu-clock");
        struct dc_series *series = dc_reader_series(reader, key, is_clock ? "ns" : NULL, NULL);
        if (!series)
            return -1;
        dc_reader_add(reader, series, *total, &counter->progress.intervals);
    }
    reader->dataset->runs += listing->counters.len > 0;
    listing->runs += listing->counters.len > 0;
    listing->counters.len = 0;
    listing->time = 0;
    listing->repeating = false;
    dc_names_release(&listing->names);
    return 0;
}

/* An event that comes again at one time is another copy. */
static struct counter *find_counter(struct listing *listing, const uint64_t *numbers,
                                    const char *event)
{
    struct dc_pool *pool = listing->reader->pool;
    for (unsigned copy = 0; copy < MAX_COPIES; copy++) {
        size_t number;
        dc_names_add_bytes(pool, &listing->names, numbers, 2 * sizeof(*numbers));
        dc_names_add_bytes(pool, &listing->names, &copy, sizeof(copy));
        dc_names_add_text(pool, &listing->names, event);
        if (dc_names_finish(pool, &listing->names, &number)) {
            struct dc_key key = {.workload = DC_UNNAMED, .set = "default", .copy = copy};
            dc_event_split_privilege(pool, dc_strdup(pool, event), &key.event, &key.privilege);
            dc_append(pool, &listing->counters,
                      {.key = key, .cpu = numbers[CPU], .thread = numbers[THREAD]});
        }
        struct counter *counter = &listing->counters.at[number];
        if (!counter->progress.started || counter->time != numbers[TIME])
            return counter;
    }
    return NULL;
}

static int take_row(struct listing *listing, const uint64_t *numbers, const char *event)
{
    struct dc_reader *reader = listing->reader;
    if (numbers[TIME] < listing->time && store_run(listing) < 0)
        return -1;
    struct counter *counter = find_counter(listing, numbers, event);
    if (!counter)
        return dc_refuse(reader, "Keep perf script's header line before each run.",
                         "%s comes more than the limit of %d times at one time", event, MAX_COPIES);
    if (dc_reader_check_room(reader, listing->counters.len - 1) < 0)
        return -1;
    listing->repeating |= counter->progress.started;
    counter->time = listing->time = numbers[TIME];
    struct dc_reading total = {
        .value = dc_scale(numbers[VAL], numbers[ENA], numbers[RUN]),
        .raw = numbers[VAL],
        .enabled = numbers[ENA],
        .running = numbers[RUN],
    };
    return dc_progress_advance(reader, &counter->progress, (double)numbers[TIME] / DC_SECOND, total,
                               1);
}

static int take_line(struct listing *listing)
{
    struct dc_reader *reader = listing->reader;
    char *text = reader->line.text;
    if (dc_perf_script_recognise(text))
        return store_run(listing);
    uint64_t numbers[NUMBERS];
    size_t found = parse_numbers(&text, numbers);
    if (found < 2)
        return 0;
    const char *event = dc_trim(text);
    size_t known = listing->counters.len;
    if (found == NUMBERS && *event) {
        /* A last line without its end may have lost part of its name, which would then be new. */
        if (*reader->line.ending || !listing->repeating ||
            (find_counter(listing, numbers, event) && listing->counters.len == known))
            return take_row(listing, numbers, event);
        listing->counters.len = known;
    }
    if (*reader->line.ending)
        return dc_refuse(reader, "Mend or remove the line.",
                         "expected CPU, THREAD, VAL, ENA, RUN, TIME and EVENT");
    dc_note_cut_line(reader);
    return 0;
}

int dc_perf_script_read(struct dc_reader *reader)
{
    struct listing listing = {.reader = reader};
    size_t header = reader->line.number;
    int got;
    while ((got = dc_reader_next(reader)) > 0)
        if (take_line(&listing) < 0)
            return -1;
    if (got < 0 || store_run(&listing) < 0)
        return -1;
    if (listing.runs)
        return 0;
    reader->line.number = header;
    return dc_refuse(reader, "Record with perf stat record, and then run perf script.",
                     "no counts follow perf script's header");
}
