/* Events that libpfm4 4.13 encodes otherwise than Intel's lists do. */
#pragma once

#include <stdint.h>

#include "base/text.h"

struct dc_pfm_erratum {
    const char *pmus; /* libpfm4's names, each between spaces */
    const char *event, *mask;
    uint64_t config, config1; /* the right ones */
};

/* That of the event with one of these unit masks, or NULL. Case is ignored. */
const struct dc_pfm_erratum *dc_pfm_erratum(struct dc_pool *pool, const char *pmu,
                                            const char *event, const dc_strings *masks);
