#include "record/parts.h"

#include <math.h>

#include "record/fold.h"

/* The rows of one configuration that are split by region, or those that are split by thread. */
struct part_group {
    struct dc_key key; /* the configuration, with "" for its region or its thread */
    struct dc_map rows, names;
};

static const char *name_of(const char *region, const char *thread)
{
    return region ? region : thread;
}

static struct part_group *group_of(struct dc_dataset *dataset, struct dc_part_index *index,
                                   const struct dc_key *row, bool by_region)
{
    const struct dc_key key = {.workload = row->workload,
                               .parameters = row->parameters,
                               .region = by_region ? "" : NULL,
                               .thread = by_region ? NULL : ""};
    index->groups.type = &dc_key_map;
    struct dc_map_entry *entry = dc_map_add(dataset->pool, &index->groups, &key);
    if (!entry->value) {
        struct part_group *group = dc_new(dataset->pool, struct part_group, 1);
        *group = (struct part_group){.key = key, .rows.type = &dc_key_map};
        entry->key = &group->key;
        entry->value = group;
    }
    return entry->value;
}

/* A run may bring the identity, so this is done anew for each. */
static void take_method(struct dc_series *series, const struct dc_series *whole)
{
    series->method = whole->method;
    series->method.has_intervals = series->method.by_function = false;
    series->method.by_region = series->method.by_thread = false;
    series->why = whole->why;
}

/* For a run that never entered the region, or had no such thread. */
static void add_zero(struct dc_dataset *dataset, struct dc_series *series,
                     const struct dc_series *whole, size_t reading)
{
    dc_append(dataset->pool, &series->readings, {.run = whole->readings.at[reading].run});
    if (!isnan(dc_series_truth(whole, reading)))
        dc_series_set_truth(dataset, series, 0);
    if (series->key.region)
        dc_series_set_calls(dataset, series, (struct dc_calls){0, 0});
}

static int add_row(struct dc_dataset *dataset, const struct part_group *group,
                   struct dc_series *whole, const char *name, struct dc_error *error)
{
    struct dc_key key = whole->key;
    *(group->key.region ? &key.region : &key.thread) = name;
    if (dc_dataset_find(dataset, &key)) {
        dc_fail(error, DC_USAGE, "%.300s is in an earlier file of another kind",
                dc_key_label(dataset->pool, &key));
        return dc_remedy(error, "Report them separately, or use 'detcount compare'.");
    }
    if (dataset->series.len >= DC_MAX_SERIES) {
        dc_fail(error, DC_USAGE,
                "with its regions and threads, the report would be over the limit of %d rows",
                DC_MAX_SERIES);
        return dc_remedy(error, "Measure fewer events, or use fewer names.");
    }
    struct dc_series *series = dc_dataset_series(dataset, &key, whole->method.source);
    take_method(series, whole);
    series->failed = whole->failed;
    for (size_t i = 0; i < whole->readings.len; i++)
        add_zero(dataset, series, whole, i);
    dc_append(dataset->pool, &whole->parts, series);
    return 0;
}

static int join(struct dc_dataset *dataset, struct part_group *group, struct dc_series *whole,
                struct dc_error *error)
{
    if (dc_map_find(&group->rows, &whole->key))
        return 0;
    dc_map_add(dataset->pool, &group->rows, &whole->key)->value = whole;
    dc_each (name, &group->names.entries)
        if (add_row(dataset, group, whole, name->key, error))
            return -1;
    return 0;
}

static bool is_split(const struct dc_series *whole, bool by_region)
{
    return whole->status == DC_STATUS_OK && !whole->key.region && !whole->key.thread &&
           (by_region ? whole->method.by_region : whole->method.by_thread);
}

int dc_parts_follow(struct dc_dataset *dataset, struct dc_part_index *index,
                    struct dc_series *whole, struct dc_error *error)
{
    for (int by_region = 1; by_region >= 0; by_region--)
        if (is_split(whole, by_region) &&
            join(dataset, group_of(dataset, index, &whole->key, by_region), whole, error))
            return -1;
    return 0;
}

/* Two maps, for threads and for regions, from a name to its part. False if a name comes twice. */
static bool map_parts(struct dc_pool *pool, const struct dc_entry *entry, struct dc_map maps[2])
{
    dc_each (part, &entry->parts)
        dc_map_add(pool, &maps[part->region != NULL], name_of(part->region, part->thread))->value =
            part;
    return maps[0].entries.len + maps[1].entries.len == entry->parts.len;
}

static bool has_sound_parts(struct dc_pool *pool, const struct dc_series *whole,
                            const struct dc_entry *entry)
{
    struct dc_map maps[2] = {0};
    bool sound = map_parts(pool, entry, maps);
    dc_each (part, &entry->parts)
        sound &= !part->region != !part->thread && is_split(whole, part->region) &&
                 *name_of(part->region, part->thread);
    dc_map_clear(&maps[0]);
    dc_map_clear(&maps[1]);
    return sound;
}

