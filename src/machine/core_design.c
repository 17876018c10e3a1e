#include "machine/core_design.h"

const char *const dc_quantity_names[] = {"instructions", "branches", "cond-branches",
                                         "loads",        "stores",   NULL};

#define CODES(conditional, loads, stores)                                                          \
    {                                                                                              \
        [DC_COND_BRANCHES] = (conditional), [DC_LOADS] = (loads), [DC_STORES] = (stores)           \
    }

enum { INTEL_FAMILY = 6, MAX_IDS = 24 };

static const struct dc_core_design e_core = {"Intel E-core", DC_COND_BRANCHES,
                                             CODES(0x7ec4, 0x81d0, 0x82d0), 0, false};

static const struct design_row {
    enum dc_vendor vendor;
    unsigned ids[MAX_IDS]; /* Intel's models, AMD's families, Arm's parts */
    struct dc_core_design design;
} rows[] = {
    {DC_VENDOR_INTEL,
     {0x0f, 0x16, 0x17, 0x1d},
     {"Core 2", DC_STORES, CODES(0, 0x1c0, 0x2c0), 0xc8, false}},
    /* Its conditional branches repeat exactly, at a wrong count. */
    {DC_VENDOR_INTEL,
     {0x1a, 0x1e, 0x1f, 0x2e},
     {"Nehalem", DC_QUANTITIES, CODES(0x1c4, 0x10b, 0x20b), 0, false}},
    {DC_VENDOR_INTEL,
     {0x25, 0x2c, 0x2f},
     {"Westmere", DC_COND_BRANCHES, CODES(0x1c4, 0x10b, 0x20b), 0, false}},
    {DC_VENDOR_INTEL,
     {0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56, 0x4e, 0x5e, 0x55,
      0x8e, 0x9e, 0xa5, 0xa6},
     {"Sandy Bridge to Comet Lake", DC_COND_BRANCHES, CODES(0x1c4, 0x81d0, 0x82d0), 0x1cb, false}},
    /* From here on 0x1c4 still opens, but counts only the branches that are taken. */
    {DC_VENDOR_INTEL,
     {0x7d, 0x7e, 0x6a, 0x6c, 0x8c, 0x8d, 0xa7, 0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0xcf},
     {"Ice Lake to Meteor Lake", DC_COND_BRANCHES, CODES(0x11c4, 0x81d0, 0x82d0), 0, false}},
    {DC_VENDOR_INTEL,
     {0x8f},
     {"Sapphire Rapids", DC_COND_BRANCHES, CODES(0x11c4, 0x81d0, 0x82d0), 0x1cb, false}},
    {DC_VENDOR_INTEL,
     {0x37, 0x4a, 0x4c, 0x4d, 0x5a},
     {"Silvermont", DC_COND_BRANCHES, CODES(0x7ec4, 0x4004, 0x8004), 0, false}},
    {DC_VENDOR_INTEL,
     {0x5c, 0x5f, 0x7a, 0x86, 0x96, 0x9c},
     {"Goldmont or Tremont", DC_COND_BRANCHES, CODES(0x7ec4, 0x81d0, 0x82d0), 0x1cb, false}},
    /* Zen counts loads and stores only as they are dispatched. */
    {DC_VENDOR_AMD, {0x17, 0x19, 0x1a}, {"Zen", DC_COND_BRANCHES, CODES(0xd1, 0, 0), 0x2c, true}},
    {DC_VENDOR_ARM,
     {0xd0b, 0xd0c, 0xd0d, 0xd0e, 0xd40, 0xd41, 0xd44, 0xd47, 0xd48, 0xd49, 0xd4b, 0xd4d, 0xd4e,
      0xd4f},
     {"Neoverse, or Cortex-A76 and later", DC_BRANCHES, {[DC_BRANCHES] = 0x21}, 0x86, false}},
};

const struct dc_core_design *dc_core_design(const struct dc_processor *processor,
                                            const struct dc_pmu *pmu)
{
    enum { ALDER_LAKE_N = 0xbe };
    bool is_intel = processor->vendor == DC_VENDOR_INTEL;
    if ((is_intel && processor->family != INTEL_FAMILY) ||
        (processor->vendor == DC_VENDOR_ARM && processor->family != DC_ARM_LIMITED))
        return NULL;
    if (is_intel && (processor->model == ALDER_LAKE_N || (pmu && dc_same(pmu->name, "cpu_atom"))))
        return &e_core;
    unsigned id = processor->vendor == DC_VENDOR_AMD ? processor->family : processor->model;
    for (const struct design_row *row = rows; row < rows + DC_LENGTH(rows); row++)
        for (size_t i = 0; row->vendor == processor->vendor && row->ids[i]; i++)
            if (row->ids[i] == id)
                return &row->design;
    return NULL;
}

const char *dc_interrupt_event(struct dc_pool *pool, const struct dc_machine *machine)
{
    unsigned code = 0;
    dc_each (pmu, &machine->pmus) {
        if (pmu->kind != DC_PMU_CORE)
            continue;
        struct dc_processor processor = dc_processor_of(pool, machine, pmu);
        const struct dc_core_design *design = dc_core_design(&processor, pmu);
        if (!design || !design->interrupts || (code && code != design->interrupts))
            return NULL;
        code = design->interrupts;
    }
    return code ? dc_format(pool, "r%x", code) : NULL;
}
