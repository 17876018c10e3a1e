/* The intervals of perf stat -I, summed as they come. */
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "import/perf/runs.h"

/* Between a multiplexed sum and a count that may be its summary. */
#define MAX_RESCALING 4

/* Of one copy of a listing, which is its key. */
struct sum {
    const struct dc_perf_listing *listing;
    unsigned copy;
    struct dc_perf_entry entry;
    double implied_enabled; /* by the printed shares, which may be over 100% */
    size_t intervals;       /* in which it had a line */
    bool has_gap;
};

struct dc_perf_trace {
    struct dc_pool *pool;
    struct dc_map sums;
    dc_perf_entries interval; /* the lines of the latest */
    double time, previous_time, first_time, longest;
    size_t intervals;
};

/* What the other events of an interval tell about one whose own line says too little. */
struct peers {
    double wall, enabled; /* ns */
    bool multiplexed;
};

static struct peers survey(const struct dc_perf_trace *trace)
{
    struct peers peers = {.wall = fmin((trace->time - trace->previous_time) * DC_SECOND, 1e18)};
    dc_each (entry, &trace->interval) {
        peers.enabled = fmax(peers.enabled, (double)entry->reading.enabled);
        peers.multiplexed |= entry->share < 1 && entry->state == DC_PERF_COUNTED;
    }
    return peers;
}

/* perf prints <not counted> both for a task that slept and for an event that had no turn. */
static bool slept(const struct dc_perf_entry *entry, const struct peers *peers)
{
    if (entry->state != DC_PERF_NOT_COUNTED)
        return false;
    return isnan(entry->share) ? !peers->multiplexed || entry->label->may_idle : entry->share >= 1;
}

/* Fills in the times of one interval, and gives the time enabled that its share implies. */
static double settle_times(struct dc_reading *reading, const struct dc_perf_entry *entry,
                           const struct peers *peers)
{
    if (slept(entry, peers)) {
        reading->value = 0;
        reading->running = 0;
        return 0;
    }
    if (reading->flags & DC_READING_NO_TIMES) {
        double share = isnan(entry->share) ? 1 : fmin(entry->share, 2);
        reading->running = isnan(reading->value) ? 0 : (uint64_t)fmax(share * peers->wall + 0.5, 1);
        return peers->wall;
    }
    if (reading->enabled || entry->share >= 1)
        return (double)reading->enabled;
    double running = (double)reading->running;
    return peers->enabled > running ? peers->enabled : fmax(peers->wall, 200 * running);
}

static void add_to_sum(struct dc_dataset *dataset, struct sum *sum,
                       const struct dc_perf_entry *entry, const struct peers *peers, double time)
{
    struct dc_reading *total = &sum->entry.reading, part = entry->reading;
    sum->intervals++;
    if (entry->state == DC_PERF_NOT_SUPPORTED)
        return;
    sum->implied_enabled += settle_times(&part, entry, peers);
    /* A share over 100% is time that perf booked to a neighbouring interval, so it carries over. */
    double owed = fmin(sum->implied_enabled - (double)total->enabled + 0.5, 0x1p62);
    part.enabled = DC_MAX(part.running, (uint64_t)fmax(owed, 0));
    total->enabled += part.enabled;
    total->running += part.running;
    total->flags |= part.flags;
    sum->entry.repeated |= entry->repeated;
    sum->has_gap |= isnan(part.value);
    if (entry->state == DC_PERF_COUNTED)
        sum->entry.label = entry->label;
    sum->entry.state = DC_MIN(sum->entry.state, entry->state);
    if (!isnan(part.value))
        total->value += part.value;
    if (dataset->keep_intervals)
        dc_append(dataset->pool, &sum->entry.intervals, {part, time});
}

static uint64_t hash_sum(const void *key)
{
    const struct sum *sum = key;
    return dc_hash_number(dc_hash_number(0, (uintptr_t)sum->listing), sum->copy);
}

static bool same_sum(const void *first, const void *second)
{
    const struct sum *a = first, *b = second;
    return a->listing == b->listing && a->copy == b->copy;
}

static struct sum *find_sum(struct dc_perf_runs *runs, const struct dc_perf_entry *entry)
{
    struct dc_perf_trace *trace = runs->trace;
    struct sum key = {.listing = entry->label->listing, .copy = dc_perf_count_copy(runs, entry)};
    struct sum *sum = dc_map_get(&trace->sums, &key);
    if (!sum) {
        sum = dc_new(trace->pool, struct sum, 1);
        *sum = key;
        sum->entry = *entry;
        sum->entry.reading = (struct dc_reading){0};
        dc_map_add(trace->pool, &trace->sums, sum)->value = sum;
    }
    return sum;
}

static int close_interval(struct dc_perf_runs *runs)
{
    struct dc_perf_trace *trace = runs->trace;
    struct peers peers = survey(trace);
    runs->round++;
    dc_each (entry, &trace->interval)
        add_to_sum(runs->reader->dataset, find_sum(runs, entry), entry, &peers, trace->time);
    if (trace->intervals++)
        trace->longest = fmax(trace->longest, trace->time - trace->previous_time);
    trace->previous_time = trace->time;
    trace->interval.len = 0;
    return dc_reader_check_room(runs->reader, trace->sums.entries.len - 1);
}

int dc_perf_trace_add(struct dc_perf_runs *runs, const struct dc_perf_entry *entry, double time)
{
    if (!runs->trace) {
        static const struct dc_map_type by_copy = {hash_sum, same_sum};
        struct dc_pool *pool = runs->reader->pool;
        runs->trace = dc_new(pool, struct dc_perf_trace, 1);
        *runs->trace = (struct dc_perf_trace){
            .pool = pool, .sums.type = &by_copy, .time = time, .first_time = time};
    }
    struct dc_perf_trace *trace = runs->trace;
    if (time != trace->time && close_interval(runs) < 0)
        return -1;
    trace->time = time;
    dc_append(trace->pool, &trace->interval, *entry);
    return dc_reader_check_room(runs->reader, trace->interval.len - 1);
}

