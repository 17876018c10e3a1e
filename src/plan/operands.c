/* Which events the formulas stand on. */
#include "plan/planner.h"

bool dc_is_operand(struct dc_pool *pool, const char *operand, const struct dc_event *event)
{
    const char *name;
    enum dc_privilege privilege;
    dc_event_split_privilege(pool, operand, &name, &privilege);
    return dc_event_same(pool, name, event->name);
}

static bool stands_on(const struct dc_planner *planner, const struct dc_formula *formula,
                      const struct dc_event *event)
{
    for (const struct dc_formula *earlier = planner->formulas.at; earlier < formula; earlier++)
        if ((dc_same(earlier->name, formula->left) || dc_same(earlier->name, formula->right)) &&
            stands_on(planner, earlier, event))
            return true;
    return dc_is_operand(planner->pool, formula->left, event) ||
           dc_is_operand(planner->pool, formula->right, event);
}

dc_packs dc_formula_events(const struct dc_planner *planner, const dc_planned_events *events)
{
    dc_packs packs = {0};
    dc_each (formula, &planner->formulas) {
        dc_planned_events *operands = dc_push(planner->pool, &packs);
        dc_each (planned, events)
            if (!(*planned)->copy && stands_on(planner, formula, (*planned)->event))
                dc_append(planner->pool, operands, *planned);
    }
    return packs;
}
