/* The multiplexed modes: how many counters, for how many slots, and which truth. */
#include "plan/rotation.h"
#include "plan/turn_groups.h"
#include "plan/twins.h"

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
    /* Linux would rotate events onto a dead counter. */
    return dc_fit_together(planner, &hardware) || dc_note_dead_counters(planner, &hardware)
               ? DC_MUX_EMULATED
               : DC_MUX_KERNEL;
}

/* Puts the events in the slots of one PMU's rotation. */
static void fill_slots(struct dc_pool *pool, const dc_planned_events *events)
{
    size_t turns = dc_group_sizes(pool, events).len;
    for (size_t i = 0; i < events->len; i++) {
        events->at[i]->order = (unsigned)i + 1;
        events->at[i]->round_turns = (unsigned)turns;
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

static bool is_pinned(const dc_planned_events *group)
{
    return group->at[0]->targets.at->encoding->attr.pinned;
}

/* Linux places the pinned groups first, in order. Gives the events that it is left to rotate. */
static dc_planned_events place_pinned(struct dc_planner *planner, const dc_planned_events *events,
                                      struct dc_always_on *always_on)
{
    dc_planned_events flexible = {0};
    dc_packs groups = dc_groups_of(planner->pool, events);
    for (int pinned = 1; pinned >= 0; pinned--) {
        dc_each (group, &groups) {
            if (is_pinned(group) != pinned)
                continue;
            bool fits = !always_on->pinned.len || dc_fit_beside(planner, group, always_on);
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

/* The events that count on a PMU. With `narrowed`, copies of them that count on no other. */
static dc_planned_events on_pmu(struct dc_pool *pool, const dc_planned_events *events,
                                const struct dc_pmu *pmu, bool narrowed)
{
    dc_planned_events chosen = {0};
    dc_each (planned, events) {
        struct dc_planned_event *copy = dc_new(pool, struct dc_planned_event, 1);
        *copy = **planned;
        copy->targets = (__typeof__(copy->targets)){0};
        dc_each (target, &(*planned)->targets)
            if (target->encoding->pmu == pmu)
                dc_append(pool, &copy->targets, *target);
        if (copy->targets.len)
            dc_append(pool, &chosen, narrowed ? copy : *planned);
    }
    return chosen;
}

/* Linux rotates each PMU by itself, and only one that is overfilled. */
static void rotate_on_pmu(struct dc_planner *planner, const dc_planned_events *flexible,
                          const struct dc_pmu *pmu, const struct dc_always_on *always_on)
{
    dc_planned_events narrowed = on_pmu(planner->pool, flexible, pmu, true);
    if (dc_fit_beside(planner, &narrowed, always_on))
        return;
    dc_planned_events rotated = on_pmu(planner->pool, flexible, pmu, false);
    fill_slots(planner->pool, &rotated);
    if (dc_note_dead_counters(planner, &narrowed))
        dc_each (planned, &rotated)
            (*planned)->meets_dead_counter = true;
}

static dc_planned_events in_rotation(struct dc_pool *pool, const dc_planned_events *events)
{
    dc_planned_events rotated = {0};
    dc_each (planned, events)
        if ((*planned)->order)
            dc_append(pool, &rotated, *planned);
    return rotated;
}

/* The counters are then those of the largest group. */
static void pack_for_kernel(struct dc_planner *planner, struct dc_plan_cell *cell,
                            const struct dc_always_on *always_on)
{
    struct dc_pool *pool = planner->pool;
    dc_planned_events rotated = in_rotation(pool, &cell->opened);
    dc_pack_turns(planner, cell, &rotated, always_on);
    rotated = in_rotation(pool, &cell->opened);
    dc_pmus pmus = dc_pmus_of(pool, &rotated);
    dc_each (pmu, &pmus) {
        dc_planned_events own = on_pmu(pool, &rotated, *pmu, false);
        fill_slots(pool, &own);
    }
    dc_indexes sizes = dc_group_sizes(pool, &rotated);
    dc_each (size, &sizes)
        cell->counters = DC_MAX(cell->counters, (unsigned)*size);
}

static int leave_to_kernel(struct dc_planner *planner, struct dc_plan_cell *cell,
                           const dc_planned_events *events)
{
    struct dc_always_on always_on = {0};
    refuse_extra_breakpoints(planner, events);
    dc_planned_events countable = dc_countable(planner->pool, events);
    dc_planned_events flexible = place_pinned(planner, &countable, &always_on);
    const char *mode = dc_mux_names[cell->mux];
    cell->opened = dc_countable(planner->pool, events);
    if (cell->config->counters || cell->config->slice_ns)
        dc_plan_finding(
            planner, DC_CODE_OPTION_UNUSED,
            dc_format(planner->pool,
                      "--counters and --slice don't apply to --mux %s, where Linux decides.", mode),
            NULL);
    dc_pmus pmus = dc_pmus_of(planner->pool, &flexible);
    dc_each (pmu, &pmus)
        rotate_on_pmu(planner, &flexible, *pmu, &always_on);
    dc_planned_events rotated = in_rotation(planner->pool, &flexible);
    if (!rotated.len) {
        dc_plan_finding(
            planner, DC_CODE_NOT_MULTIPLEXED,
            dc_format(
                planner->pool,
                "Under --mux %s nothing needs multiplexing, so there is no error to give: Linux "
                "rotates only hardware events, and only when they don't all fit.",
                mode),
            "List more of those, or use --mux emulated.");
        return 0;
    }
    always_on.twin = dc_first_twin(planner, cell, &rotated);
    if (dc_check_room_for_twin(planner, &rotated, &always_on))
        return -1;
    if (dc_is_packed(cell->mux))
        pack_for_kernel(planner, cell, &always_on);
    else
        cell->counters = dc_neighbours_that_fit(planner, &rotated, &always_on);
    dc_number_kernel_groups(planner, cell);
    cell->slots = (unsigned)rotated.len;
    cell->slice_ns = rotated.at[0]->targets.at->encoding->pmu->mux_ns;
    dc_give_twins(planner, cell, &cell->opened);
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

/* Whether events that are not neighbours can meet in a turn. */
static bool mixes(struct dc_pool *pool, const struct dc_plan_cell *cell, const dc_indexes *groups)
{
    return cell->mux == DC_MUX_SHUFFLED && cell->counters < cell->slots &&
           dc_rotation_new(pool, cell->mux, groups, cell->counters, cell->slots,
                           (struct dc_random){0})
                   .groups_on != 1;
}

/* Lowers the counters, but not below `least`, until whatever is shuffled into one turn fits. */
static void keep_rivals_apart(struct dc_planner *planner, struct dc_plan_cell *cell,
                              const dc_planned_events *events, unsigned least,
                              const struct dc_always_on *always_on)
{
    struct dc_pool *pool = planner->pool;
    dc_indexes groups = dc_group_sizes(pool, events);
    if (!mixes(pool, cell, &groups))
        return;
    dc_planned_events competitors = dc_competitors(pool, events);
    dc_strings rivals = {0};
    unsigned safe = dc_any_that_fit(planner, &competitors, cell->counters, always_on, &rivals);
    while (cell->counters > DC_MAX(safe, least) && mixes(pool, cell, &groups))
        cell->counters--;
    if (cell->counters > safe && mixes(pool, cell, &groups))
        dc_plan_finding(planner, DC_CODE_COUNTER_SHARED,
                        dc_format(pool,
                                  "%s can't all count at once, since only some counters take them. "
                                  "When they are shuffled into one turn, they and other events "
                                  "lose part of it.",
                                  dc_join_prose(pool, &rivals, 6)),
                        dc_format(pool, "Measure them in separate sets%s.",
                                  cell->config->counters ? ", or leave out --counters" : ""));
}

static int choose_counters(struct dc_planner *planner, struct dc_plan_cell *cell,
                           const dc_planned_events *events, const struct dc_always_on *always_on)
{
    struct dc_pool *pool = planner->pool;
    unsigned asked = cell->config->counters, holds = DC_MAX_SLOTS, largest = 1;
    dc_planned_events competitors = dc_competitors(pool, events);
    bool with_twin = always_on->twin;
    unsigned fitting = dc_neighbours_that_fit(planner, &competitors, always_on);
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
    keep_rivals_apart(planner, cell, events, asked ? asked : largest, always_on);
    return 0;
}

static int place_breakpoints(struct dc_planner *planner, struct dc_plan_cell *cell,
                             const dc_planned_events *events)
{
    dc_planned_events breakpoints = of_kind(planner->pool, events, true);
    const struct dc_always_on always_on = {.twin = dc_first_twin(planner, cell, &breakpoints)};
    cell->shares_breakpoints = !dc_fit_beside(planner, &breakpoints, &always_on);
    dc_each (planned, &breakpoints) {
        if (cell->shares_breakpoints && (*planned)->privilege != breakpoints.at[0]->privilege) {
            dc_fail(planner->error, DC_USAGE,
                    "breakpoints that share the debug registers must share a privilege too");
            return dc_remedy(planner->error, "Leave out their :u and :k, and use --privilege.");
        }
    }
    return 0;
}

static void choose_turns(const struct dc_planner *planner, struct dc_plan_cell *cell)
{
    const struct dc_configuration *config = cell->config;
    uint64_t kernels = dc_machine_mux_ns(planner->machine);
    if (config->slice_ns) {
        cell->slice_ns = config->slice_ns;
    } else if (cell->mux != DC_MUX_SHUFFLED) {
        cell->slice_ns = kernels ? kernels : DC_EMULATED_SLICE;
    } else if (config->has_release_1_turns) {
        cell->first_slice_ns = 50 * DC_US;
        cell->slice_ns = DC_MS;
    } else {
        cell->slowdown = config->slowdown > 0 ? config->slowdown : DC_DEFAULT_SLOWDOWN;
    }
}

static int rotate_ourselves(struct dc_planner *planner, struct dc_plan_cell *cell,
                            const dc_planned_events *events)
{
    const struct dc_always_on always_on = {.twin = dc_first_twin(planner, cell, events)};
    if (choose_slots(planner, cell, events->len) ||
        choose_counters(planner, cell, events, &always_on) ||
        place_breakpoints(planner, cell, events))
        return -1;
    choose_turns(planner, cell);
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
    if (dc_check_room_for_twin(planner, events, &always_on))
        return -1;
    if (cell->mux != DC_MUX_EMULATED)
        dc_pack_turns(planner, cell, events, &always_on);
    dc_number_own_turns(planner->pool, cell);
    dc_give_twins(planner, cell, events);
    return 0;
}

int dc_share_counters(struct dc_planner *planner, struct dc_plan_cell *cell)
{
    dc_planned_events events = cell->opened = dc_countable(planner->pool, &cell->events);
    if (!events.len)
        return 0;
    if ((dc_kernel_rotates(cell->mux) ? leave_to_kernel : rotate_ourselves)(planner, cell, &events))
        return -1;

    size_t needed = dc_descriptors(&events) + cell->slots - DC_MIN(cell->slots, events.len);
    size_t type_clocks = 0;
    dc_each (planned, &events) {
        needed += (*planned)->has_twin ? (*planned)->targets.len : 0;
        type_clocks = dc_needs_type_clock(*planned) ? planner->machine->cpus.len : type_clocks;
    }
    needed += type_clocks;
    if (needed <= planner->prober->descriptors) {
        if (cell->mux == DC_MUX_SHUFFLED && cell->counters < cell->slots)
            dc_plan_checks(planner, cell, planner->prober->descriptors - needed);
        return 0;
    }
    dc_fail(planner->error, DC_CANNOT, "--mux %s needs %zu open files, and only %zu are to be had",
            dc_mux_names[cell->mux], needed, planner->prober->descriptors);
    return dc_remedy(planner->error, "Use --mux off or fewer events, or raise 'ulimit -Hn'.");
}
