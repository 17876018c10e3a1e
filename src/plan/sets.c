/* Which events a set holds on this machine, and which of them count. */
#include "plan/planner.h"
#include "plan/top_down.h"

/* Those that don't count here are left out. */
static const char default_events[] = "instructions,cycles,branches,branch-misses,cache-references,"
                                     "cache-misses,page-faults,context-switches,"
                                     "raw_syscalls:sys_enter,task-clock";

static void try_alone(const struct dc_planner *planner, struct dc_planned_event *planned)
{
    const dc_planned_events alone = {&planned, 1, 1};
    if (planned->status != DC_STATUS_OK)
        return;
    planned->status = planner->prober->attempt(planner->prober->context, &alone, &planned->why);
    dc_note_dead_counters(planner, &alone);
}

/* 1 if it counts, 0 if not, -1 on an error. */
static int counts(struct dc_planner *planner, const struct dc_configuration *config,
                  const struct dc_event *event, enum dc_privilege privilege)
{
    struct dc_planned_event planned;
    if (dc_planned_event_init(planner->pool, &planned, event, privilege, &config->scope,
                              planner->machine, planner->error))
        return -1;
    try_alone(planner, &planned);
    return planned.status == DC_STATUS_OK;
}

/* The event of --truth step's back end that counts what this one should, or NULL. */
static const char *exact_counterpart(const struct dc_planner *planner, const struct dc_event *event)
{
    enum dc_quantity quantity = dc_event_quantity(planner->machine, event);
    dc_providers providers = dc_catalog_providers(planner->catalog);
    dc_each (provider, &providers)
        if (quantity != DC_QUANTITIES && (*provider)->abilities & DC_IS_EXACT_TRUTH)
            return dc_format(planner->pool, "%s::%s", (*provider)->name,
                             dc_quantity_names[quantity]);
    return NULL;
}

static int add_references(struct dc_planner *planner, dc_events *events)
{
    dc_strings present = {0}, wanted = {0};
    dc_each (event, events) {
        dc_append(planner->pool, &present, event->name);
        const char *counterpart = exact_counterpart(planner, event);
        if (counterpart)
            dc_add_once(planner->pool, &wanted, "%s", counterpart);
    }
    if (!wanted.len) {
        dc_fail(planner->error, DC_USAGE, "--truth step: stepping counts none of these events");
        return dc_remedy(planner->error, "It is a truth for retired instructions, branches, loads "
                                         "and stores. For another event, give --expect EVENT=N.");
    }
    dc_each (name, &wanted)
        if (!dc_contains(&present, *name) &&
            dc_events_parse(planner->catalog, *name, events, planner->error))
            return -1;
    return 0;
}

static int keep_countable(struct dc_planner *planner, const struct dc_configuration *config,
                          const dc_events *listed, enum dc_privilege privilege, dc_events *events)
{
    dc_each (event, listed) {
        int found = counts(planner, config, event, privilege);
        if (found < 0)
            return -1;
        if (found)
            dc_append(planner->pool, events, *event);
    }
    /* Where nothing counts, one row is there to say why. */
    return events->len ? 0
                       : dc_events_parse(planner->catalog, "page-faults", events, planner->error);
}

static int choose_fallbacks(struct dc_planner *planner, const struct dc_configuration *config,
                            const dc_events *listed, enum dc_privilege privilege, dc_events *events)
{
    for (size_t first = 0, end; first < listed->len; first = end) {
        const struct dc_event *chosen = &listed->at[first];
        for (end = first + 1; end < listed->len && listed->at[end].is_fallback; end++) {
            int found = counts(planner, config, chosen, privilege);
            if (found < 0)
                return -1;
            chosen = found ? chosen : &listed->at[end];
        }
        if (chosen != &listed->at[first])
            dc_plan_finding(
                planner, DC_CODE_FALLBACK_EVENT,
                dc_format(
                    planner->pool,
                    "%s does not count here, so %s is measured in its place, as the '|' asks.",
                    listed->at[first].name, chosen->name),
                NULL);
        dc_append(planner->pool, events, *chosen);
    }
    return 0;
}

