#include "counter/fd_set.h"

#include <unistd.h>

#include "plan/plan.h"

struct perf_event_attr dc_fd_set_attr(const struct dc_fd_set *set,
                                      const struct dc_planned_event *planned,
                                      const struct dc_fd_target *target)
{
    struct perf_event_attr attr = dc_counter_attr(target->encoding, planned->privilege);
    attr.inherit = set->pid && target->cpu < 0;
    return attr;
}

/* Gives the descriptor, or minus the errno. */
static int open_one(struct dc_fd_set *set, struct perf_event_attr attr, int cpu, int leader,
                    unsigned flags, struct dc_fd_group *group)
{
    bool leads = leader < 0, starts = leads && flags & DC_GROUP_STARTS;
    attr.disabled = leads;
    attr.enable_on_exec = starts && attr.inherit;
    attr.pinned = leads && (attr.pinned || flags & DC_GROUP_PINNED);
    attr.exclusive = leads && attr.exclusive;
    int fd = dc_counter_open(&attr, cpu < 0 ? set->pid : -1, cpu, leader);
    if (fd < 0)
        return fd;
    dc_append(set->pool, &set->all, fd);
    if (leads) {
        dc_append(set->pool, &group->leaders, fd);
        dc_append(set->pool, &set->leaders, fd);
    }
    if (starts && !attr.enable_on_exec)
        dc_append(set->pool, &set->starters, fd);
    return fd;
}

/*
 * A kernel group can't span CPUs or hardware PMUs. Software events may join the one core PMU of an
 * ordinary machine, but under a leader for one core type they would miss the others.
 */
static const struct dc_pmu *domain_of(const struct dc_fd_set *set,
                                      const struct dc_fd_target *target)
{
    const struct dc_pmu *pmu = target->encoding->pmu;
    return pmu && (pmu->kind == DC_PMU_UNCORE || set->hybrid) ? pmu : NULL;
}

struct lead {
    const struct dc_fd_target *target;
    int fd;
};

int dc_fd_group_open(struct dc_fd_set *set, const dc_planned_events *events, int cpu,
                     unsigned flags, struct dc_fd_group *group)
{
    if (!events->len) {
        struct perf_event_attr attr = dc_counter_attr(&dc_dummy_encoding, DC_USER);
        attr.inherit = set->pid && cpu < 0;
        int fd = open_one(set, attr, cpu, -1, flags, group);
        return DC_MIN(fd, 0);
    }
    DC_ARRAY(struct lead) leads = {0};
    dc_each (planned, events) {
        int *fds = dc_new(set->pool, int, (*planned)->targets.len), *fd = fds;
        dc_each (target, &(*planned)->targets) {
            int leader = -1;
            dc_each (lead, &leads)
                if (lead->target->cpu == target->cpu &&
                    domain_of(set, lead->target) == domain_of(set, target))
                    leader = lead->fd;
            *fd = open_one(set, dc_fd_set_attr(set, *planned, target), target->cpu, leader, flags,
                           group);
            if (*fd < 0)
                return *fd;
            if (leader < 0 && events->len > 1)
                dc_append(set->pool, &leads, {target, *fd});
            fd++;
        }
        dc_append(set->pool, &group->events, {.planned = *planned, .fds = fds});
    }
    return 0;
}

int dc_fd_groups_open(struct dc_fd_set *set, const dc_planned_events *events,
                      struct dc_fd_group *group)
{
    dc_indexes sizes = dc_group_sizes(set->pool, events);
    dc_planned_events part = {events->at, 0, 0};
    dc_each (size, &sizes) {
        part.at += part.len;
        part.len = *size;
        int status = dc_fd_group_open(set, &part, -1, DC_GROUP_STARTS, group);
        if (status)
            return status;
    }
    return 0;
}

void dc_fd_set_close(struct dc_fd_set *set)
{
    while (set->all.len)
        close(set->all.at[--set->all.len]);
}

struct dc_count dc_event_fds_read(const struct dc_event_fds *event, size_t target)
{
    struct dc_count count = event->fds ? dc_counter_read(event->fds[target]) : (struct dc_count){0};
    if (event->carried) {
        count.raw += event->carried[target].raw;
        count.enabled += event->carried[target].enabled;
        count.running += event->carried[target].running;
    }
    return count;
}
