/* Which events must share a pass under --mux off: {groups}, and the operands of a formula. */
#include <stdlib.h>

#include "plan/grouping.h"
#include "plan/planner.h"

/* Everything here is in terms of groups, where an event outside any is a group of one. */
struct bundler {
    struct dc_planner *planner;
    dc_planned_events *events; /* gains the copies */
    dc_packs groups;
    dc_index_lists formulas;
    bool *is_placed;
    dc_packs *bundles;
};

static bool has_index(const dc_indexes *list, size_t index)
{
    dc_each (it, list)
        if (*it == index)
            return true;
    return false;
}

static dc_indexes union_of(struct dc_pool *pool, const dc_indexes *a, const dc_indexes *b)
{
    dc_indexes both = {0};
    dc_each (it, a)
        dc_append(pool, &both, *it);
    dc_each (it, b)
        if (!has_index(a, *it))
            dc_append(pool, &both, *it);
    return both;
}

static bool fits(const struct bundler *bundler, const dc_indexes *groups)
{
    struct dc_planner *planner = bundler->planner;
    dc_planned_events events = {0};
    dc_each (group, groups)
        dc_each (planned, &bundler->groups.at[*group])
            dc_append(planner->pool, &events, *planned);
    bool found = dc_descriptors(&events) <= planner->prober->descriptors &&
                 dc_fit_together(planner, &events);
    dc_release(events.at);
    return found;
}

/* A further row for the event, as if it had been listed again. */
static struct dc_planned_event *copy_of(struct bundler *bundler,
                                        const struct dc_planned_event *planned)
{
    struct dc_planned_event *copy = dc_new(bundler->planner->pool, struct dc_planned_event, 1);
    *copy = *planned;
    dc_each (other, bundler->events)
        if ((*other)->privilege == copy->privilege &&
            dc_same((*other)->event->name, copy->event->name))
            copy->copy = DC_MAX(copy->copy, (*other)->copy + 1);
    dc_append(bundler->planner->pool, bundler->events, copy);
    return copy;
}

static void add_bundle(struct bundler *bundler, const dc_indexes *groups)
{
    struct dc_pool *pool = bundler->planner->pool;
    dc_planned_events *bundle = dc_push(pool, bundler->bundles);
    dc_each (group, groups) {
        dc_each (planned, &bundler->groups.at[*group])
            dc_append(pool, bundle,
                      bundler->is_placed[*group] ? copy_of(bundler, *planned) : *planned);
        bundler->is_placed[*group] = true;
    }
}

/* Adds it to the list to which it adds least and with which it fits, or else makes it a new one. */
static void join(const struct bundler *bundler, dc_index_lists *lists, const dc_indexes *formula)
{
    struct dc_pool *pool = bundler->planner->pool;
    dc_indexes *best = NULL, joined = {0};
    dc_each (list, lists) {
        dc_indexes both = union_of(pool, list, formula);
        size_t added = both.len - list->len;
        if (added < (best ? joined.len - best->len : formula->len) &&
            (!added || fits(bundler, &both))) {
            best = list;
            joined = both;
        }
    }
    if (best)
        *best = joined;
    else if (fits(bundler, formula))
        dc_append(pool, lists, *formula);
}

/*
 * Formulas that share events, and are too many for one pass. Each that fits gets all its events in
 * one, and so a shared event is counted in several. The others' runs will have to be combined.
 */
static void split(struct bundler *bundler, const dc_indexes *tied)
{
    dc_index_lists lists = {0};
    dc_each (formula, &bundler->formulas)
        if (formula->len > 1 && has_index(tied, formula->at[0]))
            join(bundler, &lists, formula);
    dc_each (list, &lists)
        add_bundle(bundler, list);
    dc_each (group, tied)
        if (!bundler->is_placed[*group])
            add_bundle(bundler, &(dc_indexes){group, 1, 1});
}

static int longest_first(const void *a, const void *b)
{
    const dc_indexes *x = a, *y = b;
    if (x->len != y->len)
        return x->len > y->len ? -1 : 1;
    for (size_t i = 0; i < x->len; i++)
        if (x->at[i] != y->at[i])
            return x->at[i] < y->at[i] ? -1 : 1;
    return 0;
}

static void find_formulas(struct bundler *bundler, const dc_planned_events *countable)
{
    struct dc_pool *pool = bundler->planner->pool;
    dc_packs formulas = dc_formula_events(bundler->planner, countable);
    dc_each (operands, &formulas) {
        dc_indexes *groups = dc_push(pool, &bundler->formulas);
        size_t found = 0;
        dc_each (group, &bundler->groups) {
            size_t before = found;
            dc_each (planned, group)
                found += found < operands->len && *planned == operands->at[found];
            if (found > before)
                dc_append(pool, groups, (size_t)(group - bundler->groups.at));
        }
    }
    if (bundler->formulas.len)
        qsort(bundler->formulas.at, bundler->formulas.len, sizeof(dc_indexes), longest_first);
}

/* For each group, the first of those that formulas tie it to. */
static size_t *tie_groups(const struct bundler *bundler)
{
    size_t count = bundler->groups.len, *labels = dc_new(bundler->planner->pool, size_t, count);
    for (size_t i = 0; i < count; i++)
        labels[i] = i;
    dc_each (formula, &bundler->formulas) {
        dc_each (group, formula) {
            size_t a = labels[formula->at[0]], b = labels[*group];
            for (size_t i = 0; a != b && i < count; i++)
                labels[i] = labels[i] == DC_MAX(a, b) ? DC_MIN(a, b) : labels[i];
        }
    }
    return labels;
}

dc_packs dc_make_bundles(struct dc_planner *planner, const dc_planned_events *countable,
                         dc_planned_events *events)
{
    struct dc_pool *pool = planner->pool;
    dc_packs bundles = {0};
    struct bundler bundler = {planner, events, dc_groups_of(pool, countable), .bundles = &bundles};
    size_t count = bundler.groups.len;
    bundler.is_placed = dc_new(pool, bool, count);
    find_formulas(&bundler, countable);
    const size_t *labels = tie_groups(&bundler);
    dc_indexes *by_label = dc_new(pool, dc_indexes, count);
    for (size_t i = 0; i < count; i++)
        dc_append(pool, &by_label[labels[i]], i);
    for (const dc_indexes *tied = by_label; tied < by_label + count; tied++) {
        if (tied->len > 1 && !fits(&bundler, tied))
            split(&bundler, tied);
        else if (tied->len)
            add_bundle(&bundler, tied);
    }
    return bundles;
}