int dc_parts_admit(struct dc_dataset *dataset, struct dc_part_index *index, struct dc_series *whole,
                   const struct dc_entry *entry, struct dc_error *error)
{
    if (!has_sound_parts(dataset->pool, whole, entry))
        return dc_fail(error, DC_USAGE, "this run's regions or threads don't fit its rows");
    dc_each (part, &entry->parts) {
        struct part_group *group = group_of(dataset, index, &whole->key, part->region);
        const char *name = name_of(part->region, part->thread);
        if (dc_map_find(&group->names, name))
            continue;
        name = dc_strdup(dataset->pool, name);
        dc_map_add(dataset->pool, &group->names, name);
        dc_each (row, &group->rows.entries)
            if (add_row(dataset, group, row->value, name, error))
                return -1;
    }
    return 0;
}

static struct dc_reason why_spoilt(struct dc_pool *pool, const struct dc_series *series,
                                   const struct dc_part *part)
{
    const char *name = name_of(part->region, part->thread);
    if (!part->unbalanced)
        return (struct dc_reason){
            dc_format(pool, "Some of the %s '%s' was not counted, so it has no count.",
                      part->region ? "region" : "thread", name),
            "The program must not close descriptors that it did not open, run out "
            "of them, or use a marker in a signal handler."};
    if (series->method.probed)
        return (struct dc_reason){
            dc_format(pool,
                      "A call of '%s' did not return, so it has no count. That happens at an "
                      "exit, an exec, a longjmp or an exception.",
                      name),
            "Name a function that it calls, or the one that catches the exception."};
    return (struct dc_reason){dc_format(pool,
                                        "The region '%s' has a begin without its end, or an end "
                                        "without its begin, so it has no count.",
                                        name),
                              "End it in the thread that began it, before that exits or execs."};
}

/* Its other runs go too: those that are left would be the ones in which it did least. */
static void spoil(struct dc_dataset *dataset, struct dc_series *series, const struct dc_part *part)
{
    struct dc_pool *pool = dataset->pool;
    struct dc_reason why = why_spoilt(pool, series, part);
    struct dc_finding *finding = dc_finding_add(
        pool, &dataset->findings, part->unbalanced ? DC_CODE_UNBALANCED : DC_CODE_PART_LOST,
        why.text, why.remedy);
    dc_finding_cover(pool, finding, &series->key);
    series->is_spoilt = true;
    series->failed += series->readings.len;
    series->readings.len = series->truths.len = series->run_intervals.len = series->calls.len = 0;
}

/* A copy less the overhead, which is taken from one descriptor after another. */
static dc_counts less_overhead(struct dc_pool *pool, const dc_counts *counts, uint64_t overhead)
{
    dc_counts net = {0};
    dc_each (count, counts) {
        uint64_t taken = DC_MIN(count->raw, overhead);
        dc_append(pool, &net, {count->raw - taken, count->enabled, count->running});
        overhead -= taken;
    }
    return net;
}

static void fold_part(struct dc_dataset *dataset, struct dc_pool *scratch, struct dc_series *series,
                      enum dc_combine combine, const struct dc_run *run, const struct dc_part *part)
{
    const struct dc_run share = {.outcome = run->outcome,
                                 .clock_ns = part->clock_ns,
                                 .turns_ns = part->turns_ns,
                                 .time = run->time};
    const struct dc_entry net = {
        .counts = less_overhead(scratch, &part->entry.counts, part->overhead),
        .twin = less_overhead(scratch, &part->entry.twin, part->twin_overhead),
        .turns = part->entry.turns,
    };
    size_t before = series->readings.len;
    dc_fold(dataset, series, combine, &share, &net);
    if (!part->region || series->readings.len == before)
        return;
    const struct dc_reading *reading = &series->readings.at[before];
    uint64_t taken = 0;
    for (size_t i = 0; i < net.counts.len; i++)
        taken += part->entry.counts.at[i].raw - net.counts.at[i].raw;
    long double scaled = combine == DC_COMBINE_UNSCALED && reading->running
                             ? taken
                             : dc_scale(taken, reading->enabled, reading->running);
    dc_series_set_calls(
        dataset, series,
        (struct dc_calls){(double)part->calls, (double)scaled * series->method.scale});
}

/* Such as a thread that slept through the run. */
static bool never_ran(const struct dc_part *part)
{
    bool ran = part->calls || part->clock_ns;
    dc_each (count, &part->entry.counts)
        ran |= count->raw || count->enabled;
    return !ran;
}

void dc_parts_fold(struct dc_dataset *dataset, const struct dc_series *whole,
                   enum dc_combine combine, const struct dc_run *run, const struct dc_entry *entry)
{
    if (!whole->parts.len)
        return;
    struct dc_pool *scratch = dc_pool_new();
    struct dc_map maps[2] = {0};
    if (entry)
        map_parts(scratch, entry, maps);
    dc_each (each, &whole->parts) {
        struct dc_series *series = *each;
        const struct dc_key *key = &series->key;
        const struct dc_part *part =
            dc_map_get(&maps[key->region != NULL], name_of(key->region, key->thread));
        take_method(series, whole);
        if (part && (part->unbalanced || part->lost) && !series->is_spoilt)
            spoil(dataset, series, part);
        if (!entry || series->is_spoilt)
            series->failed++;
        else if (!part || never_ran(part))
            add_zero(dataset, series, whole, whole->readings.len - 1);
        else
            fold_part(dataset, scratch, series, combine, run, part);
    }
    dc_pool_free(scratch);
}
