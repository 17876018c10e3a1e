#include "analysis/metric/derive.h"

#include "analysis/metric/rows.h"
#include "formula/constants.h"
#include "record/run_index.h"

int dc_dataset_select_metrics(struct dc_dataset *dataset, const struct dc_metric_request *request,
                              struct dc_error *error)
{
    struct dc_pool *pool = dataset->pool;
    dc_pairs constants = {0};
    dc_pairs_add_missing(pool, &constants, &request->constants);
    dc_pairs_add_missing(pool, &constants, &dataset->constants);
    dataset->constants = constants;
    if (!request->names.len && !request->files.len)
        return 0;
    const struct dc_machine *machine = dc_machine_from_environment(pool);
    bool all_cpus = false;
    dc_each (series, &dataset->series)
        all_cpus |= (*series)->method.system_wide;
    dataset->assumed = dc_machine_constants(pool, machine, all_cpus);
    dc_pairs here = dc_machine_fingerprint(pool, machine);
    dataset->is_of_this_processor =
        dc_same(dc_pairs_find(&here, "cpu"), dc_pairs_find(&dataset->machine, "cpu"));
    return dc_metrics_select(pool, request, machine, &dataset->metrics, error);
}

void dc_dataset_share_formulas(struct dc_dataset *dataset, const struct dc_dataset *other)
{
    dataset->derive = other->derive;
    dataset->metrics = other->metrics;
    dataset->constants = other->constants;
    dataset->assumed = other->assumed;
    dataset->is_of_this_processor = other->is_of_this_processor;
}

static const char *dataset_constant(void *context, const char *name)
{
    static const struct dc_metric any;
    static const struct dc_formula of_a_metric = {.metric = &any};
    struct dc_event_index *index = context;
    const char *value = dc_pairs_find(&index->dataset->constants, name);
    const char *sought = dc_constant_argument(index->pool, name, "has_event");
    const char *counted = dc_constant_argument(index->pool, name, "source_count"), *event;
    if (value || (!sought && !counted))
        return value ? value : dc_pairs_find(&index->dataset->assumed, name);
    dc_event_split_privilege(index->pool, sought ? sought : counted, &event,
                             &(enum dc_privilege){0});
    dc_series_list rows = dc_series_called(index, &of_a_metric, event);
    dc_each (row, &rows)
        if ((*row)->status == DC_STATUS_OK && (sought || (*row)->method.encodings.len))
            return dc_format(index->pool, "%zu", sought ? 1 : (*row)->method.encodings.len);
    return sought ? "0" : NULL;
}

int dc_dataset_formulas(struct dc_pool *pool, const struct dc_dataset *dataset,
                        dc_formulas *formulas, struct dc_left_out *left_out, struct dc_error *error)
{
    struct dc_event_index index = {.pool = pool, .dataset = dataset};
    const struct dc_formula_scope scope = {&dataset->metrics, dataset_constant, &index};
    dc_each (metric, &dataset->metrics) {
        if (!(*metric)->is_shown)
            continue;
        struct dc_formula *formula = dc_new(pool, struct dc_formula, 1);
        if (dc_metric_compile(pool, *metric, &scope, formula, error) == 0)
            dc_append(pool, formulas, formula);
        else if (dc_leave_out(pool, left_out, *metric, error))
            return -1;
    }
    return dc_formulas_add(pool, &dataset->derive, formulas, error);
}

/* The counts may be from another machine than the one that had to answer for them. */
static void note_assumptions(struct dc_dataset *dataset, const struct dc_formula *formula,
                             const dc_derived_list *results)
{
    struct dc_pool *pool = dataset->pool;
    dc_pairs assumed = {0};
    dc_each (constant, &formula->constants)
        if (*constant->name == '#' && !dc_pairs_find(&dataset->constants, constant->name))
            dc_append(pool, &assumed, *constant);
    bool is_foreign = formula->metric && !formula->metric->is_saved &&
                      dc_same(formula->metric->from, DC_FROM_PERF) &&
                      !dataset->is_of_this_processor;
    dc_each (result, results) {
        const struct dc_key *key = &(*result)->series->key;
        if (assumed.len)
            dc_finding_add_row(
                pool, &dataset->findings, DC_CODE_FORMULA_ASSUMED, key,
                dc_format(
                    pool,
                    "the counts don't say what their machine was like, so this one's %s stood in.",
                    dc_pairs_text(pool, &assumed)),
                "Give the right values with --constant NAME=VALUE.");
        if (is_foreign)
            dc_finding_add_row(pool, &dataset->findings, DC_CODE_FORMULA_ASSUMED, key,
                               "the formula is perf's for this processor, and the counts may be "
                               "from another.",
                               "If they are, give --metric-file that processor's formulas.");
    }
}

