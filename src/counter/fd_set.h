/* The descriptors of one run or one trial of what fits. */
#pragma once

#include "counter/counter.h"
#include "plan/planned_event.h"

/* A member's descriptors, one for each of its sites. */
struct dc_slot {
    const struct dc_member *member;
    const int *fds;           /* NULL while it waits for a shared debug register */
    struct dc_count *carried; /* what to add to theirs, if they are shared; else NULL */
};

/* Members that are switched as one. They form a kernel group where the kernel allows it. */
struct dc_unit {
    DC_ARRAY(struct dc_slot) slots;
    dc_fds leaders;
};

struct dc_bank {
    struct dc_pool *pool;
    pid_t pid;   /* a child that has yet to exec, or 0 for this thread */
    bool hybrid; /* the machine has several core types */
    dc_fds all, leaders;
    dc_fds starters; /* leaders that exec won't enable */
};

enum {
    DC_UNIT_STARTS = 1 << 0, /* counts from the start; otherwise it waits for its turn */
    DC_UNIT_PINNED = 1 << 1, /* the kernel may not rotate it */
};

/* 0, or minus the errno. A unit without members keeps time only, on `cpu` or -1 for the task. */
int dc_bank_open(struct dc_bank *bank, const dc_members *members, int cpu, unsigned flags,
                 struct dc_unit *unit);
/* Opens each {group} and each lone event as a unit that starts. Appends their slots to `unit`. */
int dc_bank_open_all(struct dc_bank *bank, const dc_members *members, struct dc_unit *unit);
void dc_bank_close(struct dc_bank *bank);

/* What a site's descriptor is opened with, less what depends on its unit. */
struct perf_event_attr dc_bank_attr(const struct dc_bank *bank, const struct dc_member *member,
                                    const struct dc_site *site);

struct dc_count dc_slot_read(const struct dc_slot *slot, size_t site);
