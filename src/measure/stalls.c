#include "measure/stalls.h"

#include "base/clock.h"

/* Any timer may be this late. */
#define LONGEST_WAKE (100 * DC_US)

struct dc_moment dc_moment_now(void)
{
    return (struct dc_moment){dc_now(), dc_read_clock(CLOCK_THREAD_CPUTIME_ID)};
}

static uint64_t excess(uint64_t value, uint64_t limit)
{
    return value > limit ? value - limit : 0;
}

static uint64_t as_stall(uint64_t late, uint64_t slice_ns)
{
    return late > DC_MAX(LONGEST_WAKE, slice_ns / 2) ? late : 0;
}

/*
 * A switch spins until the workload's CPU answers. If a hypervisor has frozen that CPU, the
 * workload does nothing meanwhile, so only the time that this thread did not run is a stall.
 */
static uint64_t stall_between(struct dc_moment from, struct dc_moment to, uint64_t slice_ns)
{
    return as_stall(excess(to.wall - from.wall, to.cpu - from.cpu), slice_ns);
}

void dc_stall_watch_begin(struct dc_stall_watch *watch, uint64_t slice_ns, uint64_t began,
                          struct dc_rotation_time *time)
{
    uint64_t unnoticed = excess(watch->turn_began.wall, began);
    time->elapsed_ns += unnoticed;
    time->stalled_ns += as_stall(unnoticed, slice_ns);
    watch->turn_began.wall = DC_MAX(watch->turn_began.wall, began);
}

void dc_stall_watch_turn(const struct dc_stall_watch *watch, uint64_t slice_ns, uint64_t due,
                         struct dc_moment ended, struct dc_rotation_time *time)
{
    if (watch->began_late)
        due = DC_MIN(due, watch->turn_began.wall + slice_ns);
    uint64_t wall = excess(ended.wall, watch->turn_began.wall), late = excess(ended.wall, due);
    time->elapsed_ns += wall;
    time->stalled_ns += as_stall(DC_MIN(late, wall), slice_ns);
    time->in_switch_ns = 0;
}

void dc_stall_watch_switch(struct dc_stall_watch *watch, uint64_t slice_ns, struct dc_moment began,
                           struct dc_moment ended, struct dc_rotation_time *time)
{
    time->in_switch_ns = stall_between(began, ended, slice_ns);
    time->elapsed_ns += ended.wall - began.wall;
    time->stalled_ns += time->in_switch_ns;
    *watch = (struct dc_stall_watch){ended, time->in_switch_ns > 0};
}

void dc_stall_watch_ready(struct dc_stall_watch *watch, uint64_t slice_ns, struct dc_moment now)
{
    watch->began_late |= stall_between(watch->turn_began, now, slice_ns) > 0;
}
