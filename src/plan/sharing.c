/* The multiplexed modes: how many counters, for how many places, and which truth. */
#include "plan/planner.h"
#include "plan/rotation.h"

static dc_members of_kind(struct dc_pool *pool, const dc_members *members, bool breakpoints)
{
    dc_members chosen = {0};
    dc_each (member, members)
        if (dc_takes_counter(*member) &&
            ((*member)->event->kind == DC_EVENT_BREAKPOINT) == breakpoints)
            dc_append(pool, &chosen, *member);
    return chosen;
}

enum dc_mux dc_mux_for(struct dc_planner *planner, const dc_members *members)
{
    dc_members countable = dc_countable(planner->pool, members);
    dc_members hardware = of_kind(planner->pool, &countable, false);
    return dc_fit_together(planner, &hardware) ? DC_MUX_EMULATED : DC_MUX_KERNEL;
}

/* What keeps its counters while the others take turns. */
struct residents {
    dc_members pinned;
    bool twin;
};

static struct dc_member *ungrouped(struct dc_pool *pool, const struct dc_member *member)
{
    struct dc_event *event = dc_new(pool, struct dc_event, 1);
    struct dc_member *lone = dc_new(pool, struct dc_member, 1);
    *event = *member->event;
    *lone = *member;
    event->group = -1;
    lone->event = event;
    return lone;
}

/* The twin, if there is one, is of the first. */
static bool fit_beside(struct dc_planner *planner, const dc_members *members,
                       const struct residents *residents)
{
    struct dc_pool *pool = dc_pool_new();
    dc_members all = {0}, competitors = dc_competitors(pool, members);
    dc_each (member, &residents->pinned)
        dc_append(pool, &all, *member);
    dc_each (member, &competitors)
        dc_append(pool, &all, *member);
    if (residents->twin && competitors.len)
        dc_append(pool, &all, ungrouped(pool, competitors.at[0]));
    bool fits = dc_fit_together(planner, &all);
    dc_pool_free(pool);
    return fits;
}

/* Tries `size` neighbours from `first` on, going round. A window may cut through a group. */
static bool window_fits(struct dc_planner *planner, const dc_members *competitors, size_t first,
                        size_t size, const struct residents *residents)
{
    struct dc_pool *pool = dc_pool_new();
    dc_members window = {0};
    for (size_t i = 0; i < size; i++)
        dc_append(pool, &window, ungrouped(pool, competitors->at[(first + i) % competitors->len]));
    bool fits = fit_beside(planner, &window, residents);
    dc_pool_free(pool);
    return fits;
}

/* The most that fit at once wherever the rotation stands. */
static unsigned capacity(struct dc_planner *planner, const dc_members *competitors,
                         const struct residents *residents)
{
    size_t size = 0;
    while (size < competitors->len && window_fits(planner, competitors, 0, size + 1, residents))
        size++;
    for (size_t first = 1; first < competitors->len; first++)
        while (size && !window_fits(planner, competitors, first, size, residents))
            size--;
    return (unsigned)size;
}

static void note(struct dc_planner *planner, const char *text)
{
    dc_add_once(planner->pool, &planner->plan->notes, "%s", text);
}

static void give_twins(struct dc_planner *planner, const struct dc_plan_cell *cell,
                       const dc_members *members)
{
    enum dc_truth truth = cell->trial->truth;
    dc_each (each, members) {
        struct dc_member *member = *each;
        bool is_free = !dc_takes_counter(member);
        bool rotates = member->order || (is_free && member->event->group >= 0);
        member->has_twin = member->recorded && rotates && !member->reference &&
                           truth != DC_TRUTH_SEPARATE && (is_free || truth == DC_TRUTH_TWIN);
        if (member->has_twin && !is_free)
            note(planner, "A twin of a hardware event takes a counter, so events take turns having "
                          "one, a run each, and the share of time left to the others is smaller "
                          "than without --truth twin.");
    }
}

static void refuse_extra_breakpoints(struct dc_planner *planner, const dc_members *members)
{
    dc_members breakpoints = of_kind(planner->pool, members, true), kept = {0};
    dc_each (member, &breakpoints) {
        dc_append(planner->pool, &kept, *member);
        if (dc_fit_together(planner, &kept))
            continue;
        kept.len--;
        (*member)->status = DC_STATUS_NOT_SUPPORTED;
        (*member)->why = "no debug register is left under --mux kernel, since Linux never rotates "
                         "breakpoints. Use --mux off or emulated.";
    }
}

