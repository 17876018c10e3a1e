/* The multiplexed modes: how many counters, for how many slots, and which truth. */
#include "plan/planner.h"
#include "plan/rotation.h"

static dc_planned_events of_kind(struct dc_pool *pool, const dc_planned_events *events,
                                 bool breakpoints)
{
    dc_planned_events chosen = {0};
    dc_each (planned, events)
        if (dc_takes_counter(*planned) &&
            ((*planned)->event->kind == DC_EVENT_BREAKPOINT) == breakpoints)
            dc_append(pool, &chosen, *planned);
    return chosen;
}

enum dc_mux dc_mux_for(struct dc_planner *planner, const dc_planned_events *events)
{
    dc_planned_events countable = dc_countable(planner->pool, events);
    dc_planned_events hardware = of_kind(planner->pool, &countable, false);
    return dc_fit_together(planner, &hardware) ? DC_MUX_EMULATED : DC_MUX_KERNEL;
}

/* What keeps its counters while the others take turns. */
struct always_on {
    dc_planned_events pinned;
    bool twin;
};

static struct dc_planned_event *ungrouped(struct dc_pool *pool,
                                          const struct dc_planned_event *planned)
{
    struct dc_event *event = dc_new(pool, struct dc_event, 1);
    struct dc_planned_event *lone = dc_new(pool, struct dc_planned_event, 1);
    *event = *planned->event;
    *lone = *planned;
    event->group = -1;
    lone->event = event;
    return lone;
}

/* The twin, if there is one, is of the first. */
static bool fit_beside(struct dc_planner *planner, const dc_planned_events *events,
                       const struct always_on *always_on)
{
    struct dc_pool *pool = dc_pool_new();
    dc_planned_events all = {0}, competitors = dc_competitors(pool, events);
    dc_each (planned, &always_on->pinned)
        dc_append(pool, &all, *planned);
    dc_each (planned, &competitors)
        dc_append(pool, &all, *planned);
    if (always_on->twin && competitors.len)
        dc_append(pool, &all, ungrouped(pool, competitors.at[0]));
    bool fits = dc_fit_together(planner, &all);
    dc_pool_free(pool);
    return fits;
}

/* Tries `size` neighbours from `first` on, going round. A window may cut through a group. */
static bool window_fits(struct dc_planner *planner, const dc_planned_events *competitors,
                        size_t first, size_t size, const struct always_on *always_on)
{
    struct dc_pool *pool = dc_pool_new();
    dc_planned_events window = {0};
    for (size_t i = 0; i < size; i++)
        dc_append(pool, &window, ungrouped(pool, competitors->at[(first + i) % competitors->len]));
    bool fits = fit_beside(planner, &window, always_on);
    dc_pool_free(pool);
    return fits;
}

/* The most that fit at once wherever the rotation stands. */
static unsigned capacity(struct dc_planner *planner, const dc_planned_events *competitors,
                         const struct always_on *always_on)
{
    size_t size = 0;
    while (size < competitors->len && window_fits(planner, competitors, 0, size + 1, always_on))
        size++;
    for (size_t first = 1; first < competitors->len; first++)
        while (size && !window_fits(planner, competitors, first, size, always_on))
            size--;
    return (unsigned)size;
}

static void give_twins(struct dc_planner *planner, const struct dc_plan_cell *cell,
                       const dc_planned_events *events)
{
    enum dc_truth truth = cell->config->truth;
    dc_each (each, events) {
        struct dc_planned_event *planned = *each;
        bool is_free = !dc_takes_counter(planned);
        bool rotates = planned->order || (is_free && planned->event->group >= 0);
        planned->has_twin = planned->recorded && rotates && !planned->reference &&
                            truth != DC_TRUTH_SEPARATE && (is_free || truth == DC_TRUTH_TWIN);
        if (planned->has_twin && !is_free)
            dc_plan_finding(planner, DC_CODE_TWIN_TAKES_COUNTER,
                            "A twin of a hardware event takes a counter, so events take turns "
                            "having one, a run each, and the share of time left to the others is "
                            "smaller than without --truth twin.",
                            NULL);
    }
}

static void refuse_extra_breakpoints(struct dc_planner *planner, const dc_planned_events *events)
{
    dc_planned_events breakpoints = of_kind(planner->pool, events, true), kept = {0};
    dc_each (planned, &breakpoints) {
        dc_append(planner->pool, &kept, *planned);
        if (dc_fit_together(planner, &kept))
            continue;
        kept.len--;
        (*planned)->status = DC_STATUS_NOT_SUPPORTED;
        (*planned)->why = (struct dc_reason){
            "no debug register is left under --mux kernel, since Linux never rotates breakpoints.",
            "Use --mux off or emulated."};
    }
}

