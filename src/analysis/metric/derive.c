#include "analysis/metric/derive.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/drift.h"
#include "analysis/metric/findings.h"
#include "event/event.h"

typedef DC_ARRAY(struct dc_series *) series_list;

/* One side of a formula, and the series that it names. */
struct operand {
    const char *event;
    bool narrowed;
    bool has_all; /* one of its series counts at every privilege */
    enum dc_privilege privilege;
    series_list series;
};

struct operand_reading {
    uint32_t run;
    size_t order; /* of its series in the operand */
    size_t reading;
};

/* The dataset's first `count` series, in lists by the canonical name of their event. */
struct event_index {
    struct dc_pool *pool;
    struct dc_map lists;
    size_t count;
};

struct derivation {
    struct dc_dataset *dataset;
    struct event_index *index;
    struct dc_pool *scratch;
    struct dc_formula formula;
    struct operand left, right;
    DC_ARRAY(struct operand_reading) by_run; /* the right side's readings, sorted by run */
    dc_derived_list results;
};

static bool is_derived(const struct dc_series *series)
{
    return dc_same(series->method.source, DC_SOURCE_DERIVED);
}

static void add_to_list(struct dc_pool *pool, struct dc_map *lists, const void *key,
                        struct dc_series *series)
{
    struct dc_map_entry *entry = dc_map_add(pool, lists, key);
    if (!entry->value)
        entry->value = dc_new(pool, series_list, 1);
    dc_append(pool, (series_list *)entry->value, series);
}

static series_list list_of(const struct dc_map *lists, const void *key)
{
    const series_list *list = dc_map_get(lists, key);
    return list ? *list : (series_list){0};
}

/* The series of this event and of its aliases. */
static series_list series_called(const struct derivation *work, const char *event)
{
    struct event_index *index = work->index;
    for (; index->count < work->dataset->series.len; index->count++) {
        struct dc_series *series = work->dataset->series.at[index->count];
        add_to_list(index->pool, &index->lists, dc_event_canonical(index->pool, series->key.event),
                    series);
    }
    return list_of(&index->lists, dc_event_canonical(work->scratch, event));
}

static int find_operand(struct derivation *work, const char *text, struct operand *operand,
                        struct dc_error *error)
{
    operand->narrowed =
        dc_event_split_privilege(work->scratch, text, &operand->event, &operand->privilege);
    series_list candidates = series_called(work, operand->event), aliases = {0};
    dc_each (series, &candidates) {
        const struct dc_key *key = &(*series)->key;
        if (operand->narrowed && key->privilege != operand->privilege)
            continue;
        if (dc_same(key->event, operand->event))
            dc_append(work->scratch, &operand->series, *series);
        else if (!is_derived(*series))
            dc_append(work->scratch, &aliases, *series);
    }
    /* The name as typed comes first, and a formula's own name is no alias of anything. */
    if (!operand->series.len || !is_derived(operand->series.at[0]))
        dc_each (series, &aliases)
            dc_append(work->scratch, &operand->series, *series);
    dc_each (series, &operand->series)
        operand->has_all |= (*series)->key.privilege == DC_ALL;
    if (operand->series.len)
        return 0;
    struct dc_nearest nearest = {.word = operand->event};
    dc_each (series, &work->dataset->series)
        dc_nearest_offer(&nearest, (*series)->key.event);
    dc_fail(error, DC_USAGE, "can't derive %s: no event is called '%s'", work->formula.name, text);
    if (dc_same(nearest.best, operand->event))
        return dc_remedy(error, "It was not measured at that privilege. Add %s to --events.", text);
    if (nearest.best)
        return dc_remedy(error, "Did you mean '%s'?", nearest.best);
    return dc_remedy(error, "Name it as the report does, or add it to --events.");
}

