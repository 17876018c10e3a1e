/*
 * Which events are known to be exact on which processor. The choices are those of the rr debugger
 * and of Weaver, Terpstra and Moore (ISPASS 2013). `doctor` tries them; nothing here is proof.
 */
#pragma once

#include "machine/processor.h"

/* What an assembly workload knows the exact number of. */
enum dc_quantity {
    DC_INSTRUCTIONS,
    DC_BRANCHES,
    DC_COND_BRANCHES,
    DC_LOADS,
    DC_STORES,
    DC_QUANTITIES, /* how many there are; also stands for none */
};
/* Ends with NULL. */
extern const char *const dc_quantity_names[];

/* Codes are raw, as in rNNNN, and 0 where none is known. */
struct dc_core_design {
    const char *name;
    enum dc_quantity trusted;
    uint64_t codes[DC_QUANTITIES];
    unsigned interrupts; /* hardware interrupts taken */
    bool has_spec_lock_map;
    bool l1d_counts_retired; /* Linux gives L1-dcache-loads and -stores the retired ones */
};

/* NULL for a processor that is not in the table. `pmu` tells core types apart, and may be NULL. */
const struct dc_core_design *dc_core_design(const struct dc_processor *processor,
                                            const struct dc_pmu *pmu);

/* The event that counts interrupts on every core here, as "r1cb". NULL if there is none. */
const char *dc_interrupt_event(struct dc_pool *pool, const struct dc_machine *machine);
