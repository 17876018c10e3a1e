/* Which processor a machine has, from /proc/cpuinfo. */
#pragma once

#include "machine/machine.h"

enum dc_vendor { DC_VENDOR_OTHER, DC_VENDOR_INTEL, DC_VENDOR_AMD, DC_VENDOR_ARM };

enum { DC_ARM_LIMITED = 0x41, DC_AMPERE = 0xc0 }; /* implementers of arm64 cores */

struct dc_processor {
    const char *name;
    enum dc_vendor vendor;  /* ARM is the architecture, whoever made the core */
    unsigned family, model; /* on arm64, the implementer and the part number */
    unsigned stepping;
    bool is_virtual; /* x86's `hypervisor` flag */
};

/* That behind a core PMU, or for NULL the first CPU's. Its name is "unknown" if nothing tells. */
struct dc_processor dc_processor_of(struct dc_pool *pool, const struct dc_machine *machine,
                                    const struct dc_pmu *pmu);
/* The same one as perf's tables name it: "GenuineIntel-6-8F-8", or on arm64 its MIDR in hex. */
const char *dc_processor_id(struct dc_pool *pool, const struct dc_machine *machine,
                            const struct dc_pmu *pmu);
