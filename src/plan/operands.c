/* The experiment's formulas, and the events that they stand on. */
#include "formula/constants.h"
#include "plan/planner.h"

static int check_events(struct dc_planner *planner, const struct dc_formula *formula)
{
    dc_each (operand, &formula->operands) {
        dc_events events = {0};
        if (dc_events_parse(planner->catalog, operand->text, &events, planner->error))
            return -1;
        if (events.len != 1 || events.at->from_glob)
            return dc_fail(planner->error, DC_USAGE, "'%.300s' is not one event", operand->text);
    }
    return 0;
}

/* The result file keeps the metrics that are measured, with those that they refer to. */
static void keep_metrics(struct dc_planner *planner)
{
    struct dc_metrics *kept = &planner->plan->metrics;
    dc_each (formula, &planner->formulas)
        if ((*formula)->metric)
            dc_metrics_add(planner->pool, kept, (*formula)->metric);
    dc_each (formula, &planner->formulas)
        dc_each (used, &(*formula)->used)
            dc_metrics_add(planner->pool, kept, *used);
}

int dc_plan_formulas(struct dc_planner *planner, const struct dc_experiment *experiment)
{
    struct dc_pool *pool = planner->pool;
    struct dc_live_constants live = {pool, planner->machine, planner->catalog, .known = {0}};
    const struct dc_formula_scope scope = {&experiment->metrics, dc_live_constant, &live};
    struct dc_left_out left_out = {0};
    bool all_cpus = true;
    dc_each (config, &experiment->configs)
        all_cpus &= config->scope.system_wide && !config->scope.cpus;
    dc_pairs own = dc_machine_constants(pool, planner->machine, all_cpus);
    dc_pairs_add_missing(pool, &live.known, &experiment->constants);
    dc_pairs_add_missing(pool, &live.known, &own);
    if (experiment->metrics.len &&
        dc_catalog_use_tables(planner->catalog, experiment->configs.at->event_tables,
                              planner->error))
        return -1;
    dc_each (metric, &experiment->metrics) {
        if (!(*metric)->is_shown)
            continue;
        struct dc_formula *formula = dc_new(pool, struct dc_formula, 1);
        if (!dc_metric_compile(pool, *metric, &scope, formula, planner->error) &&
            !check_events(planner, formula))
            dc_append(pool, &planner->formulas, formula);
        else if (dc_leave_out(pool, &left_out, *metric, planner->error))
            return -1;
    }
    keep_metrics(planner);
    planner->plan->constants = live.known;
    if (dc_note_left_out(pool, &left_out, planner->formulas.len, &planner->plan->findings,
                         planner->error))
        return -1;
    return dc_formulas_add(pool, &experiment->derive, &planner->formulas, planner->error);
}

static const char *listing_of(struct dc_pool *pool, const struct dc_formula *formula,
                              const char *event, bool is_narrowed, enum dc_privilege privilege)
{
    return dc_format(pool, "%s %d", dc_operand_key(pool, formula, event),
                     is_narrowed ? (int)privilege : -1);
}

int dc_add_metric_events(struct dc_planner *planner, dc_events *events)
{
    struct dc_pool *pool = planner->pool;
    struct dc_map listed = {0};
    if (!planner->plan->metrics.len)
        return 0;
    const struct dc_formula *any = planner->formulas.at[0];
    /* Whoever lists cycles:u and asks for ipc wants it in user mode. */
    for (size_t i = 0; i < events->len; i++) {
        const struct dc_event *event = &events->at[i];
        dc_map_add(pool, &listed, listing_of(pool, any, event->name, false, DC_ALL));
        dc_map_add(pool, &listed,
                   listing_of(pool, any, event->name, event->has_privilege, event->privilege));
    }
    dc_each (formula, &planner->formulas) {
        for (size_t i = 0; (*formula)->metric && i < (*formula)->operands.len; i++) {
            const struct dc_operand *operand = &(*formula)->operands.at[i];
            size_t before = listed.entries.len;
            dc_map_add(pool, &listed,
                       listing_of(pool, *formula, operand->event, operand->is_narrowed,
                                  operand->privilege));
            if (listed.entries.len > before &&
                dc_events_parse(planner->catalog, operand->text, events, planner->error))
                return -1;
        }
    }
    return 0;
}