/* Each {group}, and each event outside any. */
static dc_packs groups_of(struct dc_pool *pool, const dc_members *members)
{
    dc_packs groups = {0};
    dc_indexes sizes = dc_group_sizes(pool, members);
    struct dc_member **first = members->at;
    dc_each (size, &sizes) {
        dc_append(pool, &groups, {first, *size, *size});
        first += *size;
    }
    return groups;
}

/* A twin is pinned, so a group that does not fit beside it would never run. */
static int check_room_for_twin(struct dc_planner *planner, const dc_members *members,
                               const struct residents *residents)
{
    dc_packs groups = groups_of(planner->pool, members);
    dc_each (group, &groups) {
        if (!residents->twin || fit_beside(planner, group, residents))
            continue;
        dc_fail(planner->error, DC_CANNOT, "no counter is left for a twin beside %s%s",
                group->len > 1 ? "the {group} of " : "", group->at[0]->event->name);
        return dc_remedy(planner->error, "Use --truth separate%s.",
                         group->len > 1 ? ", or split the group" : "");
    }
    return 0;
}

static bool is_pinned(const dc_members *group)
{
    return group->at[0]->sites.at->encoding->attr.pinned;
}

/* Linux places the pinned groups first, in order. Gives the events that it is left to rotate. */
static dc_members seat_pinned(struct dc_planner *planner, const dc_members *members,
                              struct residents *residents)
{
    dc_members flexible = {0};
    dc_packs groups = groups_of(planner->pool, members);
    for (int pinned = 1; pinned >= 0; pinned--) {
        dc_each (group, &groups) {
            if (is_pinned(group) != pinned)
                continue;
            bool fits = !residents->pinned.len || fit_beside(planner, group, residents);
            dc_each (member, group) {
                if (!fits) {
                    (*member)->status = DC_STATUS_NOT_COUNTED;
                    (*member)->why = "would never run under --mux kernel, since pinned (:D) events "
                                     "leave it no room. Pin fewer, or use --mux off.";
                } else if (dc_takes_counter(*member) &&
                           (*member)->event->kind != DC_EVENT_BREAKPOINT) {
                    dc_append(planner->pool, pinned ? &residents->pinned : &flexible, *member);
                }
            }
        }
    }
    return flexible;
}

static int leave_to_kernel(struct dc_planner *planner, struct dc_plan_cell *cell,
                           const dc_members *members)
{
    struct residents residents = {0};
    refuse_extra_breakpoints(planner, members);
    dc_members countable = dc_countable(planner->pool, members);
    dc_members flexible = seat_pinned(planner, &countable, &residents);
    if (cell->trial->counters || cell->trial->slice_ns)
        note(planner, "--counters and --slice don't apply to --mux kernel, where Linux decides.");
    if (!flexible.len || fit_beside(planner, &flexible, &residents)) {
        note(planner, "Under --mux kernel nothing needs multiplexing, so there is no error to "
                      "give: Linux rotates only hardware events, and only when they don't all fit. "
                      "List more of those, or use --mux emulated.");
        return 0;
    }
    for (size_t i = 0; i < flexible.len; i++)
        flexible.at[i]->order = (unsigned)i + 1;
    residents.twin = cell->trial->truth == DC_TRUTH_TWIN;
    if (check_room_for_twin(planner, &flexible, &residents))
        return -1;
    cell->counters = capacity(planner, &flexible, &residents);
    cell->places = (unsigned)flexible.len;
    const struct dc_pmu *pmu = flexible.at[0]->sites.at->encoding->pmu;
    cell->slice_ns = pmu ? pmu->mux_ns : 0;
    countable = dc_countable(planner->pool, members);
    give_twins(planner, cell, &countable);
    return 0;
}

static int choose_places(struct dc_planner *planner, struct dc_plan_cell *cell, size_t events)
{
    const struct dc_trial *trial = cell->trial;
    cell->places = trial->places ? trial->places : (unsigned)DC_MAX(events, 2);
    if (events > DC_MAX_PLACES) {
        dc_fail(planner->error, DC_USAGE, "%zu events are over the limit of %d in one rotation",
                events, DC_MAX_PLACES);
        return dc_remedy(planner->error, "Use --mux off, or a smaller set.");
    }
    if (cell->places < events) {
        dc_fail(planner->error, DC_USAGE, "--counters %u/%u has too few places for %zu events",
                trial->counters, trial->places, events);
        return dc_remedy(planner->error, "Give at least as many places: --counters %u/%zu.",
                         trial->counters, events);
    }
    return 0;
}

