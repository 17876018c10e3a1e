#include "import/perf/runs.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "event/event.h"

/* A multiple of this many ns gives every printed share exactly. */
#define SHARE_STEPS 10000
/* Entries that are compared to tell where a run starts. */
#define LOOK_AHEAD 256

static char *span_text(struct dc_pool *pool, struct dc_span span)
{
    return span.length ? dc_strndup(pool, span.at, span.length) : NULL;
}

static const char *place_text(struct dc_pool *pool, const struct dc_perf_count *count)
{
    const char *place = span_text(pool, count->place), *cgroup = span_text(pool, count->cgroup);
    if (count->bare_cpu)
        place = dc_format(pool, "CPU%s", place);
    if (place && cgroup)
        return dc_format(pool, "%s %s", place, cgroup);
    return place ? place : cgroup;
}

/* Clocks had no unit when they were milliseconds with decimals, and have none again as ns. */
static struct dc_span unit_of(const struct dc_perf_count *count)
{
    struct dc_span name = count->event;
    const char *colon = memchr(name.at, ':', name.length);
    name.length = colon ? (size_t)(colon - name.at) : name.length;
    if (count->unit.length || !(dc_span_is(name, "task-clock") || dc_span_is(name, "cpu-clock")))
        return count->unit;
    const struct dc_digits *value = &count->count;
    bool old = count->state != DC_PERF_COUNTED || value->value != floorl(value->value) ||
               (value->decimals && value->value < 1e4L);
    return old ? (struct dc_span){"msec", 4} : (struct dc_span){"ns", 2};
}

/* On hybrid CPUs, perf prints cycles:u as cpu_core/cycles:u/. */
static const char *event_text(struct dc_pool *pool, struct dc_span event)
{
    /* Whatever put a space after each separator did so between the terms too. */
    dc_strings terms = dc_split(pool, span_text(pool, event), ',');
    const char *text = dc_join(pool, &terms, ","), *colon = strrchr(text, ':');
    size_t letters = colon ? strspn(colon + 1, "ukhpPGHDI") : 0;
    if (!letters || !dc_same(colon + 1 + letters, "/") || strchr(text, '/') > colon)
        return text;
    return dc_format(pool, "%.*s/%.*s", (int)(colon - text), text, (int)letters, colon + 1);
}

static struct dc_perf_label *new_label(struct dc_perf_runs *runs, const struct dc_perf_count *count)
{
    struct dc_pool *pool = runs->reader->pool;
    struct dc_perf_label *label = dc_new(pool, struct dc_perf_label, 1);
    dc_event_split_privilege(pool, event_text(pool, count->event), &label->event,
                             &label->privilege);
    label->unit = span_text(pool, unit_of(count));
    label->place = place_text(pool, count);
    label->may_idle = count->cgroup.length || dc_perf_place_kind(count->place) == DC_PLACE_THREAD;
    const char *row = dc_format(pool, "%s\n%s\n%d", dc_event_canonical(pool, label->event),
                                label->place ? label->place : "", label->privilege);
    struct dc_map_entry *listing = dc_map_add(pool, &runs->listings, row);
    if (!listing->value)
        listing->value = dc_new(pool, struct dc_perf_listing, 1);
    label->listing = listing->value;
    return label;
}

static int find_label(struct dc_perf_runs *runs, const struct dc_perf_count *count,
                      const struct dc_perf_label **label)
{
    struct dc_reader *reader = runs->reader;
    const struct dc_span parts[] = {count->event, unit_of(count), count->place, count->cgroup};
    char spelling[DC_LENGTH(parts) * (DC_MAX_NAME + 1) + 1], *end = spelling;
    for (size_t i = 0; i < DC_LENGTH(parts); i++) {
        if (parts[i].length > DC_MAX_NAME)
            return dc_refuse(reader, "Give the event a short name with its name= term.",
                             "a name is longer than the limit of %d bytes", DC_MAX_NAME);
        if (parts[i].length)
            end = mempcpy(end, parts[i].at, parts[i].length);
        *end++ = '\n';
    }
    *end = '\0';
    *label = dc_map_get(&runs->labels, spelling);
    if (*label)
        return 0;
    struct dc_map_entry *entry =
        dc_map_add(reader->pool, &runs->labels, dc_strdup(reader->pool, spelling));
    *label = entry->value = new_label(runs, count);
    return dc_reader_check_room(reader, runs->labels.entries.len - 1);
}

