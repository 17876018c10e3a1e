/* The matrix: trials x sets x privileges x modes. */
#include "plan/plan.h"

#include "base/random.h"
#include "plan/planner.h"

/* Stepping is slow and repeats well; where it is only a truth, a few runs are enough. */
#define STEPPED_TRUTH_ROUNDS 3

/* One set of one trial at one privilege. Its cells are one another's truth. */
struct family {
    const struct dc_trial *trial;
    const char *set;
    enum dc_privilege privilege;
    dc_members members;
    dc_packs packs;
    uint64_t first_shard;
};

static struct dc_plan_cell *new_cell(struct dc_pool *pool, const struct family *family,
                                     enum dc_mux mux)
{
    struct dc_plan_cell *cell = dc_new(pool, struct dc_plan_cell, 1);
    *cell = (struct dc_plan_cell){.trial = family->trial,
                                  .set = family->set,
                                  .privilege = family->privilege,
                                  .mux = mux,
                                  .off_passes = (unsigned)family->packs.len};
    return cell;
}

static bool records_any(const dc_members *members)
{
    dc_each (member, members)
        if ((*member)->recorded)
            return true;
    return false;
}

static void add_pass(struct dc_planner *planner, const struct family *family,
                     const struct dc_plan_cell *cell, const dc_members *members)
{
    if (!members->at || !records_any(members))
        return;
    const struct dc_trial *trial = family->trial;
    enum dc_source source = dc_member_source(members->at[0]);
    bool only_truth = source == DC_SOURCE_STEP && trial->truth == DC_TRUTH_STEP;
    dc_append(planner->pool, &planner->plan->passes,
              {cell, source, *members,
               only_truth ? DC_MIN(trial->runs, STEPPED_TRUTH_ROUNDS) : trial->runs,
               family->first_shard});
}

static void add_off_cell(struct dc_planner *planner, const struct family *family)
{
    struct dc_plan_cell *cell = new_cell(planner->pool, family, DC_MUX_OFF);
    cell->members = family->members;
    dc_append(planner->pool, &planner->plan->cells, cell);
    dc_each (pack, &family->packs)
        add_pass(planner, family, cell, pack);
    for (enum dc_source source = DC_SOURCE_STEP; source <= DC_SOURCE_VALGRIND; source++) {
        dc_members members = {0};
        dc_each (member, &family->members)
            if (dc_member_source(*member) == source && (*member)->status == DC_STATUS_OK &&
                (*member)->recorded)
                dc_append(planner->pool, &members, *member);
        add_pass(planner, family, cell, &members);
    }
}

static struct dc_plan_cell *multiplexed_cell(struct dc_planner *planner,
                                             const struct family *family, enum dc_mux mux)
{
    struct dc_plan_cell *cell = new_cell(planner->pool, family, mux);
    dc_each (member, &family->members) {
        if (dc_member_source(*member) != DC_SOURCE_PERF_EVENT)
            continue;
        struct dc_member *copy = dc_new(planner->pool, struct dc_member, 1);
        *copy = **member;
        dc_append(planner->pool, &cell->members, copy);
    }
    return records_any(&cell->members) && dc_share_counters(planner, cell) ? NULL : cell;
}

static bool needs_separate_truth(const struct dc_plan_cell *cell)
{
    dc_each (member, &cell->members)
        if ((*member)->recorded && (*member)->order && !(*member)->has_twin)
            return true;
    return false;
}

/* Which modes to run, as a bit for each. Also true of `off` if some member can't be multiplexed. */
static unsigned choose_modes(struct dc_planner *planner, const struct family *family)
{
    const struct dc_trial *trial = family->trial;
    bool is_survey = false, has_reference = false;
    dc_each (member, &family->members) {
        is_survey |= (*member)->event->from_glob;
        has_reference |= (*member)->recorded && dc_member_source(*member) != DC_SOURCE_PERF_EVENT;
    }
    unsigned modes = 0;
    dc_each (mux, &trial->muxes)
        modes |= 1U << *mux;
    if (has_reference && modes & ~(1U << DC_MUX_OFF))
        dc_add_once(planner->pool, &planner->plan->notes,
                    "step:: and valgrind:: events are never multiplexed; their rows are 'off'.");
    if (has_reference && trial->interval_ns)
        dc_add_once(planner->pool, &planner->plan->notes,
                    "step:: and valgrind:: events give totals only; -I keeps nothing of them.");
    /* A survey asks about determinism, and hundreds of events make a pointless rotation. */
    if (!modes)
        modes = 1U << DC_MUX_OFF | (is_survey && !trial->counters ? 0 : 1U << DC_MUX_ON);
    if (modes & 1U << DC_MUX_ON)
        modes |= 1U << dc_mux_for(planner, &family->members);
    return modes | (has_reference ? 1U << DC_MUX_OFF : 0);
}

