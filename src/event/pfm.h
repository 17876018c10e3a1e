/* What pfm.c, which encodes libpfm4's names, shares with pfm_reject.c, which refuses them. */
#pragma once

#include "event/catalog.h"

/* Keeps out libpfm4's own copy of linux/perf_event.h. */
#define __PERFMON_PERF_EVENT_H__ // NOLINT(*-reserved-identifier,cert-dcl*)
#include <perfmon/pfmlib_perf_event.h>

/* A name in its parts. */
struct pfm_name {
    const char *text, *pmu, *event; /* the PMU may be NULL */
    dc_strings attributes;          /* unit masks and modifiers, less their values */
};

static inline bool read_pmu(int id, pfm_pmu_info_t *pmu)
{
    *pmu = (pfm_pmu_info_t){.size = sizeof(*pmu)};
    return pfm_get_pmu_info((pfm_pmu_t)id, pmu) == PFM_SUCCESS;
}

static inline bool read_event(int index, pfm_event_info_t *event)
{
    *event = (pfm_event_info_t){.size = sizeof(*event)};
    return pfm_get_event_info(index, PFM_OS_PERF_EVENT_EXT, event) == PFM_SUCCESS;
}

static inline bool read_attribute(const pfm_event_info_t *event, int index,
                                  pfm_event_attr_info_t *found)
{
    *found = (pfm_event_attr_info_t){.size = sizeof(*found)};
    return pfm_get_event_attr_info(event->idx, index, PFM_OS_PERF_EVENT_EXT, found) == PFM_SUCCESS;
}

/* Says why libpfm4 gave this fault for the name. 0 if the name is not libpfm4's kind at all. */
int dc_pfm_reject(struct dc_lookup *lookup, const struct pfm_name *name, int fault);
/* For a PMU that libpfm4 knows and the kernel lacks. */
int dc_pfm_reject_unoffered(struct dc_lookup *lookup, const pfm_pmu_info_t *pmu);