double dc_perf_trace_time(const struct dc_perf_runs *runs)
{
    return runs->trace ? runs->trace->time : NAN;
}

bool dc_perf_trace_has_passed(const struct dc_perf_runs *runs, double time)
{
    return runs->trace && time != runs->trace->first_time;
}

/* A multiplexed count is scaled once in the summary but in each interval here, so they differ. */
static bool agrees(const struct sum *sum, const struct dc_perf_entry *total)
{
    const struct dc_reading *ours = &sum->entry.reading, *theirs = &total->reading;
    if (total->state != DC_PERF_COUNTED)
        return true;
    if (!((ours->flags | theirs->flags) & DC_READING_NO_TIMES))
        return fabs((double)ours->running - (double)theirs->running) <=
               1e-6 * (double)ours->running;
    long double rounding =
        (long double)sum->intervals *
        (ours->value == floorl(ours->value) && theirs->value == floorl(theirs->value) ? 0 : 0.01L);
    if (ours->running != ours->enabled)
        return sum->has_gap || (ours->value <= MAX_RESCALING * theirs->value &&
                                theirs->value <= MAX_RESCALING * ours->value);
    return fabsl(ours->value - theirs->value) <= rounding + 1e-4L * ours->value;
}

/* How many of the waiting entries are the trace's --summary: one for each sum, or none. */
static size_t summary_length(const struct dc_perf_runs *runs)
{
    const struct dc_perf_trace *trace = runs->trace;
    size_t marked = 0;
    while (marked < runs->entries.len && runs->entries.at[marked].is_total)
        marked++;
    if (marked || runs->entries.len < trace->sums.entries.len)
        return marked;
    for (size_t i = 0; i < trace->sums.entries.len; i++) {
        const struct sum *sum = trace->sums.entries.at[i].value;
        const struct dc_perf_entry *total = &runs->entries.at[i];
        /* The tool's own clocks are not summed by perf. */
        bool comparable =
            !runs->repeated && !total->repeated && !dc_ends_with(total->label->event, "_time");
        if (sum->listing != total->label->listing || (comparable && !agrees(sum, total)))
            return 0;
    }
    return trace->sums.entries.len;
}

/* Gives the command that the summary names, if it is about this run alone. */
static const char *drop_summary(struct dc_perf_runs *runs)
{
    size_t length = summary_length(runs);
    if (runs->entries.len && !length)
        dc_reader_finding(
            runs->reader, DC_CODE_INPUT_DOUBTFUL,
            "If they are the summary, some intervals are missing: keep only the summary.",
            "In %s, counts without a time follow intervals that do not add up to them, so they "
            "were read as another run.",
            runs->reader->name);
    runs->entries.len -= length;
    for (size_t i = 0; i < runs->entries.len; i++)
        runs->entries.at[i] = runs->entries.at[i + length];
    return length && !runs->repeated ? runs->command : NULL;
}

static struct dc_perf_entry finish_sum(struct dc_perf_runs *runs, const struct sum *sum)
{
    struct dc_perf_entry entry = sum->entry;
    const char *place = entry.label->place;
    /* perf leaves out the threads that counted nothing. */
    bool is_thread =
        place && dc_perf_place_kind((struct dc_span){place, strlen(place)}) == DC_PLACE_THREAD;
    bool missing = sum->intervals < runs->trace->intervals && !is_thread;
    if (missing && entry.state != DC_PERF_NOT_SUPPORTED)
        entry.finding = dc_reader_finding(
            runs->reader, DC_CODE_CUT_SHORT, "If the file was cut short, remove its last interval.",
            "Some events are missing from some intervals of %s, so their sums are partial.",
            runs->reader->name);
    if (entry.repeated)
        dc_reader_finding(
            runs->reader, DC_CODE_PERF_SUMMARY, "Record it again without -r.",
            "%s was recorded with both -I and -r, where some releases of perf print running "
            "averages in place of each interval's count.",
            runs->reader->name);
    if (sum->has_gap && entry.state != DC_PERF_COUNTED)
        entry.reading.value = NAN;
    else if (sum->has_gap || missing)
        entry.reading.flags |= DC_READING_PARTIAL;
    return entry;
}

static void free_trace(struct dc_perf_trace *trace)
{
    dc_each (sum, &trace->sums.entries)
        dc_release(sum->value);
    dc_map_clear(&trace->sums);
    dc_release(trace->interval.at);
    dc_release(trace);
}

int dc_perf_trace_finish(struct dc_perf_runs *runs)
{
    struct dc_perf_trace *trace = runs->trace;
    if (!trace)
        return 0;
    if (close_interval(runs) < 0)
        return -1;
    if (trace->intervals > 2 && trace->first_time > 1 + 2.5 * trace->longest)
        dc_reader_finding(
            runs->reader, DC_CODE_INPUT_DOUBTFUL, NULL,
            "The first interval of a run in %s ends at %.3f s, long after the start. If earlier "
            "lines were removed, the sums cover only the part that is left.",
            runs->reader->name, trace->first_time);
    const char *command = drop_summary(runs);
    dc_perf_entries *sums = &trace->interval;
    dc_each (sum, &trace->sums.entries)
        dc_append(trace->pool, sums, finish_sum(runs, sum->value));
    int result = dc_perf_store(runs, sums->at, sums->len, command, false);
    free_trace(trace);
    runs->trace = NULL;
    return result;
}