/* From each event's dc_operand_key to its indexes; for --derive, and for metrics. */
struct operand_index {
    struct dc_pool *pool;
    const dc_planned_events *events;
    struct dc_map by_key[2];
};

static dc_indexes events_called(struct operand_index *index, const struct dc_formula *formula,
                                const char *event)
{
    struct dc_pool *pool = index->pool;
    struct dc_map *by_key = &index->by_key[formula->metric != NULL];
    for (size_t i = by_key->entries.len ? index->events->len : 0; i < index->events->len; i++) {
        struct dc_map_entry *entry = dc_map_add(
            pool, by_key, dc_operand_key(pool, formula, index->events->at[i]->event->name));
        if (!entry->value)
            entry->value = dc_new(pool, dc_indexes, 1);
        dc_append(pool, (dc_indexes *)entry->value, i);
    }
    const dc_indexes *found = dc_map_get(by_key, dc_operand_key(pool, formula, event));
    return found ? *found : (dc_indexes){0};
}

/* Of an event's listings, the first that is written as the operand is; or else all. */
static void mark_operand(struct operand_index *index, const struct dc_formula *formula,
                         const struct dc_operand *operand, bool *is_used)
{
    dc_indexes found = events_called(index, formula, operand->event);
    dc_each (at, &found) {
        const struct dc_planned_event *planned = index->events->at[*at];
        if (planned->recorded && (operand->is_narrowed ? planned->privilege == operand->privilege
                                                       : !planned->event->has_privilege)) {
            is_used[*at] = true;
            return;
        }
    }
    dc_each (at, &found)
        is_used[*at] |= !index->events->at[*at]->copy;
}

dc_packs dc_formula_events(const struct dc_planner *planner, const dc_planned_events *events)
{
    struct operand_index index = {.pool = dc_pool_new(), .events = events};
    struct dc_map marks = {0}; /* for each formula so far, a flag for each event */
    dc_packs packs = {0};
    dc_each (formula, &planner->formulas) {
        bool *is_used = dc_new(index.pool, bool, events->len);
        dc_each (operand, &(*formula)->operands) {
            const bool *inner =
                operand->formula ? dc_map_get(&marks, operand->formula->name) : NULL;
            for (size_t i = 0; inner && i < events->len; i++)
                is_used[i] |= inner[i];
            if (!inner)
                mark_operand(&index, *formula, operand, is_used);
        }
        dc_map_add(index.pool, &marks, (*formula)->name)->value = is_used;
        dc_planned_events *operands = dc_push(planner->pool, &packs);
        for (size_t i = 0; i < events->len; i++)
            if (is_used[i])
                dc_append(planner->pool, operands, events->at[i]);
    }
    dc_pool_free(index.pool);
    return packs;
}

int dc_check_operands(const struct dc_planner *planner)
{
    dc_planned_events all = {0};
    for (size_t i = 0; planner->formulas.len && i < planner->plan->cells.len; i++)
        dc_each (planned, &planner->plan->cells.at[i]->events)
            dc_append(planner->pool, &all, *planned);
    struct operand_index index = {.pool = planner->pool, .events = &all};
    dc_each (formula, &planner->formulas) {
        dc_each (operand, &(*formula)->operands) {
            if ((*formula)->metric || operand->formula ||
                events_called(&index, *formula, operand->event).len)
                continue;
            const char *hint = dc_operand_hint(operand);
            dc_fail(planner->error, DC_USAGE,
                    "--derive: %.200s needs '%.300s' (column %zu), which is not measured",
                    (*formula)->name, operand->text, operand->column);
            return dc_remedy(planner->error, "Add it to -e, spelt the same way.%s",
                             hint ? hint : "");
        }
    }
    return 0;
}
