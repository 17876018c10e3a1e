/* What a dataset's result sets have to say, each finding with the rows that it affects. */
#include <inttypes.h>

#include "record/run_index.h"

static void cover_pass(struct dc_pool *pool, struct dc_finding *finding,
                       const struct dc_result_set *results, size_t pass)
{
    dc_each (row, &results->header.passes.at[pass].rows)
        dc_finding_cover(pool, finding, &results->series[*row]->key);
}

static void add_planning(struct dc_pool *pool, const struct dc_result_set *results,
                         struct dc_findings *findings)
{
    dc_each (saved, &results->header.findings) {
        struct dc_finding finding = (*saved)->rows.len ? **saved : dc_finding_without_rows(*saved);
        for (size_t row = 0; !(*saved)->rows.len && row < results->header.rows.len; row++)
            dc_finding_cover(pool, &finding, &results->series[row]->key);
        dc_finding_merge(pool, findings, &finding);
    }
}

/* Which shards of its experiment are there, by number. NULL unless it is the first of them. */
static bool *shards_present(struct dc_pool *pool, const struct dc_run_index *index,
                            struct dc_result_set *const *results)
{
    const struct dc_header *header = &(*results)->header;
    bool *present = NULL;
    if (header->shards == 1)
        return NULL;
    dc_each (other, &index->sets) {
        if (!dc_header_is_sibling_shard(pool, header, &(*other)->header))
            continue;
        if (other < results)
            return NULL;
        present = present ? present : dc_new(pool, bool, header->shards + 1);
        present[(*other)->header.shard] = true;
    }
    return present;
}

static void add_missing_shards(struct dc_pool *pool, const struct dc_result_set *results,
                               const bool *present, struct dc_findings *findings)
{
    const struct dc_header *header = &results->header;
    dc_strings missing = {0};
    for (uint64_t shard = 1; shard <= header->shards; shard++)
        if (!present[shard])
            dc_append(pool, &missing,
                      dc_format(pool, "%" PRIu64 "/%" PRIu64, shard, header->shards));
    if (!missing.len)
        return;
    const char *text = dc_format(pool, "This is part of an experiment: shard%s %s %s missing.",
                                 dc_plural(missing.len), dc_join_prose(pool, &missing, 50),
                                 missing.len == 1 ? "is" : "are");
    struct dc_finding *finding = dc_finding_add(pool, findings, DC_CODE_INCOMPLETE, text,
                                                "Give 'detcount report' the files of all shards.");
    dc_each (pass, &header->passes) {
        bool whole = true;
        for (uint64_t round = 0; whole && round < pass->rounds; round++)
            whole = present[(pass->first_shard + round) % header->shards + 1];
        if (!whole)
            cover_pass(pool, finding, results, (size_t)(pass - header->passes.at));
    }
}

static void cover_unfinished(struct dc_pool *pool, struct dc_finding *finding,
                             const struct dc_result_set *results)
{
    for (size_t pass = 0; pass < results->header.passes.len; pass++)
        if (results->passes[pass].missing)
            cover_pass(pool, finding, results, pass);
}

static void add_missing_runs(struct dc_pool *pool, const struct dc_result_set *results,
                             bool is_alone, struct dc_findings *findings)
{
    if (results->is_cut) {
        const char *text = dc_format(
            pool, "The last line of %s is cut short, so that run is dropped.", results->name);
        cover_unfinished(pool, dc_finding_add(pool, findings, DC_CODE_CUT_SHORT, text, NULL),
                         results);
    }
    if (results->present < results->planned) {
        const char *text = dc_format(
            pool, "%s is unfinished, with %" PRIu64 " of its %" PRIu64 " runs.",
            is_alone ? "The experiment" : results->name, results->present, results->planned);
        const char *remedy = "If it was saved, the same command with --resume does the rest.";
        cover_unfinished(pool, dc_finding_add(pool, findings, DC_CODE_INCOMPLETE, text, remedy),
                         results);
    }
}

static void add_run_warning(struct dc_pool *pool, const struct dc_run_index *index,
                            enum dc_run_warning warning, struct dc_findings *findings)
{
    struct dc_finding *finding = dc_run_tally_finding(pool, &index->tally, warning, findings);
    dc_each (results, &index->sets)
        for (size_t pass = 0; finding && pass < (*results)->header.passes.len; pass++)
            if ((*results)->passes[pass].warnings & 1U << warning)
                cover_pass(pool, finding, *results, pass);
}

void dc_run_index_findings(const struct dc_dataset *dataset, struct dc_findings *findings)
{
    const struct dc_run_index *index = dataset->run_index;
    if (!index)
        return;
    struct dc_pool *pool = dc_pool_new();
    struct dc_findings found = {0};
    dc_each (results, &index->sets)
        add_planning(pool, *results, &found);
    size_t from_planning = found.len;
    dc_each (results, &index->sets) {
        const bool *present = shards_present(pool, index, results);
        if (present)
            add_missing_shards(pool, *results, present, &found);
        add_missing_runs(pool, *results, index->sets.len == 1, &found);
    }
    for (enum dc_run_warning warning = 0; warning < DC_RUN_WARNINGS; warning++)
        add_run_warning(pool, index, warning, &found);

    for (size_t i = 0; i < found.len; i++) {
        struct dc_finding *finding = found.at[i];
        dc_finding_cover_derived(pool, dataset, finding);
        /* What planning said of every row stays so, unless other files brought more rows. */
        if (i < from_planning && !finding->is_clause && finding->rows.len == dataset->series.len)
            finding->rows.len = 0;
    }
    dc_findings_merge(dataset->pool, findings, &found);
    dc_pool_free(pool);
}
