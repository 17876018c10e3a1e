#include "counter/fd_set.h"

#include <errno.h>
#include <unistd.h>

#include "plan/plan.h"
#include "plan/top_down.h"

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
    attr.read_format |= set->read_format;
    attr.inherit &= !set->read_format;
    attr.disabled = leads;
    attr.enable_on_exec = starts && attr.inherit && !set->is_paused;
    attr.pinned = leads && (attr.pinned || flags & DC_GROUP_PINNED);
    attr.exclusive = leads && attr.exclusive;
    int fd = set->tasks
                 ? dc_task_set_declare(set->tasks, &attr, cpu, leader)
                 : dc_counter_open(&attr, cpu < 0 || attr.inherit ? set->pid : -1, cpu, leader);
    if (fd < 0)
        return fd;
    if (!set->tasks)
        dc_append(set->pool, &set->all, fd);
    if (leads) {
        dc_append(set->pool, &group->leaders, fd);
        dc_append(set->pool, &set->leaders, fd);
    }
    if (starts)
        dc_append(set->pool, &set->started, fd);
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
    /* The metric that it was opened for, if it is slots; and whether a row reads it. */
    const struct dc_planned_event *metric;
    bool is_read;
};

/* A group that is being opened. */
struct opening {
    struct dc_fd_set *set;
    const dc_planned_events *events;
    unsigned flags;
    struct dc_fd_group *group;
    DC_ARRAY(struct lead) leads;
};

static struct lead *lead_of(const struct opening *opening, const struct dc_fd_target *target)
{
    dc_each (lead, &opening->leads)
        if (lead->target->cpu == target->cpu &&
            domain_of(opening->set, lead->target) == domain_of(opening->set, target))
            return lead;
    return NULL;
}

/* Slots leads a top-down metric, wherever the group lists it and even if it does not. */
static int open_slots(struct opening *opening, const struct dc_planned_event *planned)
{
    dc_each (target, &planned->targets) {
        if (dc_top_down_role(target->encoding) != DC_TOP_DOWN_METRIC)
            continue;
        const struct lead *lead = lead_of(opening, target);
        if (lead && lead->metric->privilege != planned->privilege)
            return -EINVAL;
        if (lead)
            continue;
        struct perf_event_attr attr = dc_fd_set_attr(opening->set, planned, target);
        const struct perf_event_attr *first = &opening->events->at[0]->targets.at->encoding->attr;
        attr.config = DC_SLOTS_CONFIG;
        attr.pinned = first->pinned;
        attr.exclusive = first->exclusive;
        int fd = open_one(opening->set, attr, target->cpu, -1, opening->flags, opening->group);
        if (fd < 0)
            return fd;
        dc_append(opening->set->pool, &opening->leads, {target, fd, planned, false});
    }
    return 0;
}

static int open_target(struct opening *opening, const struct dc_planned_event *planned,
                       const struct dc_fd_target *target)
{
    struct lead *lead = lead_of(opening, target);
    if (lead && !lead->is_read && lead->metric->privilege == planned->privilege &&
        dc_top_down_role(target->encoding) == DC_TOP_DOWN_SLOTS) {
        lead->is_read = true;
        return lead->fd;
    }
    int fd = open_one(opening->set, dc_fd_set_attr(opening->set, planned, target), target->cpu,
                      lead ? lead->fd : -1, opening->flags, opening->group);
    if (!lead && opening->events->len > 1)
        dc_append(opening->set->pool, &opening->leads, {target, fd, NULL, true});
    return fd;
}

int dc_fd_group_open(struct dc_fd_set *set, const dc_planned_events *events, int cpu,
                     unsigned flags, struct dc_fd_group *group)
{
    if (!events->len) {
        struct perf_event_attr attr = dc_counter_attr(&dc_dummy_encoding, DC_USER);
        attr.inherit = set->pid && (cpu < 0 || flags & DC_GROUP_OF_TASK);
        int fd = open_one(set, attr, cpu, -1, flags, group);
        return DC_MIN(fd, 0);
    }
    struct opening opening = {.set = set, .events = events, .flags = flags, .group = group};
    dc_each (planned, events) {
        int status = open_slots(&opening, *planned);
        if (status)
            return status;
    }
    dc_each (planned, events) {
        int *fds = dc_new(set->pool, int, (*planned)->targets.len);
        for (size_t i = 0; i < (*planned)->targets.len; i++) {
            fds[i] = open_target(&opening, *planned, &(*planned)->targets.at[i]);
            if (fds[i] < 0)
                return fds[i];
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
