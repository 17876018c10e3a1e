#include "event/pfm_errata.h"

#include <string.h>
#include <strings.h>

static const struct dc_pfm_erratum errata[] = {
    {" ivb ivb_ep ", "move_elimination", "int_eliminated", 0x158, 0},
    {" ivb ivb_ep ", "move_elimination", "int_not_eliminated", 0x458, 0},
    {" glm ", "cpu_clk_unhalted", "core", 0x3c, 0},
    {" glm ", "cpu_clk_unhalted", "core_p", 0x3c, 0},
    {" skl skx clx ", "uops_retired", "stall_cycles", 0x18002c2, 0},
    {" skl skx clx ", "uops_retired", "total_cycles", 0x108002c2, 0},
    {" icl icx ", "mem_load_misc_retired", "uc", 0x4d4, 0},
    {" icl icx spr ", "inst_retired", "any", 0xc0, 0},
    {" icl icx spr ", "topdown", "backend_bound_slots", 0x2a4, 0},
    {" spr ", "topdown", "bad_spec_slots", 0x4a4, 0},
    {" spr ", "topdown", "br_mispredict_slots", 0x8a4, 0},
    {" spr ", "topdown", "memory_bound_slots", 0x10a4, 0},
    {" spr ", "arith", "idiv_active", 0x10008b0, 0},
    {" spr ", "arith", "int_divider_active", 0x10008b0, 0},
    {" spr ", "cpu_clk_unhalted", "thread", 0x3c, 0},
    {" spr ", "exe", "amx_busy", 0x2b7, 0},
    {" spr ", "int_misc", "unknown_branch_cycles", 0x40ad, 0x7},
    {" spr ", "mem_trans_retired", "store_sample", 0x2cd, 0},
    {" spr ", "uops_retired", "ms", 0x4c2, 0x8},
};

const struct dc_pfm_erratum *dc_pfm_erratum(struct dc_pool *pool, const char *pmu,
                                            const char *event, const dc_strings *masks)
{
    const char *word = dc_format(pool, " %s ", pmu);
    for (const struct dc_pfm_erratum *it = errata; it < errata + DC_LENGTH(errata); it++)
        dc_each (mask, masks)
            if (strstr(it->pmus, word) && strcasecmp(it->event, event) == 0 &&
                strcasecmp(it->mask, *mask) == 0)
                return it;
    return NULL;
}
