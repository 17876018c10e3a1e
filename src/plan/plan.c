/* The matrix: configurations x sets x privileges x modes. */
#include "plan/plan.h"

#include "base/random.h"
#include "plan/attach.h"
#include "plan/planner.h"
#include "plan/regions.h"
#include "plan/size.h"
#include "plan/window.h"

/* Stepping is slow and repeats well; where it is only a truth, a few runs are enough. */
#define STEPPED_TRUTH_ROUNDS 3

/* One set of one configuration at one privilege. Its cells are one another's truth. */
struct set_plan {
    const struct dc_configuration *config;
    const char *name;
    enum dc_privilege privilege;
    dc_planned_events events;
    dc_planned_events off_events; /* with the copies that formulas need in several passes */
    dc_packs packs;
    uint64_t first_shard;
};

void dc_plan_finding(const struct dc_planner *planner, enum dc_code code, const char *text,
                     const char *remedy)
{
    dc_finding_add(planner->pool, &planner->plan->findings, code, text, remedy);
}

static struct dc_plan_cell *new_cell(struct dc_pool *pool, const struct set_plan *set,
                                     enum dc_mux mux)
{
    struct dc_plan_cell *cell = dc_new(pool, struct dc_plan_cell, 1);
    *cell = (struct dc_plan_cell){.config = set->config,
                                  .set = set->name,
                                  .privilege = set->privilege,
                                  .mux = mux,
                                  .off_passes = (unsigned)set->packs.len};
    return cell;
}

static bool records_any(const dc_planned_events *events)
{
    dc_each (planned, events)
        if ((*planned)->recorded)
            return true;
    return false;
}

static void add_pass(struct dc_planner *planner, const struct set_plan *set,
                     const struct dc_plan_cell *cell, const dc_planned_events *events)
{
    if (!events->at || !records_any(events))
        return;
    const struct dc_configuration *config = set->config;
    const struct dc_provider *provider = events->at[0]->event->provider;
    bool only_truth =
        provider && provider->abilities & DC_IS_EXACT_TRUTH && config->truth == DC_TRUTH_STEP;
    dc_append(planner->pool, &planner->plan->passes,
              {cell, provider, *events,
               only_truth ? DC_MIN(config->runs, STEPPED_TRUTH_ROUNDS) : config->runs,
               set->first_shard});
}

static void add_off_cell(struct dc_planner *planner, const struct set_plan *set)
{
    struct dc_plan_cell *cell = new_cell(planner->pool, set, DC_MUX_OFF);
    cell->events = set->off_events;
    dc_append(planner->pool, &planner->plan->cells, cell);
    dc_each (pack, &set->packs)
        add_pass(planner, set, cell, pack);
    dc_providers providers = dc_catalog_providers(planner->catalog);
    dc_each (provider, &providers) {
        dc_planned_events events = {0};
        dc_each (planned, &set->events)
            if ((*planned)->event->provider == *provider && (*planned)->status == DC_STATUS_OK &&
                (*planned)->recorded)
                dc_append(planner->pool, &events, *planned);
        add_pass(planner, set, cell, &events);
    }
}

static struct dc_plan_cell *multiplexed_cell(struct dc_planner *planner, const struct set_plan *set,
                                             enum dc_mux mux)
{
    struct dc_plan_cell *cell = new_cell(planner->pool, set, mux);
    dc_each (planned, &set->events) {
        if ((*planned)->event->provider || dc_is_time(*planned))
            continue;
        struct dc_planned_event *copy = dc_new(planner->pool, struct dc_planned_event, 1);
        *copy = **planned;
        dc_append(planner->pool, &cell->events, copy);
    }
    return records_any(&cell->events) && dc_share_counters(planner, cell) ? NULL : cell;
}

/* Twins that take a counter come one to a run, so they give a formula no truth. */
static bool needs_separate_truth(const struct dc_planner *planner, const struct dc_plan_cell *cell)
{
    dc_each (planned, &cell->events)
        if ((*planned)->recorded && (*planned)->order &&
            (!(*planned)->has_twin || (planner->formulas.len && dc_takes_counter(*planned))))
            return true;
    return false;
}

