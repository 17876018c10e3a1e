#include "plan/turn_groups.h"

#include "plan/grouping.h"

/* More than any event is confined to. */
#define MANY_COUNTERS 6

struct packer {
    struct dc_planner *planner;
    const struct dc_plan_cell *cell;
    const struct dc_always_on *always_on;
    dc_planned_events events;
    dc_planned_events twins; /* the events whose twins take a counter, each in some round */
};

static const struct dc_encoding *encoding_of(const struct dc_planned_event *planned)
{
    return planned->targets.at->encoding;
}

/* Linux rotates each PMU by itself, and takes `exclusive` from a group's leader. */
static bool may_share_kernel_group(const dc_planned_events *competitors)
{
    const struct dc_planned_event *first = competitors->at[0];
    dc_each (planned, competitors)
        if (encoding_of(*planned)->attr.exclusive ||
            (*planned)->event->kind != first->event->kind ||
            (first->event->kind == DC_EVENT_UNCORE &&
             encoding_of(*planned)->pmu != encoding_of(first)->pmu))
            return false;
    return true;
}

/* A twin is pinned, so a group that does not fit beside each would miss that twin's runs. */
static bool fits_beside_twins(const struct packer *packer, struct dc_pool *pool,
                              const dc_planned_events *group)
{
    struct dc_always_on always_on = {0};
    dc_each (pinned, &packer->always_on->pinned)
        dc_append(pool, &always_on.pinned, *pinned);
    if (!packer->twins.len)
        return dc_fit_beside(packer->planner, group, &always_on);
    struct dc_planned_event **twin = dc_push(pool, &always_on.pinned);
    dc_each (planned, &packer->twins) {
        *twin = dc_ungrouped(pool, *planned);
        if (!dc_fit_beside(packer->planner, group, &always_on))
            return false;
    }
    return true;
}

static bool fits(void *context, const dc_indexes *chosen)
{
    const struct packer *packer = context;
    struct dc_pool *pool = dc_pool_new();
    dc_planned_events group = {0};
    dc_each (index, chosen) {
        dc_append(pool, &group, dc_ungrouped(pool, packer->events.at[*index]));
        group.at[group.len - 1]->pack = 1;
    }
    dc_planned_events competitors = dc_competitors(pool, &group);
    bool fit = !competitors.len ||
               ((!dc_kernel_rotates(packer->cell->mux) || may_share_kernel_group(&competitors)) &&
                fits_beside_twins(packer, pool, &group));
    dc_pool_free(pool);
    return fit;
}

static size_t index_in(const dc_planned_events *events, const struct dc_planned_event *planned)
{
    size_t index = 0;
    while (index < events->len && events->at[index] != planned)
        index++;
    return index;
}

static dc_index_lists operands_of(const struct packer *packer)
{
    struct dc_pool *pool = packer->planner->pool;
    dc_packs formulas = dc_formula_events(packer->planner, &packer->events);
    dc_index_lists lists = {0};
    dc_each (operands, &formulas) {
        dc_indexes *list = dc_push(pool, &lists);
        dc_each (operand, operands)
            dc_append(pool, list, index_in(&packer->events, *operand));
    }
    return lists;
}

static void find_twins(struct packer *packer)
{
    dc_each (planned, &packer->events) {
        bool is_new =
            packer->always_on->twin && dc_takes_counter(*planned) && !(*planned)->has_one_counter;
        dc_each (twin, &packer->twins)
            is_new &= !dc_count_alike(*twin, *planned);
        if (is_new)
            dc_append(packer->planner->pool, &packer->twins, *planned);
    }
}

static const unsigned *count_choices(const struct packer *packer)
{
    unsigned *choices = dc_new(packer->planner->pool, unsigned, packer->events.len);
    for (size_t i = 0; i < packer->events.len; i++)
        choices[i] = dc_copies_that_fit(packer->planner, packer->events.at[i], MANY_COUNTERS,
                                        &(struct dc_always_on){0});
    return choices;
}

static bool any_in(const dc_planned_events *group, const dc_planned_events *events)
{
    dc_each (planned, group)
        if (index_in(events, *planned) < events->len)
            return true;
    return false;
}