static int compare_runs(const void *first, const void *second)
{
    const struct operand_reading *a = first, *b = second;
    if (a->run != b->run)
        return a->run < b->run ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void sort_readings(struct derivation *work)
{
    for (size_t order = 0; order < work->right.series.len; order++) {
        const struct dc_series *series = work->right.series.at[order];
        for (size_t i = 0; i < series->readings.len; i++)
            dc_append(work->scratch, &work->by_run, {series->readings.at[i].run, order, i});
    }
    if (work->by_run.len)
        qsort(work->by_run.at, work->by_run.len, sizeof(*work->by_run.at), compare_runs);
}

/* The index of the first reading that is not before this run and series. */
static size_t seek(const struct derivation *work, uint32_t run, size_t order)
{
    const struct operand_reading wanted = {.run = run, .order = order};
    size_t low = 0, high = work->by_run.len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_runs(&work->by_run.at[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool may_pair(const struct derivation *work, const struct dc_series *a,
                     const struct dc_series *b)
{
    if (a == b || !dc_fields_agree(DC_ROLE_SCOPE, a, b))
        return false;
    bool level = a->key.privilege == b->key.privilege;
    if (!work->left.narrowed && !work->right.narrowed)
        return level;
    if (work->left.narrowed && work->right.narrowed)
        return true;
    /* `cycles:u / cycles` asks neither for user over user, nor for user over kernel. */
    if (level)
        return !dc_event_same(work->scratch, a->key.event, b->key.event);
    const struct operand *bare = work->left.narrowed ? &work->right : &work->left;
    return !bare->has_all || a->key.privilege == DC_ALL || b->key.privilege == DC_ALL;
}

static struct dc_key result_key(const struct derivation *work, const struct dc_series *a,
                                const struct dc_series *b)
{
    struct dc_key key = a->key.mux == DC_MUX_OFF ? b->key : a->key;
    key.event = work->formula.name;
    key.copy = 0;
    if (!work->left.narrowed || a->key.privilege == b->key.privilege)
        key.privilege = a->key.privilege;
    else
        key.privilege = work->right.narrowed ? DC_ALL : b->key.privilege;
    return key;
}

static const char *result_unit(const struct derivation *work, const char *a, const char *b)
{
    if (work->formula.operation == '-')
        return dc_same(a, b) ? a : NULL;
    if (dc_same(a, b))
        return NULL;
    return b ? dc_format(work->dataset->pool, "%s/%s", a ? a : "1", b) : a;
}

/* NULL where an earlier listing of the same events has made the row already. */
static struct dc_series *add_result(struct derivation *work, struct dc_series *a,
                                    struct dc_series *b)
{
    struct dc_pool *pool = work->dataset->pool;
    struct dc_key key = result_key(work, a, b);
    if (dc_dataset_find(work->dataset, &key))
        return NULL;
    struct dc_series *result = dc_dataset_series(work->dataset, &key, DC_SOURCE_DERIVED);
    bool ignored = a->method.filter == DC_FILTER_IGNORED || b->method.filter == DC_FILTER_IGNORED;
    result->method.filter = ignored ? DC_FILTER_IGNORED : DC_FILTER_APPLIES;
    result->status = a->status != DC_STATUS_OK ? a->status : b->status;
    result->method.unit = result_unit(work, a->method.unit, b->method.unit);
    dc_each_field (field, DC_ROLE_INHERITED)
        dc_field_copy(pool, field, result, a);
    result->method.derived_from_time = dc_may_drift(a) || dc_may_drift(b);
    result->truth = a->truth;
    result->method.is_summary = a->method.is_summary || b->method.is_summary;
    result->failed = DC_MAX(a->failed, b->failed);
    result->not_whole = DC_MAX(a->not_whole, b->not_whole);
    dc_append(pool, &a->derived, result);
    dc_append(pool, &b->derived, result);
    dc_append(work->scratch, &work->results, {.series = result, .left = a, .right = b});
    return result;
}

static long double apply(char operation, long double a, long double b)
{
    if (operation == '-')
        return a - b;
    return b == 0 ? NAN : a / b;
}

static long double share_of(const struct dc_reading *reading)
{
    return reading->enabled ? (long double)reading->running / reading->enabled : 0;
}

/* Adds one run to the newest result. */
static void combine(struct derivation *work, size_t left, size_t right)
{
    struct dc_derived *result = &work->results.at[work->results.len - 1];
    const struct dc_reading *a = &result->left->readings.at[left];
    const struct dc_reading *b = &result->right->readings.at[right];
    char operation = work->formula.operation;

    /* The result is as much of an estimate as the operand that was counted least. */
    struct dc_reading reading = share_of(b) < share_of(a) ? *b : *a;
    reading.value = apply(operation, a->value, b->value);
    reading.raw = 0;
    reading.flags = a->flags | b->flags | DC_READING_NO_RAW;
    dc_append(work->dataset->pool, &result->series->readings, reading);

    long double truth = apply(operation, dc_series_truth(result->left, left),
                              dc_series_truth(result->right, right));
    if (!isnan(truth) && result->left->truth == result->right->truth)
        dc_series_set_truth(work->dataset, result->series, truth);

    if (!isnan(reading.value)) {
        dc_append(work->scratch, &result->before, a->value);
        dc_append(work->scratch, &result->after, reading.value);
    }
    result->by_zero += operation == '/' && b->value == 0 && !isnan(a->value);
    result->negative_estimates += reading.value < 0 && reading.running < reading.enabled;
}

static void combine_series(struct derivation *work, struct dc_series *a, size_t order)
{
    if (!add_result(work, a, work->right.series.at[order]))
        return;
    for (size_t i = 0; i < a->readings.len; i++) {
        size_t at = seek(work, a->readings.at[i].run, order);
        if (at < work->by_run.len && work->by_run.at[at].run == a->readings.at[i].run &&
            work->by_run.at[at].order == order)
            combine(work, i, work->by_run.at[at].reading);
    }
}

/* Sharing a run is what makes two series a pair, whatever their keys say. */
static void pair_by_run(struct derivation *work, struct dc_series *a)
{
    dc_each (reading, &a->readings)
        for (size_t at = seek(work, reading->run, 0);
             at < work->by_run.len && work->by_run.at[at].run == reading->run; at++)
            if (may_pair(work, a, work->right.series.at[work->by_run.at[at].order]))
                combine_series(work, a, work->by_run.at[at].order);
}

/* What the rows of one set of runs have in common. */
static struct dc_key *setting_of(struct dc_pool *pool, const struct dc_key *key)
{
    struct dc_key *setting = dc_new(pool, struct dc_key, 1);
    *setting = (struct dc_key){
        .workload = key->workload, .parameters = key->parameters, .set = key->set, .mux = key->mux};
    return setting;
}

/* Where an operand has no readings the row still stands, with that operand's status. */
static void pair_empty(struct derivation *work)
{
    struct dc_pool *pool = work->scratch;
    struct dc_map by_setting = {.type = &dc_key_map};
    dc_each (b, &work->right.series)
        add_to_list(pool, &by_setting, setting_of(pool, &(*b)->key), *b);
    dc_each (a, &work->left.series) {
        series_list alike = list_of(&by_setting, setting_of(pool, &(*a)->key));
        dc_each (b, &alike)
            if ((!(*a)->readings.len || !(*b)->readings.len) && may_pair(work, *a, *b))
                add_result(work, *a, *b);
    }
}

/* Whether all the dataset's formulas of this name are this one, and there is one. */
static bool is_repeat(const struct derivation *work)
{
    const struct dc_formula *ours = &work->formula;
    bool found = false;
    dc_each (text, &work->dataset->derive) {
        struct dc_formula other;
        struct dc_error ignored;
        if (dc_formula_parse(work->scratch, *text, &other, &ignored) ||
            !dc_same(other.name, ours->name))
            continue;
        if (other.operation != ours->operation || !dc_same(other.left, ours->left) ||
            !dc_same(other.right, ours->right))
            return false;
        found = true;
    }
    return found;
}

static int derive(struct derivation *work, const char *text, struct dc_error *error)
{
    const struct dc_formula *formula = &work->formula;
    if (dc_formula_parse(work->scratch, text, &work->formula, error))
        return -1;
    series_list namesakes = series_called(work, formula->name);
    dc_each (series, &namesakes) {
        if (!dc_same((*series)->key.event, formula->name))
            continue;
        if (is_derived(*series) && is_repeat(work))
            return 0;
        dc_fail(error, DC_USAGE, "can't derive %s: a row has that name already", formula->name);
        return dc_remedy(error, "Give the formula another name.");
    }
    if (find_operand(work, formula->left, &work->left, error) ||
        find_operand(work, formula->right, &work->right, error))
        return -1;
    sort_readings(work);
    dc_each (a, &work->left.series)
        pair_by_run(work, *a);
    pair_empty(work);
    if (!work->results.len) {
        dc_fail(error, DC_USAGE, "can't derive %s: %s and %s were never counted in one run%s",
                formula->name, formula->left, formula->right,
                work->left.narrowed || work->right.narrowed ? "" : " at one privilege");
        return dc_remedy(error,
                         "Put both in one set and give --derive to 'detcount run', which "
                         "then keeps them together. To mix privileges, write :u or :k in -e "
                         "too, with --privilege all. step:: and valgrind:: events share runs "
                         "only with their own kind.");
    }
    dc_note_derived(work->dataset, formula, &work->results);
    return 0;
}

int dc_derive(struct dc_dataset *dataset, const char *const *formulas, size_t count,
              struct dc_error *error)
{
    struct event_index index = {.pool = dc_pool_new()};
    size_t known = dataset->findings.len;
    int status = 0;
    for (size_t i = 0; i < count && !status; i++) {
        struct derivation work = {.dataset = dataset, .index = &index, .scratch = dc_pool_new()};
        status = derive(&work, formulas[i], error);
        dc_pool_free(work.scratch);
    }
    dc_pool_free(index.pool);
    /* Doubts about an operand hold for the result. A warning's clause is about its rows only. */
    for (size_t i = 0; count && i < known; i++) {
        struct dc_finding *finding = dataset->findings.at[i];
        if (finding->severity >= (finding->is_clause ? DC_INVALID : DC_WARNING))
            dc_finding_cover_derived(dataset->pool, dataset, finding);
    }
    return status;
}

int dc_derive_check(const struct dc_header *header, struct dc_error *error)
{
    if (!header->derive.len)
        return 0;
    struct dc_dataset *dataset = dc_dataset_new();
    struct dc_series **series = dc_new(dataset->pool, struct dc_series *, header->rows.len);
    dataset->derive = header->derive;
    for (size_t i = 0; i < header->rows.len; i++) {
        const struct dc_series *row = &header->rows.at[i].series;
        series[i] = dc_dataset_series(dataset, &row->key, row->method.source);
        *series[i] = *row;
    }
    dc_each (pass, &header->passes) {
        dc_each (row, &pass->rows)
            dc_append(dataset->pool, &series[*row]->readings, {.value = 1, .run = dataset->runs});
        dataset->runs++;
    }
    int status = dc_derive(dataset, header->derive.at, header->derive.len, error);
    dc_dataset_free(dataset);
    return status;
}