/* Each {group}, and each event outside any. */
static dc_packs groups_of(struct dc_pool *pool, const dc_planned_events *events)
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

/* A twin is pinned, so a group that does not fit beside it would never run. */
static int check_room_for_twin(struct dc_planner *planner, const dc_planned_events *events,
                               const struct always_on *always_on)
{
    dc_packs groups = groups_of(planner->pool, events);
    dc_each (group, &groups) {
        if (!always_on->twin || fit_beside(planner, group, always_on))
            continue;
        dc_fail(planner->error, DC_CANNOT, "no counter is left for a twin beside %s%s",
                group->len > 1 ? "the {group} of " : "", group->at[0]->event->name);
        return dc_remedy(planner->error, "Use --truth separate%s.",
                         group->len > 1 ? ", or split the group" : "");
    }
    return 0;
}

static bool is_pinned(const dc_planned_events *group)
{
    return group->at[0]->targets.at->encoding->attr.pinned;
}

/* Linux places the pinned groups first, in order. Gives the events that it is left to rotate. */
static dc_planned_events place_pinned(struct dc_planner *planner, const dc_planned_events *events,
                                      struct always_on *always_on)
{
    dc_planned_events flexible = {0};
    dc_packs groups = groups_of(planner->pool, events);
    for (int pinned = 1; pinned >= 0; pinned--) {
        dc_each (group, &groups) {
            if (is_pinned(group) != pinned)
                continue;
            bool fits = !always_on->pinned.len || fit_beside(planner, group, always_on);
            dc_each (planned, group) {
                if (!fits) {
                    (*planned)->status = DC_STATUS_NOT_COUNTED;
                    (*planned)->why =
                        (struct dc_reason){"would never run under --mux kernel, since pinned (:D) "
                                           "events leave it no room.",
                                           "Pin fewer, or use --mux off."};
                } else if (dc_takes_counter(*planned) &&
                           (*planned)->event->kind != DC_EVENT_BREAKPOINT) {
                    dc_append(planner->pool, pinned ? &always_on->pinned : &flexible, *planned);
                }
            }
        }
    }
    return flexible;
}

static int leave_to_kernel(struct dc_planner *planner, struct dc_plan_cell *cell,
                           const dc_planned_events *events)
{
    struct always_on always_on = {0};
    refuse_extra_breakpoints(planner, events);
    dc_planned_events countable = dc_countable(planner->pool, events);
    dc_planned_events flexible = place_pinned(planner, &countable, &always_on);
    if (cell->config->counters || cell->config->slice_ns)
        dc_plan_finding(planner, DC_CODE_OPTION_UNUSED,
                        "--counters and --slice don't apply to --mux kernel, where Linux decides.",
                        NULL);
    if (!flexible.len || fit_beside(planner, &flexible, &always_on)) {
        dc_plan_finding(
            planner, DC_CODE_NOT_MULTIPLEXED,
            "Under --mux kernel nothing needs multiplexing, so there is no error to give: Linux "
            "rotates only hardware events, and only when they don't all fit.",
            "List more of those, or use --mux emulated.");
        return 0;
    }
    for (size_t i = 0; i < flexible.len; i++)
        flexible.at[i]->order = (unsigned)i + 1;
    always_on.twin = cell->config->truth == DC_TRUTH_TWIN;
    if (check_room_for_twin(planner, &flexible, &always_on))
        return -1;
    cell->counters = capacity(planner, &flexible, &always_on);
    cell->slots = (unsigned)flexible.len;
    const struct dc_pmu *pmu = flexible.at[0]->targets.at->encoding->pmu;
    cell->slice_ns = pmu ? pmu->mux_ns : 0;
    countable = dc_countable(planner->pool, events);
    give_twins(planner, cell, &countable);
    return 0;
}

static int choose_slots(struct dc_planner *planner, struct dc_plan_cell *cell, size_t events)
{
    const struct dc_configuration *config = cell->config;
    cell->slots = config->slots ? config->slots : (unsigned)DC_MAX(events, 2);
    if (events > DC_MAX_SLOTS) {
        dc_fail(planner->error, DC_USAGE, "%zu events are over the limit of %d in one rotation",
                events, DC_MAX_SLOTS);
        return dc_remedy(planner->error, "Use --mux off, or a smaller set.");
    }
    if (cell->slots < events) {
        dc_fail(planner->error, DC_USAGE, "--counters %u/%u has too few slots for %zu events",
                config->counters, config->slots, events);
        return dc_remedy(planner->error, "Give at least as many slots: --counters %u/%zu.",
                         config->counters, events);
    }
    return 0;
}

