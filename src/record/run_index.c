#include "record/run_index.h"

#include <inttypes.h>

#include "base/number.h"
#include "record/fold.h"

#define SEE_COMPARE "Their runs can't be pooled. Put them side by side with 'detcount compare'."

static bool are_sibling_shards(struct dc_pool *pool, const struct dc_header *a,
                               const struct dc_header *b)
{
    return a->shards > 1 && a->shards == b->shards && !dc_header_difference(pool, a, b);
}

static int check_poolable(struct dc_pool *pool, const struct dc_result_set *earlier,
                          const struct dc_header *header, struct dc_error *error)
{
    if (dc_same(earlier->header.id, header->id)) {
        dc_fail(error, DC_USAGE, "it holds the same runs as %s", earlier->name);
        return dc_remedy(error, "Give each file once, or its runs would count twice.");
    }
    /* A cluster runs the shards of one experiment on like machines with different names. */
    const char *ignored = header->shards > 1 ? "host" : NULL;
    const char *difference =
        dc_pairs_difference(pool, &header->machine, &earlier->header.machine, ignored);
    if (difference) {
        dc_fail(error, DC_USAGE, "it is from a different machine than %s (%s)", earlier->name,
                difference);
        return dc_remedy(error, SEE_COMPARE);
    }
    if (header->shard == earlier->header.shard &&
        are_sibling_shards(pool, header, &earlier->header)) {
        dc_fail(error, DC_USAGE, "it is shard %" PRIu64 "/%" PRIu64 ", and so is %s", header->shard,
                header->shards, earlier->name);
        return dc_remedy(error, "Give each shard once.");
    }
    return 0;
}

/* What must agree, beside the key, for two files' rows to be one. */
static dc_pairs method_of(struct dc_pool *pool, const struct dc_series *series)
{
    dc_pairs method = {0};
    dc_append(pool, &method, {"command", series->method.command});
    dc_append(pool, &method, {"controls", series->method.controls});
    dc_append(pool, &method, {"source", series->method.source});
    dc_append(pool, &method, {"the turn", series->method.first_slice_ns ? "lengthening" : "fixed"});
    return method;
}

static struct dc_series *adopt_row(struct dc_dataset *dataset, const struct dc_series *row,
                                   struct dc_error *error)
{
    struct dc_series *series = dc_dataset_find(dataset, &row->key);
    if (!series) {
        series = dc_dataset_series(dataset, &row->key, row->method.source);
        *series = *row;
        series->truth = DC_TRUTH_TWIN;
        return series;
    }
    const dc_pairs ours = method_of(dataset->pool, row), theirs = method_of(dataset->pool, series);
    const char *difference = dc_pairs_difference(dataset->pool, &ours, &theirs, NULL);
    if (difference) {
        dc_fail(error, DC_USAGE, "'%s' was measured differently in an earlier file (%s)",
                row->key.workload, difference);
        dc_remedy(error, SEE_COMPARE);
        return NULL;
    }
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
    dc_each (earlier, &dataset->run_index->sets)
        if (check_poolable(pool, *earlier, header, error))
            return NULL;

    struct dc_result_set *results = dc_new(pool, struct dc_result_set, 1);
    results->header = *header;
    results->name = dc_strdup(pool, name);
    results->series = dc_new(pool, struct dc_series *, header->rows.len);
    for (size_t i = 0; i < header->rows.len; i++) {
        results->series[i] = adopt_row(dataset, &header->rows.at[i].series, error);
        if (!results->series[i])
            return NULL;
    }
    results->done = dc_new(pool, bool *, header->passes.len);
    for (size_t pass = 0; pass < header->passes.len; pass++) {
        results->done[pass] = dc_new(pool, bool, header->passes.at[pass].rounds);
        for (uint64_t round = 0; round < header->passes.at[pass].rounds; round++)
            results->planned += dc_header_has_run(header, pass, round);
    }
    if (!dataset->machine.len)
        dataset->machine = header->machine;
    dc_findings_merge(pool, &dataset->findings, &header->findings);
    add_all_once(pool, &dataset->notes, &header->notes);
    add_all_once(pool, &dataset->warnings, &header->warnings);
    add_all_once(pool, &dataset->derive, &header->derive);
    add_all_once(pool, &dataset->expect, &header->expect);
    dc_append(pool, &dataset->run_index->sets, results);
    return results;
}

static bool has_sound_shape(const struct dc_run *run, size_t rows)
{
    bool sound = run->entries.len == (run->outcome.ending == DC_EXITED ? rows : 0);
    dc_each (entry, &run->entries)
        sound &= entry->counts.len && entry->marks.len == run->marks.len * entry->counts.len;
    return sound;
}

/* The kernel charges time by ticks, hence the wide margin. */
static bool work_escaped(const struct dc_run *run, const struct dc_series *first)
{
    uint64_t counted = run->clock_ns;
    dc_each (entry, &run->entries)
        counted = DC_MAX(counted, entry->counts.at[0].enabled);
    return dc_same(first->method.source, DC_SOURCE_PERF_EVENT) && !first->method.system_wide &&
           run->outcome.user_ns > counted + counted / 2 + 20 * DC_MS;
}

