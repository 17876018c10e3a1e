#include "plan/checks.h"

#include <fnmatch.h>

#include "plan/capacity.h"

#define MAX_COUNTERS 32

/* The first is the one to open. */
static const char *const names[DC_CHECKS][8] = {
    {"cycles", "cpu[-_]cycles", "*/cycles/", "*/cpu[-_]cycles/", "cpu_clk_unhalted[.:]thread*",
     "cpu_clk_unhalted[.:]core*", "ls_not_halted_cyc"},
    {"instructions", "*/instructions/", "inst_retired", "*/inst_retired/", "inst_retired[.:]any*",
     "ex_ret_instr"},
};

size_t dc_check_named(const char *event)
{
    for (size_t check = 0; check < DC_CHECKS; check++)
        for (const char *const *name = names[check]; *name; name++)
            if (!fnmatch(*name, event, FNM_CASEFOLD))
                return check;
    return DC_CHECKS;
}

struct dc_planned_event *dc_check_among(const struct dc_plan_cell *cell, size_t check,
                                        const dc_planned_events *group)
{
    const struct dc_planned_event *wanted = cell->checks[check];
    dc_each (each, group) {
        struct dc_planned_event *planned = *each;
        if (wanted && planned->recorded && planned->privilege == wanted->privilege &&
            planned->targets.len == wanted->targets.len &&
            dc_check_named(planned->event->name) == check)
            return planned;
    }
    return NULL;
}

void dc_add_checks(struct dc_pool *pool, const struct dc_plan_cell *cell, dc_planned_events *group)
{
    for (size_t check = 0; check < DC_CHECKS; check++)
        if (cell->checks[check] && !dc_check_among(cell, check, group))
            dc_append(pool, group, cell->checks[check]);
}

/* Unlike dc_fit_together, it leaves no finding: nobody asked for these events. */
static bool fit(const struct dc_planner *planner, const dc_planned_events *events)
{
    dc_planned_events competitors = dc_competitors(planner->pool, events);
    const struct dc_prober *prober = planner->prober;
    return prober->attempt(prober->context, &competitors, &(struct dc_reason){0}) == DC_STATUS_OK;
}

/* It still counts when copies of the other have taken every counter that they can. */
static bool has_own_counter(const struct dc_planner *planner, const struct dc_planned_event *check,
                            const struct dc_planned_event *other)
{
    dc_planned_events events = {0};
    do
        dc_append(planner->pool, &events, dc_ungrouped(planner->pool, other));
    while (events.len < MAX_COUNTERS && fit(planner, &events));
    events.at[events.len - 1] = dc_ungrouped(planner->pool, check);
    return events.len > 1 && fit(planner, &events);
}

/* A twin may take a check's counter or a general one, so one of each kind is tried. */
static bool fit_every_turn(const struct dc_planner *planner, const struct dc_plan_cell *cell,
                           const struct dc_rotation *rotation)
{
    const dc_planned_events *events = &cell->opened;
    const struct dc_planned_event *twins[DC_CHECKS + 1] = {0};
    dc_each (planned, events)
        if ((*planned)->has_twin && (*planned)->event->kind == DC_EVENT_CORE)
            twins[dc_check_named((*planned)->event->name)] = *planned;
    dc_each (group, &rotation->groups) {
        dc_planned_events turn = {0};
        for (size_t i = group->first; i < DC_MIN(group->first + group->size, events->len); i++)
            dc_append(planner->pool, &turn, events->at[i]);
        dc_add_checks(planner->pool, cell, &turn);
        bool fits = fit(planner, &turn);
        for (size_t i = 0; fits && i < DC_LENGTH(twins); i++) {
            if (!twins[i])
                continue;
            dc_append(planner->pool, &turn, dc_ungrouped(planner->pool, twins[i]));
            fits = fit(planner, &turn);
            turn.len--;
        }
        if (!fits)
            return false;
        if (group->first >= events->len)
            break;
    }
    return true;
}

static struct dc_planned_event *plan_check(const struct dc_planner *planner,
                                           const struct dc_plan_cell *cell, size_t check)
{
    struct dc_planned_event *planned = dc_new(planner->pool, struct dc_planned_event, 1);
    dc_events parsed = {0};
    struct dc_error ignored;
    bool exists = !dc_events_parse(planner->catalog, names[check][0], &parsed, &ignored) &&
                  !dc_planned_event_init(planner->pool, planned, parsed.at, cell->privilege,
                                         &cell->config->scope, planner->machine, &ignored);
    planned->recorded = true;
    return exists && planned->status == DC_STATUS_OK ? planned : NULL;
}

/* Counters of single threads would need the same room again, and a descriptor for each thread. */
static bool can_be_checked(const struct dc_plan_cell *cell, const struct dc_rotation *rotation)
{
    bool has_core_event = false,
         is_by_thread = cell->config->per_thread || cell->config->workload.attach.kind;
    dc_each (planned, &cell->opened) {
        has_core_event |= (*planned)->event->kind == DC_EVENT_CORE;
        is_by_thread |= (*planned)->has_regions;
    }
    return rotation->groups_on == 1 && has_core_event && !is_by_thread && !cell->shares_breakpoints;
}

/*
 * Each group gets its own copy. Reading one that is always on would interrupt the workload once
 * more at every switch, and it would not have quite the group's turns.
 */
void dc_plan_checks(struct dc_planner *planner, struct dc_plan_cell *cell, size_t spare_descriptors)
{
    struct dc_rotation rotation = dc_cell_rotation(planner->pool, cell, (struct dc_random){0});
    if (!can_be_checked(cell, &rotation))
        return;
    struct dc_planned_event *checks[] = {plan_check(planner, cell, 0),
                                         plan_check(planner, cell, 1)};
    if (!checks[0] || !checks[1] ||
        DC_CHECKS * checks[0]->targets.len * rotation.groups.len > spare_descriptors)
        return;
    for (size_t i = 0; i < DC_CHECKS; i++) {
        cell->checks[i] = has_own_counter(planner, checks[i], checks[!i]) ? checks[i] : NULL;
        if (cell->checks[i] && !fit_every_turn(planner, cell, &rotation))
            cell->checks[i] = NULL;
    }
}
