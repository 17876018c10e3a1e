#include "plan/twins.h"

const struct dc_planned_event *dc_first_twin(struct dc_planner *planner,
                                             const struct dc_plan_cell *cell,
                                             const dc_planned_events *events)
{
    const struct dc_planned_event *first = NULL;
    dc_each (each, events) {
        struct dc_planned_event *planned = *each;
        if (cell->config->truth != DC_TRUTH_TWIN || !dc_takes_counter(planned))
            continue;
        planned->has_one_counter =
            planned->event->kind != DC_EVENT_BREAKPOINT &&
            dc_copies_that_fit(planner, planned, 2, &(struct dc_always_on){0}) < 2;
        if (!first && !planned->has_one_counter)
            first = planned;
    }
    return first;
}

/* A twin is pinned, so a group that does not fit beside it would never run. */
int dc_check_room_for_twin(struct dc_planner *planner, const dc_planned_events *events,
                           const struct dc_always_on *always_on)
{
    dc_packs groups = dc_groups_of(planner->pool, events);
    dc_each (group, &groups) {
        if (!always_on->twin || dc_fit_beside(planner, group, always_on))
            continue;
        dc_fail(planner->error, DC_CANNOT, "no counter is left for a twin beside %s%s",
                group->len > 1 ? "the {group} of " : "", group->at[0]->event->name);
        return dc_remedy(planner->error, "Use --truth separate%s.",
                         group->len > 1 ? ", or split the group" : "");
    }
    return 0;
}

void dc_give_twins(struct dc_planner *planner, const struct dc_plan_cell *cell,
                   const dc_planned_events *events)
{
    enum dc_truth truth = cell->config->truth;
    dc_strings without = {0};
    dc_each (each, events) {
        struct dc_planned_event *planned = *each;
        bool is_free = !dc_takes_counter(planned);
        bool rotates = planned->order || (is_free && planned->event->group >= 0);
        planned->has_twin = planned->recorded && rotates && !planned->reference &&
                            truth != DC_TRUTH_SEPARATE && (is_free || truth == DC_TRUTH_TWIN);
        if (planned->has_twin && planned->has_one_counter) {
            planned->has_twin = false;
            dc_add_once(planner->pool, &without, "%s", planned->event->name);
        }
        if (planned->has_twin && !is_free)
            dc_plan_finding(planner, DC_CODE_TWIN_TAKES_COUNTER,
                            "A twin of a hardware event takes a counter, so events take turns "
                            "having one, a run each, and the share of time left to the others is "
                            "smaller than under --truth separate.",
                            NULL);
    }
    if (without.len)
        dc_plan_finding(planner, DC_CODE_SEPARATE_TRUTH,
                        dc_format(planner->pool,
                                  "A twin needs a second counter that can count its event. There "
                                  "is none for %s, whose truth is from separate runs.",
                                  dc_join_prose(planner->pool, &without, 6)),
                        NULL);
}
