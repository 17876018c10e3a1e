#include "backend/function/probe_cost.h"

#include "plan/plan.h"

#define TRAPS_PER_GROUP 6

struct dc_probe_cost dc_probe_cost_new(struct dc_fd_set set, const dc_planned_events *events)
{
    return (struct dc_probe_cost){.of_event = dc_new(set.pool, uint64_t, events->len),
                                  .set = set,
                                  .events = events,
                                  .sizes = dc_group_sizes(set.pool, events),
                                  .last = dc_new(set.pool, uint64_t, events->len)};
}

static void take_readings(struct dc_probe_cost *cost)
{
    size_t index = cost->first;
    dc_each (event, &cost->group.events) {
        uint64_t count = 0, *least = &cost->of_event[index];
        for (size_t target = 0; target < event->planned->targets.len; target++)
            count += dc_event_fds_read(event, target).raw;
        uint64_t step = count - cost->last[index];
        *least = cost->traps ? DC_MIN(*least, step) : step;
        cost->last[index++] = count;
    }
}

int dc_probe_cost_advance(struct dc_probe_cost *cost)
{
    if (cost->group.events.len) {
        take_readings(cost);
        if (++cost->traps < TRAPS_PER_GROUP)
            return 1;
        dc_counters_disable(&cost->group.leaders);
        cost->first += cost->group.events.len;
        cost->groups_done++;
    }
    if (cost->groups_done == cost->sizes.len)
        return 0;
    const dc_planned_events next = {cost->events->at + cost->first,
                                    cost->sizes.at[cost->groups_done], 0};
    cost->group = (struct dc_fd_group){0};
    cost->traps = 0;
    int status = dc_fd_group_open(&cost->set, &next, -1, 0, &cost->group);
    if (!status)
        dc_counters_enable(&cost->group.leaders);
    return status ? status : 1;
}

void dc_probe_cost_close(struct dc_probe_cost *cost)
{
    dc_fd_set_close(&cost->set);
}