int dc_result_set_add(struct dc_dataset *dataset, struct dc_result_set *results,
                      const struct dc_run *run, struct dc_error *error)
{
    const struct dc_header *header = &results->header;
    if (!dc_header_has_run(header, run->pass, run->round) ||
        !has_sound_shape(run, header->passes.at[run->pass].rows.len))
        return dc_fail(error, DC_USAGE, "this run does not fit the experiment in the header");
    if (results->done[run->pass][run->round])
        return dc_fail(error, DC_USAGE, "this run stands in the file twice");
    results->done[run->pass][run->round] = true;
    results->present++;

    const dc_indexes *rows = &header->passes.at[run->pass].rows;
    bool exited = run->outcome.ending == DC_EXITED;
    for (size_t i = 0; i < rows->len; i++) {
        struct dc_series *series = results->series[rows->at[i]];
        if (exited)
            dc_fold(dataset, series, header->rows.at[rows->at[i]].combine, run,
                    &run->entries.at[i]);
        else
            series->failed++;
    }
    dataset->runs++;
    results->failed[run->outcome.ending] += !exited;
    results->nonzero_exits += exited && run->outcome.code;
    results->with_survivors += exited && run->outcome.left_running;
    results->with_escapes += exited && rows->len && work_escaped(run, results->series[rows->at[0]]);
    return 0;
}

static void note_missing_shards(struct dc_pool *pool, const struct dc_run_index *run_index,
                                struct dc_result_set *const *results, dc_strings *notes)
{
    const struct dc_header *header = &(*results)->header;
    bool *seen = dc_new(pool, bool, header->shards + 1);
    dc_each (other, &run_index->sets) {
        if (!are_sibling_shards(pool, header, &(*other)->header))
            continue;
        if (other < results)
            return;
        seen[(*other)->header.shard] = true;
    }
    dc_strings missing = {0};
    for (uint64_t shard = 1; shard <= header->shards; shard++)
        if (!seen[shard])
            dc_append(pool, &missing,
                      dc_format(pool, "%" PRIu64 "/%" PRIu64, shard, header->shards));
    if (missing.len)
        dc_add_once(pool, notes,
                    "This is part of an experiment: shard%s %s %s missing. Give 'detcount report' "
                    "the files of all shards.",
                    dc_plural(missing.len), dc_join_prose(pool, &missing, 50),
                    missing.len == 1 ? "is" : "are");
}

static void note_runs(struct dc_pool *pool, dc_strings *notes, uint64_t runs, uint64_t of,
                      const char *what)
{
    if (runs)
        dc_add_once(pool, notes, "In %" PRIu64 " of %" PRIu64 " run%s %s", runs, of, dc_plural(of),
                    what);
}

void dc_run_warnings(const struct dc_dataset *dataset, dc_strings *notes)
{
    struct dc_pool *pool = dataset->pool;
    struct dc_result_set all = {0};
    if (!dataset->run_index)
        return;
    dc_each (each, &dataset->run_index->sets) {
        const struct dc_result_set *results = *each;
        all.present += results->present;
        all.nonzero_exits += results->nonzero_exits;
        all.with_survivors += results->with_survivors;
        all.with_escapes += results->with_escapes;
        for (size_t i = 0; i < DC_LENGTH(all.failed); i++)
            all.failed[i] += results->failed[i];
    }
    note_runs(pool, notes, all.nonzero_exits, all.present,
              "the workload exited with a status other than 0. They count like any other, as "
              "--ignore-failure asks.");
    note_runs(pool, notes, all.failed[DC_KILLED], all.present,
              "the workload was killed by a signal. They are left out; --show-output may say why.");
    note_runs(pool, notes, all.failed[DC_TIMED_OUT], all.present,
              "the workload timed out. They are left out, so the rest lean to the quick side; "
              "raise --timeout to keep them.");
    note_runs(pool, notes, all.failed[DC_STOPPED], all.present,
              "the workload was stopped by a signal and not continued. They are left out.");
    note_runs(pool, notes, all.with_survivors, all.present,
              "the command ended with children still running. What they would have done is not "
              "counted, and they were killed. Make the command wait for them.");
    note_runs(pool, notes, all.with_escapes, all.present,
              "the workload used CPU time that the counters did not see, so the counts are too "
              "low. The kernel drops counters at a set-uid program such as sudo: run detcount as "
              "that user instead.");
}

void dc_run_index_notes(const struct dc_dataset *dataset, dc_strings *notes)
{
    struct dc_pool *pool = dataset->pool;
    if (!dataset->run_index)
        return;
    dc_each (each, &dataset->run_index->sets) {
        const struct dc_result_set *results = *each;
        if (results->header.shards > 1)
            note_missing_shards(pool, dataset->run_index, each, notes);
        if (results->present < results->planned)
            dc_add_once(pool, notes,
                        "%s is unfinished, with %" PRIu64 " of its %" PRIu64
                        " runs. If it was saved, the same command with --resume does the rest.",
                        dataset->run_index->sets.len > 1 ? results->name : "The experiment",
                        results->present, results->planned);
    }
    dc_run_warnings(dataset, notes);
}