void dc_pack_turns(struct dc_planner *planner, struct dc_plan_cell *cell,
                   const dc_planned_events *rotated, const struct dc_always_on *always_on)
{
    struct dc_pool *pool = planner->pool;
    bool by_kernel = dc_kernel_rotates(cell->mux);
    struct packer packer = {.planner = planner, .cell = cell, .always_on = always_on};
    struct dc_grouping grouping = {.pool = pool,
                                   .max_size = by_kernel ? SIZE_MAX : cell->counters,
                                   .fits = fits,
                                   .context = &packer};
    dc_planned_events opened = {0};
    dc_packs given = dc_groups_of(pool, &cell->opened);
    dc_each (group, &given) {
        bool rotates = !by_kernel || any_in(group, rotated);
        dc_grouping_add(&grouping, rotates ? group->len : 0);
        dc_each (planned, group)
            dc_append(pool, rotates ? &packer.events : &opened, *planned);
    }
    find_twins(&packer);
    dc_index_lists operands = operands_of(&packer);
    if (!dc_group_operands(&grouping, &operands) && !dc_is_packed(cell->mux))
        return;
    grouping.choices = by_kernel ? count_choices(&packer) : NULL;
    dc_index_lists packs = dc_fill_groups(&grouping);
    dc_each (pack, &packs) {
        dc_each (index, pack) {
            packer.events.at[*index]->pack = (unsigned)(pack - packs.at) + 1;
            dc_append(pool, &opened, packer.events.at[*index]);
        }
    }
    cell->opened = opened;
}

struct dc_rotation dc_cell_rotation(struct dc_pool *pool, const struct dc_plan_cell *cell,
                                    struct dc_random random)
{
    dc_indexes sizes = dc_group_sizes(pool, &cell->opened);
    struct dc_rotation rotation =
        (cell->opened.at[0]->pack ? dc_rotation_of_packs : dc_rotation_new)(
            pool, cell->mux, &sizes, cell->counters, cell->slots, random);
    rotation.first_slice_ns = cell->first_slice_ns;
    rotation.longest_slice_ns = cell->slice_ns;
    return rotation;
}

void dc_number_own_turns(struct dc_pool *pool, const struct dc_plan_cell *cell)
{
    const dc_planned_events *events = &cell->opened;
    struct dc_rotation rotation = dc_cell_rotation(pool, cell, (struct dc_random){0});
    unsigned number = 0;
    dc_each (group, &rotation.groups) {
        size_t end = DC_MIN(group->first + group->size, events->len);
        bool is_shared = end > group->first + 1;
        number += is_shared;
        for (unsigned slot = group->first; slot < end; slot++) {
            events->at[slot]->order = slot + 1;
            events->at[slot]->round_turns = (unsigned)rotation.groups.len;
            events->at[slot]->turn_group = is_shared ? number : 0;
        }
    }
}

/* A group is opened as one for each uncore PMU and core type, and those rotate apart. */
static bool rotate_alike(const struct dc_machine *machine, const struct dc_planned_event *a,
                         const struct dc_planned_event *b)
{
    if (machine->core_pmus <= 1 && a->event->kind != DC_EVENT_UNCORE &&
        b->event->kind != DC_EVENT_UNCORE)
        return true;
    bool alike = a->targets.len == b->targets.len;
    for (size_t i = 0; alike && i < a->targets.len; i++)
        alike = a->targets.at[i].encoding->pmu == b->targets.at[i].encoding->pmu;
    return alike;
}

void dc_number_kernel_groups(const struct dc_planner *planner, const struct dc_plan_cell *cell)
{
    dc_packs groups = dc_groups_of(planner->pool, &cell->opened);
    unsigned number = 0;
    dc_each (group, &groups) {
        dc_each (planned, group) {
            struct dc_planned_event **first = group->at;
            while (!rotate_alike(planner->machine, *first, *planned))
                first++;
            if (first == planned)
                continue;
            if (!(*first)->turn_group)
                (*first)->turn_group = ++number;
            (*planned)->turn_group = (*first)->turn_group;
        }
    }
}
