#include "record/run_index.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "record/fold.h"

#define SEE_COMPARE "Their runs can't be pooled. Put them side by side with 'detcount compare'."

static int check_poolable(struct dc_pool *pool, const struct dc_result_set *earlier,
                          const struct dc_header *header, struct dc_error *error)
{
    if (dc_same(earlier->header.id, header->id)) {
        dc_fail(error, DC_USAGE, "it holds the same runs as %s", earlier->name);
        return dc_remedy(error, "Give each file once, or its runs would count twice.");
    }
    const char *difference = dc_header_machine_difference(pool, header, &earlier->header);
    if (difference) {
        dc_fail(error, DC_USAGE, "it is from a different machine than %s (%s)", earlier->name,
                difference);
        return dc_remedy(error, SEE_COMPARE);
    }
    if (header->shard == earlier->header.shard &&
        dc_header_is_sibling_shard(pool, header, &earlier->header)) {
        dc_fail(error, DC_USAGE, "it is shard %" PRIu64 "/%" PRIu64 ", and so is %s", header->shard,
                header->shards, earlier->name);
        return dc_remedy(error, "Give each shard once.");
    }
    return 0;
}

static const char *shard_name(struct dc_pool *pool, const struct dc_header *header)
{
    return dc_format(pool, "%" PRIu64 "/%" PRIu64, header->shard, header->shards);
}

/* The earlier sets agree among themselves, so a few stand for all. */
static int check_against_earlier(struct dc_pool *pool, const struct dc_run_index *index,
                                 const struct dc_header *header, struct dc_error *error)
{
    const struct dc_result_set *others[] = {dc_map_get(&index->by_id, header->id),
                                            index->sets.len ? index->sets.at[0] : NULL,
                                            index->of_other_host};
    for (size_t i = 0; i < DC_LENGTH(others); i++)
        if (others[i] && check_poolable(pool, others[i], header, error))
            return -1;
    for (const struct dc_result_set *other = dc_map_get(&index->by_shard, shard_name(pool, header));
         other; other = other->same_shard)
        if (check_poolable(pool, other, header, error))
            return -1;
    return 0;
}

static void index_set(struct dc_pool *pool, struct dc_run_index *index,
                      struct dc_result_set *results)
{
    const struct dc_header *header = &results->header;
    results->number = index->sets.len;
    dc_append(pool, &index->sets, results);
    dc_map_add(pool, &index->by_id, header->id)->value = results;
    if (dc_pairs_difference(pool, &header->machine, &index->sets.at[0]->header.machine, NULL))
        index->of_other_host = results;
    if (header->shards > 1) {
        struct dc_map_entry *entry = dc_map_add(pool, &index->by_shard, shard_name(pool, header));
        results->same_shard = entry->value;
        entry->value = results;
    }
}

/* An alias joins an earlier file's row, unless another row of its own file has `taken` that. */
static struct dc_series *find_earlier(struct dc_dataset *dataset, const struct dc_key *key,
                                      struct dc_map *taken)
{
    struct dc_series *series = dc_dataset_find_alias(dataset, key);
    if (!series || dc_same(series->key.event, key->event))
        return series;
    if (dc_map_find(taken, &series->key))
        return NULL;
    dc_map_add(dataset->pool, taken, &series->key);
    return series;
}

/* Rows of one event are pooled, or are each other's truth, so they must be of one workload. */
static struct dc_series *first_of_event(struct dc_dataset *dataset, struct dc_series *series)
{
    struct dc_key key = dc_key_without(&series->key, DC_ROLE_ROTATION);
    key.set = NULL;
    key.mux = key.copy = 0;
    struct dc_map *events = &dataset->run_index->events;
    events->type = &dc_key_map;
    struct dc_map_entry *entry = dc_map_add(dataset->pool, events, &key);
    if (!entry->value) {
        entry->key = memcpy(dc_new(dataset->pool, struct dc_key, 1), &key, sizeof(key));
        entry->value = series;
    }
    return entry->value;
}