/* The time enabled may come out below the time running, or stay 0 where the share is 0.00%. */
static struct dc_reading reading_of(const struct dc_perf_count *count)
{
    struct dc_reading reading = {
        .value = count->state == DC_PERF_COUNTED ? count->count.value : NAN,
        .running = count->running,
        .flags = DC_READING_NO_RAW | (count->has_running ? 0 : DC_READING_NO_TIMES),
    };
    if (count->share == 1)
        reading.enabled = count->running;
    else if (count->share > 0)
        reading.enabled = (uint64_t)fmin((double)count->running / count->share + 0.5, 0x1p63);
    return reading;
}

int dc_perf_make_entry(struct dc_perf_runs *runs, const struct dc_perf_count *count,
                       struct dc_perf_entry *entry)
{
    const struct dc_perf_label *label;
    if (find_label(runs, count, &label) < 0)
        return -1;
    *entry = (struct dc_perf_entry){
        .reading = reading_of(count),
        .share = count->share,
        .line = runs->reader->line.number,
        .label = label,
        .state = count->state,
        .repeated = count->repeated,
        .is_total = count->is_total,
    };
    return 0;
}

unsigned dc_perf_count_copy(const struct dc_perf_runs *runs, const struct dc_perf_entry *entry)
{
    struct dc_perf_listing *listing = entry->label->listing;
    if (listing->round != runs->round)
        *listing = (struct dc_perf_listing){.round = runs->round};
    return listing->copies++;
}

/* Whether the entries from `at` on list again those from `start`, as far as the file goes. */
static bool starts_over(const struct dc_perf_runs *runs, size_t start, size_t at)
{
    const struct dc_perf_entry *entries = runs->entries.at;
    size_t i = 0;
    for (; start + i < at && at + i < runs->entries.len && i < LOOK_AHEAD; i++)
        if (entries[start + i].label->listing != entries[at + i].label->listing)
            return false;
    return start + i == at || i > 1;
}

/* Whether two entries could have had one time enabled, given how perf rounds their shares. */
static bool within_rounding(const struct dc_perf_entry *a, const struct dc_perf_entry *b)
{
    double slack = 0;
    for (const struct dc_perf_entry *one = a; one; one = one == a ? b : NULL)
        if (one->share != 1) /* some releases cut the percentage to a whole number */
            slack += (fabs(remainder(one->share, 0.01)) < 1e-9 ? 0.01 : 0.00005) / one->share;
    return fabs((double)a->reading.enabled / (double)b->reading.enabled - 1) <= slack;
}

/* What the times enabled say, where the entries from `at` on repeat those from `start`. */
enum timing { UNTIMED, ALIKE, DIFFERENT };

static enum timing compare_times(const struct dc_perf_runs *runs, size_t start, size_t at)
{
    enum timing timing = UNTIMED;
    for (size_t i = 0; start + i < at && i < LOOK_AHEAD; i++) {
        const struct dc_perf_entry *earlier = &runs->entries.at[start + i];
        const struct dc_perf_entry *again =
            at + i < runs->entries.len ? &runs->entries.at[at + i] : NULL;
        if (!earlier->reading.enabled)
            continue;
        if (again && again->reading.enabled && !within_rounding(earlier, again))
            return DIFFERENT;
        timing = ALIKE;
    }
    return timing;
}

/*
 * Without headings, an event that comes again was either listed twice or measured in another run.
 * The copies of one run have the same time enabled, and runs repeat the whole list.
 */