static int choose_counters(struct dc_planner *planner, struct dc_plan_cell *cell,
                           const dc_members *members)
{
    struct dc_pool *pool = planner->pool;
    unsigned asked = cell->trial->counters, holds = DC_MAX_PLACES, largest = 1;
    dc_members competitors = dc_competitors(pool, members);
    bool with_twin = cell->trial->truth == DC_TRUTH_TWIN;
    unsigned fitting = capacity(planner, &competitors, &(struct residents){.twin = with_twin});
    if (fitting < competitors.len)
        holds = fitting;
    dc_indexes groups = dc_group_sizes(pool, members);
    dc_each (size, &groups)
        largest = DC_MAX(largest, (unsigned)*size);

    cell->counters =
        asked ? asked : DC_MAX(DC_MIN(dc_default_counters(cell->places), holds), largest);
    if (cell->counters < largest) {
        dc_fail(planner->error, DC_USAGE, "a {group} of %u events can never run on %u counter%s",
                largest, asked, dc_plural(asked));
        return dc_remedy(planner->error, "Split the group, or give --counters %u.", largest);
    }
    if (holds < (asked ? asked : 1)) {
        dc_fail(planner->error, DC_CANNOT, "only %u of these events count at once here%s, not %u",
                holds, with_twin ? " beside a twin" : "", cell->counters);
        return dc_remedy(planner->error, "Lower --counters%s.",
                         with_twin ? ", or use --truth separate" : "");
    }
    return 0;
}

static int place_breakpoints(struct dc_planner *planner, struct dc_plan_cell *cell,
                             const dc_members *members)
{
    dc_members breakpoints = of_kind(planner->pool, members, true);
    const struct residents residents = {.twin = cell->trial->truth == DC_TRUTH_TWIN};
    cell->shares_breakpoints =
        breakpoints.len && !window_fits(planner, &breakpoints, 0, breakpoints.len, &residents);
    dc_each (member, &breakpoints) {
        if (cell->shares_breakpoints && (*member)->privilege != breakpoints.at[0]->privilege) {
            dc_fail(planner->error, DC_USAGE,
                    "breakpoints that share the debug registers must share a privilege too");
            return dc_remedy(planner->error, "Leave out their :u and :k, and use --privilege.");
        }
    }
    return 0;
}

static int rotate_ourselves(struct dc_planner *planner, struct dc_plan_cell *cell,
                            const dc_members *members)
{
    if (choose_places(planner, cell, members->len) || choose_counters(planner, cell, members) ||
        place_breakpoints(planner, cell, members))
        return -1;
    cell->slice_ns = cell->trial->slice_ns          ? cell->trial->slice_ns
                     : cell->mux == DC_MUX_SHUFFLED ? DC_SHUFFLED_SLICE
                                                    : DC_EMULATED_SLICE;
    if (cell->mux == DC_MUX_SHUFFLED && !cell->trial->slice_ns)
        cell->first_slice_ns = DC_FIRST_SHUFFLED_SLICE;
    if (cell->counters >= cell->places) {
        dc_add_once(planner->pool, &planner->plan->notes,
                    "With %u counters for %u places nothing is multiplexed, so there is no error "
                    "to give. Lower --counters, or add places as in --counters %u/%u.",
                    cell->counters, cell->places, cell->counters, 2 * cell->counters);
        return 0;
    }
    for (size_t i = 0; i < members->len; i++)
        members->at[i]->order = (unsigned)i + 1;
    give_twins(planner, cell, members);
    return check_room_for_twin(planner, members,
                               &(struct residents){.twin = cell->trial->truth == DC_TRUTH_TWIN});
}

int dc_share_counters(struct dc_planner *planner, struct dc_plan_cell *cell)
{
    dc_members members = dc_countable(planner->pool, &cell->members);
    if (!members.len)
        return 0;
    if ((cell->mux == DC_MUX_KERNEL ? leave_to_kernel : rotate_ourselves)(planner, cell, &members))
        return -1;

    size_t needed = dc_descriptors(&members) + cell->places - DC_MIN(cell->places, members.len);
    dc_each (member, &members)
        needed += (*member)->has_twin ? (*member)->sites.len : 0;
    if (needed <= planner->prober->descriptors)
        return 0;
    dc_fail(planner->error, DC_CANNOT, "--mux %s needs %zu open files, and only %zu are to be had",
            dc_mux_names[cell->mux], needed, planner->prober->descriptors);
    return dc_remedy(planner->error, "Use --mux off or fewer events, or raise 'ulimit -Hn'.");
}
