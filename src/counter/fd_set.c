#include "counter/fd_set.h"

#include <unistd.h>

#include "plan/plan.h"

struct perf_event_attr dc_bank_attr(const struct dc_bank *bank, const struct dc_member *member,
                                    const struct dc_site *site)
{
    struct perf_event_attr attr = dc_counter_attr(site->encoding, member->privilege);
    attr.inherit = bank->pid && site->cpu < 0;
    return attr;
}

/* Gives the descriptor, or minus the errno. */
static int open_one(struct dc_bank *bank, struct perf_event_attr attr, int cpu, int leader,
                    unsigned flags, struct dc_unit *unit)
{
    bool leads = leader < 0, starts = leads && flags & DC_UNIT_STARTS;
    attr.disabled = leads;
    attr.enable_on_exec = starts && attr.inherit;
    attr.pinned = leads && (attr.pinned || flags & DC_UNIT_PINNED);
    attr.exclusive = leads && attr.exclusive;
    int fd = dc_counter_open(&attr, cpu < 0 ? bank->pid : -1, cpu, leader);
    if (fd < 0)
        return fd;
    dc_append(bank->pool, &bank->all, fd);
    if (leads) {
        dc_append(bank->pool, &unit->leaders, fd);
        dc_append(bank->pool, &bank->leaders, fd);
    }
    if (starts && !attr.enable_on_exec)
        dc_append(bank->pool, &bank->starters, fd);
    return fd;
}

/*
 * A kernel group can't span CPUs or hardware PMUs. Software events may join the one core PMU of an
 * ordinary machine, but under a leader for one core type they would miss the others.
 */
static const struct dc_pmu *domain_of(const struct dc_bank *bank, const struct dc_site *site)
{
    const struct dc_pmu *pmu = site->encoding->pmu;
    return pmu && (pmu->kind == DC_PMU_UNCORE || bank->hybrid) ? pmu : NULL;
}

struct lead {
    const struct dc_site *site;
    int fd;
};

int dc_bank_open(struct dc_bank *bank, const dc_members *members, int cpu, unsigned flags,
                 struct dc_unit *unit)
{
    if (!members->len) {
        struct perf_event_attr attr = dc_counter_attr(&dc_dummy_encoding, DC_USER);
        attr.inherit = bank->pid && cpu < 0;
        int fd = open_one(bank, attr, cpu, -1, flags, unit);
        return DC_MIN(fd, 0);
    }
    DC_ARRAY(struct lead) leads = {0};
    dc_each (member, members) {
        int *fds = dc_new(bank->pool, int, (*member)->sites.len), *fd = fds;
        dc_each (site, &(*member)->sites) {
            int leader = -1;
            dc_each (lead, &leads)
                if (lead->site->cpu == site->cpu &&
                    domain_of(bank, lead->site) == domain_of(bank, site))
                    leader = lead->fd;
            *fd = open_one(bank, dc_bank_attr(bank, *member, site), site->cpu, leader, flags, unit);
            if (*fd < 0)
                return *fd;
            if (leader < 0 && members->len > 1)
                dc_append(bank->pool, &leads, {site, *fd});
            fd++;
        }
        dc_append(bank->pool, &unit->slots, {.member = *member, .fds = fds});
    }
    return 0;
}

int dc_bank_open_all(struct dc_bank *bank, const dc_members *members, struct dc_unit *unit)
{
    dc_indexes sizes = dc_group_sizes(bank->pool, members);
    dc_members group = {members->at, 0, 0};
    dc_each (size, &sizes) {
        group.at += group.len;
        group.len = *size;
        int status = dc_bank_open(bank, &group, -1, DC_UNIT_STARTS, unit);
        if (status)
            return status;
    }
    return 0;
}

void dc_bank_close(struct dc_bank *bank)
{
    while (bank->all.len)
        close(bank->all.at[--bank->all.len]);
}

struct dc_count dc_slot_read(const struct dc_slot *slot, size_t site)
{
    struct dc_count count = slot->fds ? dc_counter_read(slot->fds[site]) : (struct dc_count){0};
    if (slot->carried) {
        count.raw += slot->carried[site].raw;
        count.enabled += slot->carried[site].enabled;
        count.running += slot->carried[site].running;
    }
    return count;
}
