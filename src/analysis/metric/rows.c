#include "analysis/metric/rows.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/drift.h"
#include "record/run_index.h"

struct derivation {
    struct dc_deriver *deriver;
    const struct dc_formula *formula;
    long double scale;
    dc_derived_list *results;
    /* For each operand, and then for each node. */
    long double *values, *truths, *factors, *work;
    struct dc_uncertainty *uncertainties;
};

/* The operand whose key the result takes: a multiplexed one, if there is any. */
static const struct dc_series *lead_of(const struct derivation *work, const struct dc_pick *picks)
{
    const struct dc_series *lead = NULL;
    for (size_t i = 0; i < work->formula->operands.len; i++)
        if (picks[i].series &&
            (!lead || (lead->key.mux == DC_MUX_OFF && picks[i].series->key.mux != DC_MUX_OFF)))
            lead = picks[i].series;
    return lead;
}

static struct dc_key result_key(const struct derivation *work, const struct dc_pairing *pairing)
{
    const struct dc_metric *metric = work->formula->metric;
    struct dc_key key = lead_of(work, pairing->picks)->key;
    key.event = work->formula->name;
    key.copy = 0;
    key.privilege = pairing->privilege;
    if (metric && metric->pmu)
        key.place = key.place ? dc_format(work->deriver->pool, "%s %s", key.place, metric->pmu)
                              : metric->pmu;
    return key;
}

static void describe(const struct derivation *work, const struct dc_pick *picks,
                     struct dc_derived *result)
{
    const struct dc_formula *formula = work->formula;
    struct dc_pool *pool = work->deriver->dataset->pool;
    struct dc_method *method = &result->series->method;
    const struct dc_series *lead = lead_of(work, picks);
    dc_each_field (field, DC_ROLE_INHERITED)
        dc_field_copy(pool, field, result->series, lead);
    result->series->truth = lead->truth;
    method->first_slice_ns = lead->method.first_slice_ns;
    method->slowdown_asked = lead->method.slowdown_asked;
    method->formula = dc_strdup(pool, formula->text);
    method->metric = formula->metric;
    method->parent = formula->metric ? formula->metric->parent : NULL;
    const char **units = dc_new(work->deriver->pool, const char *, formula->operands.len);
    bool any_ignores = false, all_ignore = true;
    for (size_t i = 0; i < formula->operands.len; i++) {
        const struct dc_series *series = picks[i].series;
        bool ignores = !series || series->method.filter == DC_FILTER_IGNORED;
        any_ignores |= ignores || series->method.partly_unfiltered;
        all_ignore &= ignores;
        units[i] = series ? series->method.unit : "ns";
        method->derived_from_time |= !series;
    }
    method->filter = all_ignore ? DC_FILTER_IGNORED : DC_FILTER_APPLIES;
    method->partly_unfiltered = any_ignores && !all_ignore;
    method->unit = dc_strdup(pool, formula->metric ? formula->metric->unit
                                                   : dc_formula_unit(work->deriver->pool, formula,
                                                                     units, &result->clash));
}

static void add_input(const struct derivation *work, struct dc_derived *result,
                      struct dc_series *input)
{
    struct dc_series *series = result->series;
    const struct dc_derived *earlier = dc_map_get(&work->deriver->results, &input->key);
    dc_append(work->deriver->pool, &result->inputs, input);
    dc_append(work->deriver->dataset->pool, &input->derived, series);
    result->is_combined |= earlier && earlier->is_combined;
    series->status = series->status == DC_STATUS_OK ? input->status : series->status;
    series->method.derived_from_time |= dc_may_drift(input);
    series->method.is_summary |= input->method.is_summary;
    series->failed = DC_MAX(series->failed, input->failed);
    series->not_whole = DC_MAX(series->not_whole, input->not_whole);
}