static bool starts_run(struct dc_perf_runs *runs, size_t start, size_t first, size_t at,
                       bool has_copies)
{
    const struct dc_perf_entry *earlier = &runs->entries.at[first], *again = &runs->entries.at[at];
    bool timed = earlier->reading.enabled && again->reading.enabled;
    if (again->after_foreign)
        return true;
    if (timed && earlier->reading.enabled == again->reading.enabled)
        return false;
    double apart =
        timed ? fabs((double)earlier->reading.enabled / (double)again->reading.enabled - 1) : 0;
    /* With -a, each event is started and stopped on its own, some microseconds after the last. */
    if (timed && !within_rounding(earlier, again) && apart > 0.001)
        return !runs->marked || starts_over(runs, start, at);
    if (runs->marked || !starts_over(runs, start, at))
        return false;
    /* One or two events would not have been multiplexed on their own. */
    enum timing timing = compare_times(runs, start, at);
    bool copy = timing == ALIKE && (has_copies || at - start <= 2);
    if (again->state == DC_PERF_COUNTED && (at - start == 1 || timing == ALIKE))
        dc_reader_finding(
            runs->reader, DC_CODE_INPUT_DOUBTFUL,
            "To leave no doubt, put \"# started on\" before each run, as perf stat -o FILE "
            "--append does.",
            "%s repeats its events with nothing to tell runs apart, so each repeat was read as "
            "another %s.",
            runs->reader->name, copy ? "copy in the same run" : "run");
    return !copy;
}

static size_t end_of_run(struct dc_perf_runs *runs, size_t start)
{
    bool has_copies = false;
    runs->round++;
    for (size_t at = start; at < runs->entries.len && !runs->command; at++) {
        struct dc_perf_listing *listing = runs->entries.at[at].label->listing;
        if (!dc_perf_count_copy(runs, &runs->entries.at[at]))
            listing->first = at;
        else if (starts_run(runs, start, listing->first, at, has_copies))
            return at;
        else
            has_copies = true;
    }
    return runs->entries.len;
}

/* Gives each whole count times that agree with its printed share. */
static void settle_times(struct dc_perf_entry *entries, size_t count, double elapsed)
{
    uint64_t steps = (uint64_t)ceil(fmin(elapsed, 1e9) * DC_SECOND / SHARE_STEPS);
    uint64_t whole = steps ? steps * SHARE_STEPS : DC_NOMINAL_TIME;
    bool any_counted = false;
    for (size_t i = 0; i < count; i++)
        any_counted |= entries[i].state == DC_PERF_COUNTED;
    for (struct dc_perf_entry *entry = entries; entry < entries + count; entry++) {
        struct dc_reading *reading = &entry->reading;
        bool counted = entry->state == DC_PERF_COUNTED;
        if (reading->enabled) {
            reading->enabled = DC_MAX(reading->enabled, reading->running);
            continue;
        }
        /* Old releases print no share beside <not counted>, whether it had no turn or slept. */
        bool slept = !any_counted || entry->label->may_idle;
        double share = isnan(entry->share) ? counted || slept : fmin(entry->share, 1);
        if (!counted && share == 1)
            continue;
        reading->flags |= DC_READING_NO_TIMES;
        reading->enabled = whole;
        reading->running = counted ? (uint64_t)fmax(round(share * (double)whole), 1) : 0;
    }
}

int dc_perf_flush(struct dc_perf_runs *runs)
{
    if (dc_perf_trace_finish(runs) < 0)
        return -1;
    for (size_t start = 0, end; start < runs->entries.len; start = end) {
        end = end_of_run(runs, start);
        struct dc_perf_entry *entries = runs->entries.at + start;
        settle_times(entries, end - start, end == runs->entries.len ? runs->elapsed : 0);
        if (dc_perf_store(runs, entries, end - start, runs->command, runs->repeated) < 0)
            return -1;
    }
    while (runs->printed.len)
        dc_release(runs->printed.at[--runs->printed.len].name);
    runs->entries.len = runs->printed_stored = 0;
    dc_release((char *)runs->command);
    runs->command = NULL;
    runs->repeated = runs->marked = false;
    runs->elapsed = 0;
    return 0;
}

bool dc_perf_is_waiting(const struct dc_perf_runs *runs, const struct dc_perf_entry *entry)
{
    return entry->label->listing->waiting == runs->stored + 1;
}

int dc_perf_add(struct dc_perf_runs *runs, const struct dc_perf_entry *entry, double time)
{
    if (isnan(time)) {
        entry->label->listing->waiting = runs->stored + 1;
        dc_append(runs->reader->pool, &runs->entries, *entry);
        return runs->command ? dc_reader_check_room(runs->reader, runs->entries.len - 1) : 0;
    }
    if ((runs->entries.len || time < dc_perf_trace_time(runs)) && dc_perf_flush(runs) < 0)
        return -1;
    return dc_perf_trace_add(runs, entry, time);
}