static int choose_counters(struct dc_planner *planner, struct dc_plan_cell *cell,
                           const dc_planned_events *events)
{
    struct dc_pool *pool = planner->pool;
    unsigned asked = cell->config->counters, holds = DC_MAX_SLOTS, largest = 1;
    dc_planned_events competitors = dc_competitors(pool, events);
    bool with_twin = cell->config->truth == DC_TRUTH_TWIN;
    unsigned fitting = capacity(planner, &competitors, &(struct always_on){.twin = with_twin});
    if (fitting < competitors.len)
        holds = fitting;
    dc_indexes groups = dc_group_sizes(pool, events);
    dc_each (size, &groups)
        largest = DC_MAX(largest, (unsigned)*size);

    cell->counters =
        asked ? asked : DC_MAX(DC_MIN(dc_default_counters(cell->slots), holds), largest);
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
                             const dc_planned_events *events)
{
    dc_planned_events breakpoints = of_kind(planner->pool, events, true);
    const struct always_on always_on = {.twin = cell->config->truth == DC_TRUTH_TWIN};
    cell->shares_breakpoints =
        breakpoints.len && !window_fits(planner, &breakpoints, 0, breakpoints.len, &always_on);
    dc_each (planned, &breakpoints) {
        if (cell->shares_breakpoints && (*planned)->privilege != breakpoints.at[0]->privilege) {
            dc_fail(planner->error, DC_USAGE,
                    "breakpoints that share the debug registers must share a privilege too");
            return dc_remedy(planner->error, "Leave out their :u and :k, and use --privilege.");
        }
    }
    return 0;
}

static uint64_t default_slice(const struct dc_machine *machine, enum dc_mux mux)
{
    if (mux == DC_MUX_SHUFFLED)
        return DC_SHUFFLED_SLICE;
    return dc_machine_mux_ns(machine) ? dc_machine_mux_ns(machine) : DC_EMULATED_SLICE;
}

static int rotate_ourselves(struct dc_planner *planner, struct dc_plan_cell *cell,
                            const dc_planned_events *events)
{
    if (choose_slots(planner, cell, events->len) || choose_counters(planner, cell, events) ||
        place_breakpoints(planner, cell, events))
        return -1;
    cell->slice_ns = cell->config->slice_ns ? cell->config->slice_ns
                                            : default_slice(planner->machine, cell->mux);
    if (cell->mux == DC_MUX_SHUFFLED && !cell->config->slice_ns)
        cell->first_slice_ns = DC_FIRST_SHUFFLED_SLICE;
    if (cell->counters >= cell->slots) {
        dc_plan_finding(planner, DC_CODE_NOT_MULTIPLEXED,
                        dc_format(planner->pool,
                                  "With %u counters for %u slots nothing is multiplexed, so there "
                                  "is no error to give.",
                                  cell->counters, cell->slots),
                        dc_format(planner->pool,
                                  "Lower --counters, or add slots as in --counters %u/%u.",
                                  cell->counters, 2 * cell->counters));
        return 0;
    }
    for (size_t i = 0; i < events->len; i++)
        events->at[i]->order = (unsigned)i + 1;
    give_twins(planner, cell, events);
    return check_room_for_twin(planner, events,
                               &(struct always_on){.twin = cell->config->truth == DC_TRUTH_TWIN});
}

int dc_share_counters(struct dc_planner *planner, struct dc_plan_cell *cell)
{
    dc_planned_events events = dc_countable(planner->pool, &cell->events);
    if (!events.len)
        return 0;
    if ((cell->mux == DC_MUX_KERNEL ? leave_to_kernel : rotate_ourselves)(planner, cell, &events))
        return -1;

    size_t needed = dc_descriptors(&events) + cell->slots - DC_MIN(cell->slots, events.len);
    dc_each (planned, &events)
        needed += (*planned)->has_twin ? (*planned)->targets.len : 0;
    if (needed <= planner->prober->descriptors)
        return 0;
    dc_fail(planner->error, DC_CANNOT, "--mux %s needs %zu open files, and only %zu are to be had",
            dc_mux_names[cell->mux], needed, planner->prober->descriptors);
    return dc_remedy(planner->error, "Use --mux off or fewer events, or raise 'ulimit -Hn'.");
}
