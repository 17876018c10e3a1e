/* What the steps of planning share. Not for use outside plan/. */
#pragma once

#include "formula/formula.h"
#include "plan/plan.h"

struct dc_planner {
    struct dc_pool *pool;
    const struct dc_machine *machine;
    struct dc_catalog *catalog;
    const struct dc_prober *prober;
    dc_formulas formulas; /* the metrics' come first */
    bool keeps_default_events;
    struct dc_plan *plan;
    struct dc_error *error;
};
typedef DC_ARRAY(dc_planned_events) dc_packs;

/* sets.c: the events of a set, with fallbacks chosen. A NULL list is the machine's default. */
int dc_resolve_set(struct dc_planner *planner, const struct dc_configuration *config,
                   const struct dc_pair *set, enum dc_privilege privilege, dc_events *events);
/* sets.c: a planned event for each, with the status that trying it gave. */
int dc_plan_events(struct dc_planner *planner, const struct dc_configuration *config,
                   const dc_events *listed, enum dc_privilege privilege, dc_planned_events *events);
/* plan.c */
void dc_plan_finding(const struct dc_planner *planner, enum dc_code code, const char *text,
                     const char *remedy);

/* packing.c */
bool dc_fit_together(const struct dc_planner *planner, const dc_planned_events *events);
/* packing.c: whether a PMU of these events has dead counters. If so, a finding says how many. */
bool dc_note_dead_counters(const struct dc_planner *planner, const dc_planned_events *events);
/* packing.c: the fewest passes that count every event all the time. `events` may gain copies. */
int dc_pack(struct dc_planner *planner, dc_planned_events *events, dc_packs *packs);
/* bundles.c: those that must share a pass. A copy that it makes of one is added to `events`. */
dc_packs dc_make_bundles(struct dc_planner *planner, const dc_planned_events *countable,
                         dc_planned_events *events);

/* operands.c: compiles the formulas, and gives the plan its metrics and constants. */
int dc_plan_formulas(struct dc_planner *planner, const struct dc_experiment *experiment);
/* operands.c: appends what the metrics need and the events lack. */
int dc_add_metric_events(struct dc_planner *planner, dc_events *events);
/* operands.c: fails if --derive names an event that the plan lacks. */
int dc_check_operands(const struct dc_planner *planner);
/* operands.c: for each formula, those of the events that it stands on, in their order. */
dc_packs dc_formula_events(const struct dc_planner *planner, const dc_planned_events *events);

/* sharing.c: what `on` stands for. */
enum dc_mux dc_mux_for(struct dc_planner *planner, const dc_planned_events *events);
/* sharing.c: fills in a multiplexed cell's counters, slots, slice, order and twins. */
int dc_share_counters(struct dc_planner *planner, struct dc_plan_cell *cell);
/* checks.c: gives a cell that detcount rotates those that cost its events no counter. */
void dc_plan_checks(struct dc_planner *planner, struct dc_plan_cell *cell,
                    size_t spare_descriptors);

/* Those that perf_event can count. */
dc_planned_events dc_countable(struct dc_pool *pool, const dc_planned_events *events);
/* Each pack or else {group}, and each event outside any. */
dc_packs dc_groups_of(struct dc_pool *pool, const dc_planned_events *events);
