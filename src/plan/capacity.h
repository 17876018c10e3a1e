/* How many events count at once in a rotation, found by trying. Not for use outside plan/. */
#pragma once

#include "plan/planner.h"

/* What keeps its counters while the others take turns. */
struct dc_always_on {
    dc_planned_events pinned;
    /* Where twins take a counter, some event that has one. */
    const struct dc_planned_event *twin;
};

/* A copy that is in no group. */
struct dc_planned_event *dc_ungrouped(struct dc_pool *pool, const struct dc_planned_event *planned);

bool dc_fit_beside(struct dc_planner *planner, const dc_planned_events *events,
                   const struct dc_always_on *always_on);

/* How many copies of the event fit at once, up to `limit`. */
unsigned dc_copies_that_fit(struct dc_planner *planner, const struct dc_planned_event *planned,
                            unsigned limit, const struct dc_always_on *always_on);

/* The most neighbours that fit at once, wherever in the list they start. */
unsigned dc_neighbours_that_fit(struct dc_planner *planner, const dc_planned_events *competitors,
                                const struct dc_always_on *always_on);

/*
 * The most that fit at once however they are chosen, up to `limit`. If that is fewer, `rivals`
 * names some that do not fit together.
 */
unsigned dc_any_that_fit(struct dc_planner *planner, const dc_planned_events *competitors,
                         unsigned limit, const struct dc_always_on *always_on, dc_strings *rivals);
