/* Dead counters run and stay at 0. A hypervisor that does not back one does not tell its guest. */
#pragma once

#include "plan/planned_event.h"

/* Give it the first two members. Each PMU is tried once, when it is first asked about. */
struct dc_dead_counters {
    struct dc_pool *pool;
    struct dc_catalog *catalog;
    DC_ARRAY(struct dc_tried_pmu) tried;
};

struct dc_tried_pmu {
    const struct dc_pmu *pmu;
    unsigned dead;
};

/* How many a PMU has. 0 for any but a core PMU, and for NULL. */
unsigned dc_dead_count(struct dc_dead_counters *counters, const struct dc_pmu *pmu);
/* Whether one of these events, which fit together, would be given a dead counter. */
bool dc_meets_dead_counter(struct dc_dead_counters *counters, const dc_planned_events *events);
