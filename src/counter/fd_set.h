/* The descriptors of one run or one test of what fits. */
#pragma once

#include "counter/task_set.h"
#include "plan/planned_event.h"

/* An event's descriptors, one for each of its targets. */
struct dc_event_fds {
    const struct dc_planned_event *planned;
    const int *fds;           /* NULL while it waits for a shared debug register */
    struct dc_count *carried; /* what to add to theirs, if they are shared; else NULL */
};

/* Events that are switched as one. They form a kernel group where the kernel allows it. */
struct dc_fd_group {
    DC_ARRAY(struct dc_event_fds) events;
    dc_fds leaders;
};

struct dc_fd_set {
    struct dc_pool *pool;
    pid_t pid;      /* a child that has yet to exec, or 0 for this thread or for `tasks` */
    bool hybrid;    /* the machine has several core types */
    bool is_paused; /* nothing starts by itself, so all that would are `starters` */
    struct dc_task_set *tasks; /* if not NULL, the descriptors are summed ones of this */
    uint64_t read_format; /* more flags. With any, it counts the one thread `pid`, for markers */
    dc_fds all, leaders;
    dc_fds starters; /* leaders that exec won't enable */
    dc_fds started;  /* all leaders that were opened to count from the start */
};

enum {
    DC_GROUP_STARTS = 1 << 0,  /* counts from the start; otherwise it waits for its turn */
    DC_GROUP_PINNED = 1 << 1,  /* the kernel may not rotate it */
    DC_GROUP_OF_TASK = 1 << 2, /* without events: it keeps the task's time on that CPU */
};

/* 0, or minus the errno. A group without events keeps time only, on `cpu` or -1 for the task. */
int dc_fd_group_open(struct dc_fd_set *set, const dc_planned_events *events, int cpu,
                     unsigned flags, struct dc_fd_group *group);
/* Opens each {group} and each lone event to count from the start. Appends them all to `group`. */
int dc_fd_groups_open(struct dc_fd_set *set, const dc_planned_events *events,
                      struct dc_fd_group *group);
void dc_fd_set_close(struct dc_fd_set *set);

/* What a target's descriptor is opened with, less what depends on its group. */
struct perf_event_attr dc_fd_set_attr(const struct dc_fd_set *set,
                                      const struct dc_planned_event *planned,
                                      const struct dc_fd_target *target);

struct dc_count dc_event_fds_read(const struct dc_event_fds *event, size_t target);