static int plan_family(struct dc_planner *planner, struct family *family)
{
    DC_ARRAY(struct dc_plan_cell *) cells = {0};
    if (dc_pack(planner, &family->members, &family->packs))
        return -1;
    unsigned modes = choose_modes(planner, family);
    bool wants_off = modes & 1U << DC_MUX_OFF;
    for (enum dc_mux mux = DC_MUX_KERNEL; mux <= DC_MUX_SHUFFLED; mux++) {
        if (!(modes & 1U << mux))
            continue;
        struct dc_plan_cell *cell = multiplexed_cell(planner, family, mux);
        if (!cell)
            return -1;
        wants_off |= needs_separate_truth(cell);
        dc_append(planner->pool, &cells, cell);
    }
    if (wants_off)
        add_off_cell(planner, family);
    dc_each (cell, &cells) {
        dc_members members = dc_countable(planner->pool, &(*cell)->members);
        dc_append(planner->pool, &planner->plan->cells, *cell);
        add_pass(planner, family, *cell, &members);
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
                                           const struct dc_trial *trial)
{
    struct privileges privileges = {{DC_USER, DC_ALL}, planner->prober->no_kernel ? 1 : 2};
    /* Events with their own privilege then share the runs of those counted in all modes. */
    dc_each (formula, &planner->formulas)
        if (!planner->prober->no_kernel && dc_formula_spans_privileges(planner->pool, formula))
            privileges = (struct privileges){{DC_ALL}, 1};
    if (trial->privileges.len)
        privileges.len = 0;
    dc_each (privilege, &trial->privileges)
        if (!has_privilege(&privileges, *privilege))
            privileges.at[privileges.len++] = *privilege;
    return privileges;
}

/* An event with its own privilege has its row in that privilege's cell, or else in the first. */
static void record_once(struct dc_planner *planner, const struct family *family,
                        const struct privileges *privileges)
{
    dc_each (each, &family->members) {
        struct dc_member *member = *each;
        member->recorded = has_privilege(privileges, member->privilege)
                               ? member->privilege == family->privilege
                               : privileges->at[0] == family->privilege;
        if (planner->prober->no_kernel && !family->trial->privileges.len &&
            !member->event->has_privilege)
            dc_add_once(planner->pool, &planner->plan->notes, "Only 'user' is measured: %s",
                        planner->prober->no_kernel);
    }
}

static int plan_set(struct dc_planner *planner, const struct dc_trial *trial,
                    const struct dc_pair *set, uint64_t *rounds)
{
    struct privileges privileges = choose_privileges(planner, trial);
    dc_events events = {0};
    if (dc_resolve_set(planner, trial, set->value, privileges.at[0], &events))
        return -1;
    for (size_t i = 0; i < privileges.len; i++) {
        struct family family = {.trial = trial,
                                .set = set->name,
                                .privilege = privileges.at[i],
                                .first_shard = *rounds};
        if (dc_enlist(planner, trial, &events, family.privilege, &family.members))
            return -1;
        record_once(planner, &family, &privileges);
        if (!records_any(&family.members))
            continue;
        if (plan_family(planner, &family))
            return -1;
        *rounds += trial->runs;
    }
    return 0;
}

static bool is_known_operand(const struct dc_planner *planner, const struct dc_formula *formula,
                             const char *operand)
{
    for (const struct dc_formula *earlier = planner->formulas.at; earlier < formula; earlier++)
        if (dc_same(earlier->name, operand))
            return true;
    dc_each (cell, &planner->plan->cells)
        dc_each (member, &(*cell)->members)
            if (dc_is_operand(planner->pool, operand, (*member)->event))
                return true;
    return false;
}

static int check_operands(const struct dc_planner *planner)
{
    dc_each (formula, &planner->formulas) {
        const char *operand =
            is_known_operand(planner, formula, formula->left) ? formula->right : formula->left;
        if (!is_known_operand(planner, formula, operand)) {
            dc_fail(planner->error, DC_USAGE, "--derive: %s needs '%s', which is not measured",
                    formula->name, operand);
            return dc_remedy(planner->error, "Add it to -e, spelt the same way.");
        }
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
                                 .plan = plan,
                                 .error = error};
    const struct dc_pair default_set = {"default", NULL};
    uint64_t rounds = 0;
    *plan = (struct dc_plan){0};
    dc_each (text, &experiment->derive)
        if (dc_formula_parse(pool, *text, dc_push(pool, &planner.formulas), error))
            return -1;
    dc_each (trial, &experiment->trials) {
        if (!trial->sets.len && plan_set(&planner, trial, &default_set, &rounds))
            return -1;
        dc_each (set, &trial->sets)
            if (plan_set(&planner, trial, set, &rounds))
                return -1;
        if (trial->scope.system_wide)
            dc_add_once(pool, &plan->notes,
                        "With -a or -C, everything on those CPUs counts while the workload runs: "
                        "other programs, and detcount too.");
    }
    return check_operands(&planner);
}

void dc_round_order(uint64_t seed, uint64_t round, size_t *order, size_t passes)
{
    struct dc_random random = dc_random_seed(seed, round);
    for (size_t i = 0; i < passes; i++)
        order[i] = i;
    dc_shuffle(&random, order, passes);
}
