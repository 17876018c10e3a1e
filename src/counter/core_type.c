#include "counter/core_type.h"

bool dc_move_to_type(const struct dc_pmu *pmu, cpu_set_t *before)
{
    cpu_set_t of_type;
    if (sched_getaffinity(0, sizeof(*before), before))
        return false;
    CPU_ZERO(&of_type);
    dc_each (cpu, &pmu->cpus)
        if (*cpu < CPU_SETSIZE && CPU_ISSET(*cpu, before))
            CPU_SET(*cpu, &of_type);
    return !pmu->cpus.len || sched_setaffinity(0, sizeof(of_type), &of_type) == 0;
}

void dc_move_back(const cpu_set_t *before)
{
    sched_setaffinity(0, sizeof(*before), before);
}

static const struct dc_type_clock *clock_of(const dc_type_clocks *clocks, const struct dc_pmu *pmu)
{
    dc_each (clock, clocks)
        if (clock->pmu == pmu)
            return clock;
    return NULL;
}

static int open_clock(struct dc_fd_set *set, const struct dc_pmu *pmu, dc_type_clocks *clocks)
{
    struct dc_type_clock *clock = dc_push(set->pool, clocks);
    int status = 0;
    clock->pmu = pmu;
    for (size_t i = 0; i < pmu->cpus.len && !status; i++)
        status = dc_fd_group_open(set, &(dc_planned_events){0}, pmu->cpus.at[i],
                                  DC_GROUP_STARTS | DC_GROUP_OF_TASK, &clock->fds);
    return status;
}

int dc_type_clocks_open(struct dc_fd_set *set, const dc_planned_events *events,
                        dc_type_clocks *clocks)
{
    int status = 0;
    dc_each (planned, events)
        dc_each (encoding, &(*planned)->event->encodings)
            if (!status && dc_needs_type_clock(*planned) && !clock_of(clocks, encoding->pmu))
                status = open_clock(set, encoding->pmu, clocks);
    return status;
}

struct dc_count dc_type_clocks_read(const dc_type_clocks *clocks,
                                    const struct dc_planned_event *planned)
{
    struct dc_count time = {0};
    dc_each (encoding, &planned->event->encodings) {
        dc_each (fd, &clock_of(clocks, encoding->pmu)->fds.leaders) {
            struct dc_count on_cpu = dc_counter_read(*fd);
            time.running += on_cpu.running;
            time.enabled = DC_MAX(time.enabled, on_cpu.enabled);
        }
    }
    return time;
}
