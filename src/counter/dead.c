/*
 * A count of 0 shows nothing for most events, and Linux does not say which counter an event has.
 * So the counters that the events leave free are filled with events that always count. If those
 * meet all the dead counters, the events have met none.
 */
#include "counter/dead.h"

#include <unistd.h>

#include "counter/core_type.h"

/* No CPU has as many; it ends the search on a PMU that accepts anything. */
enum { MAX_FILLERS = 64 };

struct filling {
    struct dc_pool *pool;
    const struct dc_pmu *pmu;
    dc_fds fds;
    unsigned dead;
};

/* The descriptor of the event on this PMU, or a negative number. */
static int add_event(struct filling *filling, const struct dc_event *event)
{
    dc_each (encoding, &event->encodings) {
        if (encoding->pmu != filling->pmu)
            continue;
        struct perf_event_attr attr = dc_counter_attr(encoding, DC_USER);
        attr.precise_ip = attr.exclusive = 0;
        int fd = dc_counter_open(&attr, 0, -1, -1);
        if (fd >= 0)
            dc_append(filling->pool, &filling->fds, fd);
        return fd;
    }
    return -1;
}

/* False if no counter was left for it. */
static bool add_filler(struct filling *filling, const struct dc_event *filler)
{
    int fd = add_event(filling, filler);
    if (fd < 0)
        return false;
    dc_work_a_moment();
    struct dc_count count = dc_counter_read(fd);
    if (!count.running || count.running != count.enabled) {
        close(filling->fds.at[--filling->fds.len]);
        return false;
    }
    filling->dead += count.raw == 0;
    return true;
}

/* The dead counters that the events leave free. */
static unsigned dead_beside(const struct dc_dead_counters *counters, const struct dc_pmu *pmu,
                            const dc_planned_events *events)
{
    dc_events fillers = {0};
    cpu_set_t allowed;
    if (dc_events_parse(counters->catalog, "cycles,instructions", &fillers,
                        &(struct dc_error){0}) ||
        !dc_move_to_type(pmu, &allowed))
        return 0;
    struct filling filling = {.pool = dc_pool_new(), .pmu = pmu};
    dc_each (planned, events)
        add_event(&filling, (*planned)->event);
    /* Cycles take the general counters, and instructions the one that Intel keeps for them. */
    dc_each (filler, &fillers)
        while (filling.fds.len < MAX_FILLERS && add_filler(&filling, filler))
            continue;
    while (filling.fds.len)
        close(filling.fds.at[--filling.fds.len]);
    dc_move_back(&allowed);
    dc_pool_free(filling.pool);
    return filling.dead;
}

unsigned dc_dead_count(struct dc_dead_counters *counters, const struct dc_pmu *pmu)
{
    if (!pmu || pmu->kind != DC_PMU_CORE)
        return 0;
    dc_each (tried, &counters->tried)
        if (tried->pmu == pmu)
            return tried->dead;
    unsigned dead = dead_beside(counters, pmu, &(dc_planned_events){0});
    dc_append(counters->pool, &counters->tried, {pmu, dead});
    return dead;
}

bool dc_meets_dead_counter(struct dc_dead_counters *counters, const dc_planned_events *events)
{
    struct dc_pool *pool = dc_pool_new();
    dc_pmus pmus = dc_pmus_of(pool, events);
    bool meets = false;
    dc_each (pmu, &pmus) {
        unsigned dead = dc_dead_count(counters, *pmu);
        meets = meets || (dead && dead_beside(counters, *pmu, events) < dead);
    }
    dc_pool_free(pool);
    return meets;
}