/* Which modes to run, as a bit for each. Also true of `off` if some event can't be multiplexed. */
static unsigned choose_modes(struct dc_planner *planner, const struct set_plan *set)
{
    const struct dc_configuration *config = set->config;
    bool is_survey = false, has_reference = false, has_time = false;
    dc_each (planned, &set->events) {
        is_survey |= (*planned)->event->from_glob;
        has_reference |= (*planned)->recorded && (*planned)->event->provider;
        has_time |= (*planned)->recorded && dc_is_time(*planned);
    }
    unsigned modes = 0;
    dc_each (mux, &config->muxes)
        modes |= 1U << *mux;
    if (has_reference && modes & ~(1U << DC_MUX_OFF))
        dc_plan_finding(planner, DC_CODE_OPTION_UNUSED,
                        "Reference counters are never multiplexed; their rows are 'off'.", NULL);
    if (has_reference && config->interval_ns)
        dc_plan_finding(planner, DC_CODE_OPTION_UNUSED,
                        "Reference counters give totals only; -I keeps nothing of them.", NULL);
    if (has_time && modes && !(modes & 1U << DC_MUX_OFF))
        dc_plan_finding(planner, DC_CODE_OPTION_UNUSED,
                        "Times are never multiplexed; their rows are 'off'.", NULL);
    if (config->slowdown > 0 && !(modes & 1U << DC_MUX_SHUFFLED))
        dc_plan_finding(planner, DC_CODE_OPTION_UNUSED, "--overhead paces only shuffled turns.",
                        "Add 'shuffled' to --mux.");
    /* A survey asks about determinism, and hundreds of events make a pointless rotation. */
    if (!modes)
        modes = 1U << DC_MUX_OFF | (is_survey && !config->counters ? 0 : 1U << DC_MUX_ON);
    if (modes & 1U << DC_MUX_ON)
        modes |= 1U << dc_mux_for(planner, &set->events);
    if (modes & 1U << DC_MUX_PACKED)
        modes |=
            1U << (dc_mux_for(planner, &set->events) == DC_MUX_KERNEL ? DC_MUX_KERNEL_PACKED
                                                                      : DC_MUX_EMULATED_PACKED);
    return modes | (has_reference || has_time ? 1U << DC_MUX_OFF : 0);
}

static int plan_cells(struct dc_planner *planner, struct set_plan *set)
{
    DC_ARRAY(struct dc_plan_cell *) cells = {0};
    dc_each (planned, &set->events)
        dc_append(planner->pool, &set->off_events, *planned);
    if (dc_pack(planner, &set->off_events, &set->packs))
        return -1;
    unsigned modes = choose_modes(planner, set);
    bool wants_off = modes & 1U << DC_MUX_OFF;
    for (enum dc_mux mux = DC_MUX_KERNEL; mux <= DC_MUX_SHUFFLED; mux++) {
        if (!(modes & 1U << mux))
            continue;
        struct dc_plan_cell *cell = multiplexed_cell(planner, set, mux);
        if (!cell || dc_check_rotated_regions(planner, cell))
            return -1;
        wants_off |= needs_separate_truth(planner, cell);
        dc_append(planner->pool, &cells, cell);
    }
    if (wants_off)
        add_off_cell(planner, set);
    dc_each (cell, &cells) {
        dc_append(planner->pool, &planner->plan->cells, *cell);
        add_pass(planner, set, *cell, &(*cell)->opened);
    }
    return 0;
}

struct privileges {
    enum dc_privilege at[3];
    size_t len;
};

static bool has_privilege(const struct privileges *privileges, enum dc_privilege wanted)
{
    for (size_t i = 0; i < privileges->len; i++)
        if (privileges->at[i] == wanted)
            return true;
    return false;
}