static void add_inputs(const struct derivation *work, const struct dc_pick *picks,
                       struct dc_derived *result)
{
    for (size_t i = 0; i < work->formula->operands.len; i++) {
        bool is_new = picks[i].series;
        for (size_t j = 0; is_new && j < result->inputs.len; j++)
            is_new = result->inputs.at[(i + j) % result->inputs.len] != picks[i].series;
        if (is_new)
            add_input(work, result, picks[i].series);
    }
}

static struct dc_derived *result_for(struct derivation *work, const struct dc_pairing *pairing)
{
    struct dc_deriver *deriver = work->deriver;
    struct dc_key key = result_key(work, pairing);
    struct dc_derived *result = dc_map_get(&deriver->results, &key);
    if (result)
        return result;
    result = dc_new(deriver->pool, struct dc_derived, 1);
    result->series = dc_dataset_series(deriver->dataset, &key, DC_SOURCE_DERIVED);
    const struct dc_pick *first = pairing->picks;
    while (!first->series)
        first++;
    result->order = first->rank;
    result->kind = pairing->kind;
    result->is_combined = pairing->kind == DC_PAIRED_IN_ROUND;
    describe(work, pairing->picks, result);
    dc_map_add(deriver->pool, &deriver->results, &result->series->key)->value = result;
    dc_append(deriver->pool, work->results, result);
    return result;
}

static long double share_of(const struct dc_reading *reading)
{
    return reading->enabled ? (long double)reading->running / reading->enabled : 0;
}

/* Takes in the operands. The result is as much of an estimate as the one that was counted least. */
static struct dc_reading read_operands(struct derivation *work, const struct dc_pick *picks)
{
    const struct dc_formula *formula = work->formula;
    const struct dc_series *lead = lead_of(work, picks);
    const struct dc_reading *least = NULL;
    unsigned flags = DC_READING_NO_RAW;
    for (size_t i = 0; i < formula->operands.len; i++) {
        const struct dc_series *series = picks[i].series;
        work->factors[i] = dc_operand_factor(formula, &formula->operands.at[i], series);
        if (!series)
            continue;
        const struct dc_reading *reading = &series->readings.at[picks[i].reading];
        least = !least || share_of(reading) < share_of(least) ? reading : least;
        flags |= reading->flags;
        long double truth =
            series->truth == lead->truth ? dc_series_truth(series, picks[i].reading) : NAN;
        work->values[i] = reading->value * work->factors[i];
        work->truths[i] =
            isnan(truth) && share_of(reading) == 1 ? work->values[i] : truth * work->factors[i];
    }
    struct dc_reading result = least ? *least : (struct dc_reading){0};
    for (size_t i = 0; i < formula->operands.len; i++)
        if (!picks[i].series)
            work->values[i] = work->truths[i] =
                dc_wall_time_of(work->deriver->dataset->run_index, result.run) * work->factors[i];
    result.raw = 0;
    result.flags = (uint16_t)flags;
    return result;
}

/* NaN if an operand has none, even where the formula's branch does not depend on that one. */
static long double value_of(const struct derivation *work, const long double *operands,
                            size_t *by_zero)
{
    for (size_t i = 0; i < work->formula->operands.len; i++)
        if (isnan(operands[i]))
            return NAN;
    long double value = dc_formula_value(work->formula, operands, work->work) * work->scale;
    *by_zero += isnan(value) != 0;
    return value;
}

static void add_interval(struct derivation *work, const struct dc_pick *picks,
                         struct dc_derived *result, long double value)
{
    struct dc_deriver *deriver = work->deriver;
    struct dc_pool *scratch = dc_pool_new();
    for (size_t i = 0; i < work->formula->operands.len; i++) {
        const struct dc_series *series = picks[i].series;
        const struct dc_derived *earlier =
            series ? dc_map_get(&deriver->results, &series->key) : NULL;
        work->uncertainties[i] = !series ? (struct dc_uncertainty){.is_known = true}
                                 : earlier && earlier->uncertainties.len
                                     ? earlier->uncertainties.at[picks[i].reading]
                                     : dc_uncertainty_of(scratch, series, picks[i].reading);
    }
    struct dc_uncertainty uncertainty =
        dc_propagate(deriver->pool, work->formula, work->values, work->factors, work->uncertainties,
                     work->scale);
    dc_pool_free(scratch);
    dc_append(deriver->pool, &result->uncertainties, uncertainty);
    struct dc_run_interval interval = dc_interval_around(value, &uncertainty);
    if (!isnan(value) && interval.state != DC_RUN_INTERVAL_NONE)
        dc_series_set_run_interval(deriver->dataset, result->series, interval);
}

