/* Which hardware events have a count that stepping, or a known workload, can confirm. */
#include <fnmatch.h>
#include <string.h>

#include "event/event.h"
#include "event/generic.h"

/* perf's names, and libpfm4's where they differ by more than a colon for the dot. */
static const struct {
    const char *pattern;
    enum dc_quantity quantity;
} by_name[] = {
    {"inst_retired", DC_INSTRUCTIONS},
    {"inst_retired[.:]any", DC_INSTRUCTIONS},
    {"inst_retired[.:]any_p", DC_INSTRUCTIONS},
    {"ex_ret_instr", DC_INSTRUCTIONS},
    {"retired_instructions", DC_INSTRUCTIONS},
    {"br_inst_retired[.:]all_branches", DC_BRANCHES},
    {"ex_ret_brn", DC_BRANCHES},
    {"retired_branch_instructions", DC_BRANCHES},
    {"br_retired", DC_BRANCHES},
    {"br_inst_retired[.:]cond", DC_COND_BRANCHES},
    {"br_inst_retired[.:]conditional", DC_COND_BRANCHES},
    {"ex_ret_cond", DC_COND_BRANCHES},
    {"retired_conditional_branch_instructions", DC_COND_BRANCHES},
    {"inst_retired[.:]loads", DC_LOADS},
    {"mem_inst_retired[.:]all_loads", DC_LOADS},
    {"mem_uops_retired[.:]all_loads", DC_LOADS},
    {"inst_retired[.:]stores", DC_STORES},
    {"mem_inst_retired[.:]all_stores", DC_STORES},
    {"mem_uops_retired[.:]all_stores", DC_STORES},
};

/* Elsewhere, as on Zen and Arm, Linux gives L1-dcache-loads every access, retired or not. */
static bool l1d_counts_retired(const struct dc_machine *machine)
{
    struct dc_pool *pool = dc_pool_new();
    struct dc_processor processor = dc_processor_of(pool, machine, NULL);
    const struct dc_core_design *design = dc_core_design(&processor, NULL);
    dc_pool_free(pool);
    return design && design->l1d_counts_retired;
}

static enum dc_quantity of_generic(const struct dc_machine *machine,
                                   const struct perf_event_attr *attr)
{
    enum { L1D_LOADS = PERF_COUNT_HW_CACHE_L1D, L1D_STORES = PERF_COUNT_HW_CACHE_OP_WRITE << 8 };
    if (attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_INSTRUCTIONS)
        return DC_INSTRUCTIONS;
    if (attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS)
        return DC_BRANCHES;
    if (attr->type == PERF_TYPE_HW_CACHE &&
        (attr->config == L1D_LOADS || attr->config == L1D_STORES) && l1d_counts_retired(machine))
        return attr->config == L1D_LOADS ? DC_LOADS : DC_STORES;
    return DC_QUANTITIES;
}

enum dc_quantity dc_event_quantity(const struct dc_machine *machine, const struct dc_event *event)
{
    const char *prefix_end = strstr(event->name, "::");
    const char *name = prefix_end ? prefix_end + 2 : event->name;
    struct perf_event_attr generic;
    if (event->kind != DC_EVENT_CORE)
        return DC_QUANTITIES;
    if (dc_generic_find(name, &generic))
        return of_generic(machine, &generic);
    for (size_t i = 0; i < DC_LENGTH(by_name); i++)
        if (fnmatch(by_name[i].pattern, name, FNM_CASEFOLD) == 0)
            return by_name[i].quantity;
    return DC_QUANTITIES;
}