static struct privileges choose_privileges(const struct dc_planner *planner,
                                           const struct dc_configuration *config)
{
    struct privileges privileges = {{DC_USER, DC_ALL}, planner->prober->no_kernel.text ? 1 : 2};
    /* Events with their own privilege then share the runs of those counted in all modes. */
    dc_each (formula, &planner->formulas)
        if (!planner->prober->no_kernel.text &&
            dc_formula_spans_privileges(planner->pool, *formula))
            privileges = (struct privileges){{DC_ALL}, 1};
    if (config->privileges.len)
        privileges.len = 0;
    dc_each (privilege, &config->privileges)
        if (!has_privilege(&privileges, *privilege))
            privileges.at[privileges.len++] = *privilege;
    return privileges;
}

/* An event with its own privilege has its row in that privilege's cell, or else in the first. */
static void record_once(struct dc_planner *planner, const struct set_plan *set,
                        const struct privileges *privileges)
{
    dc_each (each, &set->events) {
        struct dc_planned_event *planned = *each;
        planned->recorded = has_privilege(privileges, planned->privilege)
                                ? planned->privilege == set->privilege
                                : privileges->at[0] == set->privilege;
        if (planner->prober->no_kernel.text && !set->config->privileges.len &&
            !planned->event->has_privilege)
            dc_plan_finding(planner, DC_CODE_USER_ONLY,
                            dc_format(planner->pool, "Only 'user' is measured: %s",
                                      planner->prober->no_kernel.text),
                            planner->prober->no_kernel.remedy);
    }
}

static int plan_set(struct dc_planner *planner, const struct dc_configuration *config,
                    const struct dc_pair *set, uint64_t *rounds)
{
    struct privileges privileges = choose_privileges(planner, config);
    dc_events events = {0};
    if (dc_resolve_set(planner, config, set, privileges.at[0], &events))
        return -1;
    for (size_t i = 0; i < privileges.len; i++) {
        struct set_plan planned = {.config = config,
                                   .name = set->name,
                                   .privilege = privileges.at[i],
                                   .first_shard = *rounds};
        if (dc_plan_events(planner, config, &events, planned.privilege, &planned.events) ||
            dc_check_window(planner, config, &planned.events))
            return -1;
        if (dc_plan_regions(planner, config, &planned.events))
            return -1;
        record_once(planner, &planned, &privileges);
        if (!records_any(&planned.events))
            continue;
        if (plan_cells(planner, &planned))
            return -1;
        *rounds += config->runs;
    }
    return 0;
}

int dc_plan_make(struct dc_pool *pool, const struct dc_experiment *experiment,
                 const struct dc_machine *machine, struct dc_catalog *catalog,
                 const struct dc_prober *prober, struct dc_plan *plan, struct dc_error *error)
{
    struct dc_planner planner = {.pool = pool,
                                 .machine = machine,
                                 .catalog = catalog,
                                 .prober = prober,
                                 .keeps_default_events = experiment->keeps_default_events,
                                 .plan = plan,
                                 .error = error};
    const struct dc_pair default_set = {"default", NULL};
    uint64_t rounds = 0;
    struct dc_plan_size size = {0};
    *plan = (struct dc_plan){0};
    if (dc_plan_formulas(&planner, experiment))
        return -1;
    dc_each (config, &experiment->configs) {
        bool lacks_set =
            !config->sets.len || (plan->metrics.len && !dc_pairs_find(&config->sets, "default"));
        if (lacks_set && plan_set(&planner, config, &default_set, &rounds))
            return -1;
        dc_each (set, &config->sets)
            if (plan_set(&planner, config, set, &rounds))
                return -1;
        if (dc_plan_size_add(&size, experiment, (size_t)(config - experiment->configs.at), plan,
                             error))
            return -1;
        if (config->scope.system_wide)
            dc_plan_finding(&planner, DC_CODE_SYSTEM_WIDE,
                            "With -a or -C, everything on those CPUs counts while the workload "
                            "runs: other programs, and detcount too.",
                            NULL);
    }
    dc_each (cell, &plan->cells)
        if (dc_plan_tasks(&planner, *cell))
            return -1;
    return dc_check_operands(&planner);
}

void dc_round_order(uint64_t seed, uint64_t round, size_t *order, size_t passes)
{
    struct dc_random random = dc_random_seed(seed, round);
    for (size_t i = 0; i < passes; i++)
        order[i] = i;
    dc_shuffle(&random, order, passes);
}