int dc_resolve_set(struct dc_planner *planner, const struct dc_configuration *config,
                   const struct dc_pair *set, enum dc_privilege privilege, dc_events *events)
{
    dc_events listed = {0};
    const char *list = set->value;
    bool is_of_metrics = !list && planner->plan->metrics.len && !planner->keeps_default_events;
    if (dc_catalog_use_tables(planner->catalog, config->event_tables, planner->error))
        return -1;
    if (!is_of_metrics &&
        (dc_events_parse(planner->catalog, list ? list : default_events, &listed, planner->error) ||
         (list ? choose_fallbacks : keep_countable)(planner, config, &listed, privilege, events)))
        return -1;
    if (dc_same(set->name, "default") && dc_add_metric_events(planner, events))
        return -1;
    *events = dc_group_top_down(planner->pool, events);
    return config->truth == DC_TRUTH_STEP ? add_references(planner, events) : 0;
}

static void try_group(struct dc_planner *planner, const dc_planned_events *group)
{
    struct dc_reason why;
    enum dc_status status = planner->prober->attempt(planner->prober->context, group, &why);
    if (status == DC_STATUS_OK)
        return;
    const char *alone =
        dc_format(planner->pool, "each counts alone, but their {group} of %zu", group->len);
    if (status == DC_STATUS_NOT_COUNTED) {
        why = dc_busy_counters(planner->pool, planner->machine,
                               dc_format(planner->pool, "%s opens and never runs.", alone));
        why.remedy = dc_format(
            planner->pool, "A group must fit at once; split it, or free a counter. %s", why.remedy);
    } else {
        why.text =
            dc_format(planner->pool, "%s is too large for the counters, or mixes PMUs.", alone);
        why.remedy = "A group must fit at once; split it. 'detcount doctor' shows how many "
                     "counters are free.";
    }
    dc_each (planned, group) {
        (*planned)->status = status;
        (*planned)->why = why;
    }
}

int dc_plan_events(struct dc_planner *planner, const struct dc_configuration *config,
                   const dc_events *listed, enum dc_privilege privilege, dc_planned_events *events)
{
    struct dc_pool *pool = planner->pool;
    dc_each (event, listed) {
        struct dc_planned_event *planned = dc_new(pool, struct dc_planned_event, 1);
        if (dc_planned_event_init(pool, planned, event, privilege, &config->scope, planner->machine,
                                  planner->error))
            return -1;
        dc_each (earlier, events)
            planned->copy += (*earlier)->privilege == planned->privilege &&
                             dc_same((*earlier)->event->name, event->name);
        if (config->truth == DC_TRUTH_STEP && planned->privilege == DC_USER)
            planned->reference = exact_counterpart(planner, event);
        try_alone(planner, planned);
        dc_append(pool, events, planned);
    }
    dc_planned_events countable = dc_countable(pool, events);
    dc_packs groups = dc_groups_of(pool, &countable);
    dc_each (group, &groups)
        if (group->len > 1)
            try_group(planner, group);
    return 0;
}

dc_planned_events dc_countable(struct dc_pool *pool, const dc_planned_events *events)
{
    dc_planned_events countable = {0};
    dc_each (planned, events)
        if ((*planned)->status == DC_STATUS_OK && !(*planned)->event->provider &&
            !dc_is_time(*planned))
            dc_append(pool, &countable, *planned);
    return countable;
}

dc_indexes dc_group_sizes(struct dc_pool *pool, const dc_planned_events *events)
{
    dc_indexes sizes = {0};
    int previous = -1;
    dc_each (planned, events) {
        int group = (*planned)->pack ? -1 - (int)(*planned)->pack : (*planned)->event->group;
        if (group == -1 || group != previous)
            dc_append(pool, &sizes, 0);
        sizes.at[sizes.len - 1]++;
        previous = group;
    }
    return sizes;
}

dc_packs dc_groups_of(struct dc_pool *pool, const dc_planned_events *events)
{
    dc_packs groups = {0};
    dc_indexes sizes = dc_group_sizes(pool, events);
    struct dc_planned_event **first = events->at;
    dc_each (size, &sizes) {
        dc_append(pool, &groups, {first, *size, *size});
        first += *size;
    }
    return groups;
}
