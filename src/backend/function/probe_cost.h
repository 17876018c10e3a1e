/* What one trap adds to each event: the least that it counts between two with nothing between. */
#pragma once

#include "counter/fd_set.h"

struct dc_probe_cost {
    uint64_t *of_event; /* by its index in the pass */

    struct dc_fd_set set;
    const dc_planned_events *events;
    dc_indexes sizes;         /* of their groups, which are measured one after another */
    struct dc_fd_group group; /* the one at hand */
    size_t groups_done, first, traps;
    uint64_t *last;
};

/* `set` is empty, and for the thread that is trapped. */
struct dc_probe_cost dc_probe_cost_new(struct dc_fd_set set, const dc_planned_events *events);
/* At each trap. 1 while it needs another, 0 when it has all costs, or minus the errno. */
int dc_probe_cost_advance(struct dc_probe_cost *cost);
/* Only after the run: to close the last counter of a kind and then open another is slow. */
void dc_probe_cost_close(struct dc_probe_cost *cost);
