#include "machine/core_design.h"

const char *const dc_quantity_names[] = {"instructions", "branches", "cond-branches",
                                         "loads",        "stores",   NULL};

#define CODES(conditional, loads, stores)                                                          \
    .codes = {[DC_COND_BRANCHES] = (conditional), [DC_LOADS] = (loads), [DC_STORES] = (stores)}

enum { MAX_IDS = 24 };

static const struct dc_core_design
    core_2 = {"Core 2", DC_STORES, CODES(0, 0x1c0, 0x2c0), .interrupts = 0xc8},
    /* Its conditional branches repeat exactly, at a wrong count. */
    nehalem = {"Nehalem", DC_QUANTITIES, CODES(0x1c4, 0x10b, 0x20b), .l1d_counts_retired = true},
    westmere = {"Westmere", DC_COND_BRANCHES, CODES(0x1c4, 0x10b, 0x20b),
                .l1d_counts_retired = true},
    sandy_bridge = {"Sandy Bridge to Comet Lake", DC_COND_BRANCHES, CODES(0x1c4, 0x81d0, 0x82d0),
                    .interrupts = 0x1cb, .l1d_counts_retired = true},
    /* From here on 0x1c4 still opens, but counts only the branches that are taken. */
    ice_lake = {"Ice Lake and later", DC_COND_BRANCHES, CODES(0x11c4, 0x81d0, 0x82d0),
                .l1d_counts_retired = true},
    /* Without bit 40, of the second unit mask, it would miss the branches taken forward. */
    lion_cove = {"Lunar or Arrow Lake", DC_COND_BRANCHES, CODES(0x100000011c4, 0x81d0, 0x82d0),
                 .l1d_counts_retired = true},
    silvermont = {"Silvermont", DC_COND_BRANCHES, CODES(0x7ec4, 0x4004, 0x8004)},
    goldmont = {"Goldmont or Tremont", DC_COND_BRANCHES, CODES(0x7ec4, 0x81d0, 0x82d0),
                .interrupts = 0x1cb, .l1d_counts_retired = true},
    e_core = {"Intel E-core", DC_COND_BRANCHES, CODES(0x7ec4, 0x81d0, 0x82d0),
              .l1d_counts_retired = true},
    /* Zen counts loads and stores only as they are dispatched. */
    zen = {"Zen", DC_COND_BRANCHES, CODES(0xd1, 0, 0), .interrupts = 0x2c,
           .has_spec_lock_map = true},
    neoverse = {"Neoverse, or Cortex-A76 and later", DC_BRANCHES, .codes[DC_BRANCHES] = 0x21,
                .interrupts = 0x86},
    ampere_one = {"AmpereOne", DC_BRANCHES, .codes[DC_BRANCHES] = 0x21, .interrupts = 0x86};

static const struct design_row {
    const struct dc_core_design *design;
    enum dc_vendor vendor;
    unsigned family;          /* on arm64, the implementer */
    unsigned models[MAX_IDS]; /* on arm64, the parts; none stands for all */
} rows[] = {
    {&core_2, DC_VENDOR_INTEL, 6, {0x0f, 0x16, 0x17, 0x1d}},
    {&nehalem, DC_VENDOR_INTEL, 6, {0x1a, 0x1e, 0x1f, 0x2e}},
    {&westmere, DC_VENDOR_INTEL, 6, {0x25, 0x2c, 0x2f}},
    {&sandy_bridge,
     DC_VENDOR_INTEL,
     6,
     {0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56, 0x4e, 0x5e, 0x55,
      0x8e, 0x9e, 0xa5, 0xa6}},
    {&ice_lake,
     DC_VENDOR_INTEL,
     6,
     {0x7d, 0x7e, 0x6a, 0x6c, 0x8c, 0x8d, 0xa7, 0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0xb5,
      0x8f, 0xcf, 0xad, 0xae}},
    {&lion_cove, DC_VENDOR_INTEL, 6, {0xbd, 0xc5, 0xc6}},
    {&silvermont, DC_VENDOR_INTEL, 6, {0x37, 0x4a, 0x4c, 0x4d, 0x5a}},
    {&goldmont, DC_VENDOR_INTEL, 6, {0x5c, 0x5f, 0x7a, 0x86, 0x96, 0x9c}},
    {&e_core, DC_VENDOR_INTEL, 6, {0xbe, 0xaf, 0xb6}},
    {&zen, DC_VENDOR_AMD, 0x17, {0}},
    {&zen, DC_VENDOR_AMD, 0x19, {0}},
    {&zen, DC_VENDOR_AMD, 0x1a, {0}},
    {&neoverse,
     DC_VENDOR_ARM,
     DC_ARM_LIMITED,
     {0xd0b, 0xd0c, 0xd0d, 0xd0e, 0xd40, 0xd41, 0xd44, 0xd47, 0xd48, 0xd49, 0xd4b, 0xd4d, 0xd4e,
      0xd4f, 0xd83, 0xd84, 0xd8e}},
    {&ampere_one, DC_VENDOR_ARM, DC_AMPERE, {0xac3, 0xac4}},
};

static bool is_in_row(const struct dc_processor *processor, const struct design_row *row)
{
    bool has_model = !row->models[0];
    for (const unsigned *model = row->models; *model; model++)
        has_model |= *model == processor->model;
    return has_model && row->vendor == processor->vendor && row->family == processor->family;
}

const struct dc_core_design *dc_core_design(const struct dc_processor *processor,
                                            const struct dc_pmu *pmu)
{
    if (processor->vendor == DC_VENDOR_INTEL && processor->family == 6 && pmu &&
        (dc_same(pmu->name, "cpu_atom") || dc_same(pmu->name, "cpu_lowpower")))
        return &e_core;
    for (const struct design_row *row = rows; row < rows + DC_LENGTH(rows); row++)
        if (is_in_row(processor, row))
            return row->design;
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