/* Where several passes have all the operands, one value for each round will do. */
static bool has_round(const struct dc_run_index *index, const struct dc_series *series,
                      uint32_t run)
{
    uint64_t round = index && series->readings.len ? dc_round_of(index, run) : 0;
    return round && round == dc_round_of(index, series->readings.at[series->readings.len - 1].run);
}

static void take_pairing(void *context, const struct dc_pairing *pairing)
{
    struct derivation *work = context;
    const struct dc_formula *formula = work->formula;
    struct dc_dataset *dataset = work->deriver->dataset;
    struct dc_derived *result = result_for(work, pairing);
    if (result->kind != pairing->kind)
        return;
    add_inputs(work, pairing->picks, result);
    if (pairing->kind == DC_PAIRED_EMPTY)
        return;
    struct dc_reading reading = read_operands(work, pairing->picks);
    if (has_round(dataset->run_index, result->series, reading.run))
        return;
    bool is_estimate = reading.running < reading.enabled;
    reading.value = value_of(work, work->values, &result->by_zero);
    dc_append(dataset->pool, &result->series->readings, reading);
    long double truth = value_of(work, work->truths, &(size_t){0});
    if (!isnan(truth) && is_estimate)
        dc_series_set_truth(dataset, result->series, truth);
    if (result->series->key.mux == DC_MUX_SHUFFLED)
        add_interval(work, pairing->picks, result, reading.value);

    if (!isnan(reading.value) && dc_formula_is_difference(formula) && result->inputs.len > 1) {
        dc_append(work->deriver->pool, &result->before, work->values[0]);
        dc_append(work->deriver->pool, &result->after, reading.value);
    }
    result->negative_estimates += reading.value < 0 && is_estimate && !formula->metric;
}

static int in_order(const void *a, const void *b)
{
    const struct dc_derived *x = *(struct dc_derived *const *)a,
                            *y = *(struct dc_derived *const *)b;
    if (x->order != y->order)
        return x->order < y->order ? -1 : 1;
    return (int)x->series->key.privilege - (int)y->series->key.privilege;
}

/* They were added as their runs came, which is at random. */
static void sort_rows(struct dc_dataset *dataset, const dc_derived_list *results)
{
    if (results->len)
        qsort(results->at, results->len, sizeof(struct dc_derived *), in_order);
    for (size_t i = 0; i < results->len; i++)
        dataset->series.at[dataset->series.len - results->len + i] = results->at[i]->series;
}

int dc_derive_rows(struct dc_deriver *deriver, const struct dc_formula *formula,
                   dc_derived_list *results, struct dc_error *error)
{
    struct dc_pool *pool = dc_pool_new();
    size_t count = formula->operands.len;
    struct derivation work = {
        deriver,
        formula,
        formula->metric && formula->metric->scale ? formula->metric->scale : 1,
        results,
        .values = dc_new(pool, long double, count),
        .truths = dc_new(pool, long double, count),
        .factors = dc_new(pool, long double, count),
        .work = dc_new(pool, long double, formula->nodes.len),
        .uncertainties = dc_new(pool, struct dc_uncertainty, count),
    };
    dc_series_list *operands = dc_new(pool, dc_series_list, count);
    int status = dc_find_operands(&deriver->index, pool, formula, operands, error);
    if (!status) {
        dc_pair_operands(deriver->dataset, formula, operands, take_pairing, &work);
        sort_rows(deriver->dataset, results);
        dc_note_derived(deriver->dataset, formula, results);
    }
    dc_pool_free(pool);
    return status;
}