static int pool_method(struct dc_dataset *dataset, struct dc_series *series,
                       const struct dc_series *other, unsigned refused, struct dc_error *error)
{
    struct dc_series *first = first_of_event(dataset, series);
    const char *difference = dc_series_pool_method(dataset, series, other, refused);
    if (!difference && first != series)
        difference = dc_series_pool_method(dataset, first, other, DC_ROLE_IDENTITY);
    if (!difference)
        return 0;
    dc_fail(error, DC_USAGE, "'%.300s' was measured differently in earlier runs (%s)",
            series->key.workload, difference);
    return dc_remedy(error, SEE_COMPARE);
}

static struct dc_series *adopt_row(struct dc_dataset *dataset, const struct dc_series *row,
                                   struct dc_map *taken, struct dc_error *error)
{
    struct dc_series *series = find_earlier(dataset, &row->key, taken);
    if (!series) {
        series = dc_dataset_series(dataset, &row->key, row->method.source);
        *series = *row;
        series->truth = DC_TRUTH_TWIN;
    }
    if (pool_method(dataset, series, row, DC_ROLES_OF_POOLING, error))
        return NULL;
    if (row->status == DC_STATUS_OK && series->status != DC_STATUS_OK) {
        series->status = DC_STATUS_OK;
        series->why = row->why;
    }
    series->method.has_intervals |= row->method.has_intervals;
    return series;
}

static void add_all_once(struct dc_pool *pool, dc_strings *list, const dc_strings *more)
{
    dc_each (text, more)
        dc_add_once(pool, list, "%s", *text);
}

struct dc_result_set *dc_result_set_open(struct dc_dataset *dataset, const struct dc_header *header,
                                         const char *name, struct dc_error *error)
{
    struct dc_pool *pool = dataset->pool;
    if (!dataset->run_index)
        dataset->run_index = dc_new(pool, struct dc_run_index, 1);
    if (check_against_earlier(pool, dataset->run_index, header, error))
        return NULL;

    struct dc_result_set *results = dc_new(pool, struct dc_result_set, 1);
    results->header = *header;
    results->name = dc_strdup(pool, name);
    results->series = dc_new(pool, struct dc_series *, header->rows.len);
    struct dc_map taken = {.type = &dc_key_map};
    dc_each (row, &header->rows)
        dc_map_add(pool, &taken, &row->series.key);
    for (size_t i = 0; i < header->rows.len; i++) {
        results->series[i] = adopt_row(dataset, &header->rows.at[i].series, &taken, error);
        if (!results->series[i])
            return NULL;
    }
    dc_map_clear(&taken);
    for (size_t i = 0; i < header->rows.len; i++)
        if (dc_parts_follow(dataset, &dataset->run_index->parts, results->series[i], error))
            return NULL;
    results->passes = dc_new(pool, struct dc_pass_runs, header->passes.len);
    for (size_t pass = 0; pass < header->passes.len; pass++) {
        struct dc_pass_runs *runs = &results->passes[pass];
        const struct dc_header_pass *planned = &header->passes.at[pass];
        uint64_t shards = header->shards;
        uint64_t first = (header->shard - 1 + shards - planned->first_shard % shards) % shards;
        runs->missing = (planned->rounds + shards - 1 - first) / shards;
        runs->done = dc_new(pool, bool, planned->rounds);
        results->planned += runs->missing;
    }
    if (!dataset->machine.len)
        dataset->machine = header->machine;
    add_all_once(pool, &dataset->derive, &header->derive);
    dc_metrics_merge(pool, &dataset->metrics, &header->metrics);
    dc_each (metric, &dataset->metrics)
        (*metric)->is_saved = true;
    dc_pairs_add_missing(pool, &dataset->constants, &header->constants);
    add_all_once(pool, &dataset->expect, &header->expect);
    index_set(pool, dataset->run_index, results);
    return results;
}

static bool has_sound_shape(const struct dc_run *run, size_t rows)
{
    bool sound = run->entries.len == (run->outcome.ending == DC_EXITED ? rows : 0);
    dc_each (entry, &run->entries)
        sound &= entry->counts.len && entry->marks.len == run->marks.len * entry->counts.len;
    return sound;
}