/* 1 if its rows are there already, as in a readings table; 0 if the name is free; or -1. */
static int find_namesake(struct dc_deriver *deriver, const struct dc_formula *formula,
                         struct dc_error *error)
{
    struct dc_dataset *dataset = deriver->dataset;
    dc_series_list namesakes = dc_series_called(&deriver->index, formula, formula->name);
    int found = 0;
    dc_each (each, &namesakes) {
        const struct dc_series *series = *each;
        const char *text = series->method.formula;
        /* Each core type has a metric of the name. */
        if (!dc_same(series->key.event, formula->name) ||
            dc_map_find(&deriver->results, &series->key))
            continue;
        if (!dc_is_derived(series) || (text && !dc_same(text, formula->text))) {
            dc_fail(error, DC_USAGE, "a row has that name already");
            return dc_remedy(error, "Give the formula another name.");
        }
        if (!text)
            dc_finding_add_row(dataset->pool, &dataset->findings, DC_CODE_FORMULA_ASSUMED,
                               &series->key,
                               "the file has these rows already, from a formula that it does not "
                               "name, and they are kept.",
                               "To work them out again, give the formula another name.");
        found = 1;
    }
    return found;
}

static int refuse_unpaired(struct dc_pool *pool, const struct dc_formula *formula,
                           struct dc_error *error)
{
    enum { MAX_NAMES = 4 };
    dc_strings names = {0};
    bool any_narrowed = false;
    dc_each (operand, &formula->operands) {
        dc_append(pool, &names, operand->text);
        any_narrowed |= operand->is_narrowed;
    }
    dc_fail(error, DC_USAGE, "%.600s were never counted in one run%s",
            dc_join_prose(pool, &names, MAX_NAMES), any_narrowed ? "" : " at one privilege");
    return dc_remedy(error,
                     "Put them in one set and give the formula to 'detcount run', which then "
                     "keeps them together. To mix privileges, write :u or :k in -e too, "
                     "with --privilege all.");
}

static int derive_one(struct dc_deriver *deriver, const struct dc_formula *formula,
                      struct dc_error *error)
{
    dc_derived_list results = {0};
    int found = find_namesake(deriver, formula, error);
    if (found)
        return DC_MIN(found, 0);
    if (dc_derive_rows(deriver, formula, &results, error))
        return -1;
    if (deriver->dataset->series.len > DC_MAX_SERIES) {
        dc_fail(error, DC_USAGE, "the report would be over the limit of %d rows", DC_MAX_SERIES);
        return dc_remedy(error, "Ask for fewer formulas at once.");
    }
    note_assumptions(deriver->dataset, formula, &results);
    return results.len ? 0 : refuse_unpaired(deriver->pool, formula, error);
}

static int derive_all(struct dc_deriver *deriver, struct dc_error *error)
{
    struct dc_dataset *dataset = deriver->dataset;
    struct dc_left_out left_out = {0};
    dc_formulas formulas = {0};
    bool is_served = false, is_asked = false; /* a result file opens whatever becomes of its own */
    if (dc_dataset_formulas(deriver->pool, dataset, &formulas, &left_out, error))
        return -1;
    dc_each (metric, &dataset->metrics)
        is_asked |= (*metric)->is_shown && !(*metric)->is_saved;
    dc_each (formula, &formulas) {
        const struct dc_metric *metric = (*formula)->metric;
        if (derive_one(deriver, *formula, error) == 0)
            is_served |= metric != NULL;
        else if (!metric)
            return dc_locate(error, "can't derive %.200s", (*formula)->name);
        else if (dc_leave_out(deriver->pool, &left_out, metric, error))
            return -1;
    }
    return dc_note_left_out(dataset->pool, &left_out, is_served || !is_asked, &dataset->findings,
                            error);
}

int dc_derive(struct dc_dataset *dataset, struct dc_error *error)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_deriver deriver = {
        pool, dataset, {.pool = pool, .dataset = dataset}, .results.type = &dc_key_map};
    size_t known = dataset->findings.len;
    int status = derive_all(&deriver, error);
    /* Doubts about an operand hold for the result. A warning's clause is about its rows only. */
    for (size_t i = 0; deriver.results.entries.len && i < known; i++) {
        struct dc_finding *finding = dataset->findings.at[i];
        if (finding->severity >= (finding->is_clause ? DC_INVALID : DC_WARNING))
            dc_finding_cover_derived(dataset->pool, dataset, finding);
    }
    dc_pool_free(pool);
    return status;
}

/* One made-up round, in which every count is 1. */
static void add_round(struct dc_dataset *dataset, const struct dc_result_set *results)
{
    struct dc_pool *pool = dataset->pool;
    dc_each (pass, &results->header.passes) {
        dc_each (row, &pass->rows)
            dc_append(pool, &results->series[*row]->readings, {.value = 1, .run = dataset->runs});
        dc_append(pool, &dataset->run_index->runs, {.round = 1, .wall_ns = 1});
        dataset->runs++;
    }
}

int dc_derive_check(const struct dc_header *header, struct dc_error *error)
{
    if (!header->derive.len && !header->metrics.len)
        return 0;
    struct dc_dataset *dataset = dc_dataset_new();
    const struct dc_result_set *results = dc_result_set_open(dataset, header, "this run", error);
    if (results)
        add_round(dataset, results);
    int status = results ? dc_derive(dataset, error) : -1;
    dc_dataset_free(dataset);
    return status;
}