static bool has_sound_functions(const struct dc_result_set *results, const struct dc_run *run)
{
    const size_t *row = results->header.passes.at[run->pass].rows.at;
    dc_each (entry, &run->entries) {
        const struct dc_series *series = results->series[*row++];
        bool is_count = series->key.mux == DC_MUX_OFF && series->method.scale == 1;
        if (series->method.by_function && !(is_count && dc_functions_add_up(entry)))
            return false;
    }
    return true;
}

int dc_result_set_identify(struct dc_dataset *dataset, const struct dc_result_set *results,
                           const struct dc_run *run, struct dc_error *error)
{
    const dc_indexes *rows = &results->header.passes.at[run->pass].rows;
    for (size_t i = 0; i < rows->len; i++) {
        struct dc_series *series = results->series[rows->at[i]];
        if (run->identity && pool_method(dataset, series, run->identity, DC_ROLE_IDENTITY, error))
            return -1;
        if (i < run->entries.len &&
            dc_parts_admit(dataset, &dataset->run_index->parts, series, &run->entries.at[i], error))
            return -1;
    }
    return 0;
}

uint64_t dc_round_of(const struct dc_run_index *index, uint32_t run)
{
    return run < index->runs.len ? index->runs.at[run].round : 0;
}

uint64_t dc_wall_time_of(const struct dc_run_index *index, uint32_t run)
{
    return index && run < index->runs.len ? index->runs.at[run].wall_ns : 0;
}

static void note_run(struct dc_dataset *dataset, const struct dc_result_set *results,
                     const struct dc_run *run)
{
    struct dc_run_index *index = dataset->run_index;
    while (index->runs.len <= dataset->runs)
        dc_append(dataset->pool, &index->runs, {0});
    index->runs.at[dataset->runs] = (struct dc_run_facts){
        (uint64_t)(results->number + 1) << 32 | run->round, run->outcome.wall_ns, run->switch_ns};
}

int dc_result_set_add(struct dc_dataset *dataset, struct dc_result_set *results,
                      const struct dc_run *run, struct dc_error *error)
{
    const struct dc_header *header = &results->header;
    if (!dc_header_has_run(header, run->pass, run->round) ||
        !has_sound_shape(run, header->passes.at[run->pass].rows.len))
        return dc_fail(error, DC_USAGE, "this run does not fit the experiment in the header");
    if (!has_sound_functions(results, run))
        return dc_fail(error, DC_USAGE, "this run's functions don't add up to its counts");
    struct dc_pass_runs *runs = &results->passes[run->pass];
    if (runs->done[run->round])
        return dc_fail(error, DC_USAGE, "this run is in the file twice");
    const dc_indexes *rows = &header->passes.at[run->pass].rows;
    if (dc_result_set_identify(dataset, results, run, error))
        return -1;
    runs->done[run->round] = true;
    runs->missing--;
    results->present++;

    bool exited = run->outcome.ending == DC_EXITED, follows_tasks = false, has_window = false;
    for (size_t i = 0; i < rows->len; i++) {
        struct dc_series *series = results->series[rows->at[i]];
        follows_tasks |=
            dc_same(series->method.source, DC_SOURCE_PERF_EVENT) && !series->method.system_wide;
        has_window |= series->method.window != NULL;
        enum dc_combine combine = header->rows.at[rows->at[i]].combine;
        size_t kept = series->readings.len;
        if (exited)
            dc_fold(dataset, series, combine, run, &run->entries.at[i]);
        else
            series->failed++;
        dc_parts_fold(dataset, series, combine, run,
                      series->readings.len > kept ? &run->entries.at[i] : NULL);
    }
    note_run(dataset, results, run);
    dataset->runs++;
    results->exited += exited;
    /* Time outside a window is not lost time. */
    uint64_t counted = has_window ? run->outcome.user_ns : dc_run_counted_time(run);
    runs->warnings |=
        dc_run_tally_add(&dataset->run_index->tally, run, follows_tasks ? counted : DC_NEVER);
    return 0;
}
