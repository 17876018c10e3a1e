#include "counter/probe.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "counter/core_type.h"
#include "counter/refusal.h"
#include "machine/sysfs.h"
#include "plan/plan.h"

/* For the files that detcount itself opens, and a run's clock. */
#define SPARE_DESCRIPTORS 24
/* Keeps a survey's passes, and the work that each fork and switch takes, within reason. */
#define MAX_DESCRIPTORS 65536

/*
 * The first open and last close of a software event patch the kernel's code, and for a tracepoint
 * the close takes tens of milliseconds. So an idle one is kept for the whole experiment: by
 * mapping it, which takes no descriptor.
 */
struct idle_handle {
    uint32_t type;
    uint64_t config;
    void *page; /* or MAP_FAILED */
    int fd;     /* or -1 */
};

struct dc_probe {
    struct dc_pool *pool;
    const struct dc_machine *machine;
    struct dc_refusals refusals;
    struct rlimit files;
    size_t descriptors, idle_handle_descriptors, slow_idle_handles;
    DC_ARRAY(struct idle_handle) idle_handles;
    struct dc_map counting; /* by lasting_name: those that were seen to count */
};

struct dc_probe *dc_probe_open(struct dc_pool *pool, const struct dc_machine *machine,
                               dc_providers providers)
{
    struct dc_probe *probe = dc_new(pool, struct dc_probe, 1);
    probe->pool = pool;
    probe->machine = machine;
    probe->refusals = (struct dc_refusals){pool, machine, providers};
    getrlimit(RLIMIT_NOFILE, &probe->files);
    struct rlimit raised = {DC_MAX(probe->files.rlim_cur, MAX_DESCRIPTORS), probe->files.rlim_max};
    raised.rlim_cur = DC_MIN(raised.rlim_cur, raised.rlim_max);
    size_t limit = setrlimit(RLIMIT_NOFILE, &raised) ? probe->files.rlim_cur : raised.rlim_cur;
    size_t taken = dc_sysfs_list(pool, "/proc/self/fd").len + SPARE_DESCRIPTORS;
    size_t free = DC_MIN(limit, MAX_DESCRIPTORS) - DC_MIN(limit - 1, taken);
    probe->idle_handle_descriptors = free / 8;
    probe->descriptors = free - probe->idle_handle_descriptors;
    return probe;
}

void dc_probe_close(struct dc_probe *probe)
{
    if (!probe)
        return;
    dc_each (idle_handle, &probe->idle_handles) {
        if (idle_handle->page != MAP_FAILED)
            munmap(idle_handle->page, (size_t)getpagesize());
        if (idle_handle->fd >= 0)
            close(idle_handle->fd);
    }
    setrlimit(RLIMIT_NOFILE, &probe->files);
}

static void keep_open(struct dc_probe *probe, const struct dc_planned_event *planned)
{
    const struct dc_encoding *encoding = planned->targets.at->encoding;
    if (dc_takes_counter(planned))
        return;
    dc_each (idle_handle, &probe->idle_handles)
        if (idle_handle->type == encoding->attr.type &&
            idle_handle->config == encoding->attr.config)
            return;
    struct perf_event_attr attr = dc_counter_attr(encoding, planned->privilege);
    attr.disabled = 1;
    struct idle_handle idle_handle = {attr.type, attr.config, MAP_FAILED,
                                      dc_counter_open(&attr, 0, -1, -1)};
    if (idle_handle.fd < 0)
        return;
    idle_handle.page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, idle_handle.fd, 0);
    if (idle_handle.page == MAP_FAILED && probe->idle_handle_descriptors) {
        probe->idle_handle_descriptors--;
    } else {
        close(idle_handle.fd);
        idle_handle.fd = -1;
    }
    dc_append(probe->pool, &probe->idle_handles, idle_handle);
    /* All of syscalls:* hang on two tracepoints. */
    probe->slow_idle_handles += planned->event->kind == DC_EVENT_TRACEPOINT &&
                                !dc_starts_with(planned->event->name, "syscalls:");
}

struct watched {
    const struct dc_fd_target *target;
    int fd;
    struct dc_count before;
};

/* A target of this core type (NULL: any) that does not count through a moment of work, or NULL. */
static const struct dc_fd_target *
idle_target(const struct dc_fd_set *set, const struct dc_fd_group *group, const struct dc_pmu *core)
{
    DC_ARRAY(struct watched) all = {0};
    dc_each (event, &group->events) {
        for (size_t i = 0; i < event->planned->targets.len; i++) {
            const struct dc_fd_target *target = &event->planned->targets.at[i];
            bool typed =
                set->hybrid && target->cpu < 0 && event->planned->event->kind == DC_EVENT_CORE;
            if (typed ? target->encoding->pmu == core : !core)
                dc_append(set->pool, &all, {target, event->fds[i], dc_counter_read(event->fds[i])});
        }
    }
    dc_work_a_moment();
    dc_each (one, &all) {
        struct dc_count before = one->before, after = dc_counter_read(one->fd);
        if (after.running <= before.running ||
            after.running - before.running != after.enabled - before.enabled)
            return one->target;
    }
    return NULL;
}

/* A core type's counters can be tried only from a core of that type. */
static const struct dc_fd_target *idle_target_on_any_core(const struct dc_probe *probe,
                                                          const struct dc_fd_set *set,
                                                          const struct dc_fd_group *group)
{
    const struct dc_fd_target *idle = idle_target(set, group, NULL);
    dc_each (pmu, &probe->machine->pmus) {
        cpu_set_t allowed;
        if (idle || !set->hybrid || pmu->kind != DC_PMU_CORE || !dc_move_to_type(pmu, &allowed))
            continue;
        idle = idle_target(set, group, pmu);
        dc_move_back(&allowed);
    }
    return idle;
}

/*
 * Whether the events that compete with `idle` would fit if nobody else held a counter. A core PMU's
 * driver checks a new group against an empty PMU, though arm's overlooks a disabled leader.
 */
static bool fit_an_empty_pmu(struct dc_pool *pool, const dc_planned_events *events,
                             const struct dc_fd_target *idle)
{
    const struct dc_pmu *pmu = idle->encoding->pmu;
    bool fit = pmu && pmu->kind == DC_PMU_CORE;
    dc_fds group = {0};
    dc_each (planned, events) {
        dc_each (target, &(*planned)->targets) {
            if (!fit || target->cpu != idle->cpu || target->encoding->pmu != pmu)
                continue;
            struct perf_event_attr attr = dc_counter_attr(target->encoding, (*planned)->privilege);
            attr.pinned = 0;
            int fd = attr.exclusive ? -1
                                    : dc_counter_open(&attr, target->cpu < 0 ? 0 : -1, target->cpu,
                                                      group.len ? group.at[0] : -1);
            fit = fd >= 0;
            if (fit)
                dc_append(pool, &group, fd);
        }
    }
    while (group.len)
        close(group.at[--group.len]);
    return fit;
}

/* Names an attempt whose success lasts, since it takes no counter; or gives NULL. */
static const char *lasting_name(struct dc_pool *pool, const dc_planned_events *events)
{
    if (events->len != 1 || dc_takes_counter(events->at[0]))
        return NULL;
    const struct dc_planned_event *planned = events->at[0];
    uint64_t hash = planned->privilege;
    dc_each (target, &planned->targets)
        hash = dc_hash_bytes(dc_hash_number(hash, (uint64_t)target->cpu), &target->encoding->attr,
                             sizeof(target->encoding->attr));
    return dc_format(pool, "%s %" PRIx64, planned->event->name, hash);
}

enum dc_status dc_probe_attempt(struct dc_probe *probe, const dc_planned_events *events,
                                struct dc_reason *why)
{
    struct dc_fd_set set = {.pool = dc_pool_new(), .hybrid = probe->machine->core_pmus > 1};
    struct dc_fd_group group = {0};
    const struct dc_fd_target *idle = NULL;
    enum dc_status status = DC_STATUS_OK;
    /* A sweep asks the same at each of its points. */
    const char *name = lasting_name(set.pool, events);
    if (name && dc_map_find(&probe->counting, name)) {
        dc_pool_free(set.pool);
        return status;
    }
    dc_each (planned, events)
        keep_open(probe, *planned);
    int failure = dc_fd_groups_open(&set, events, &group);
    if (!failure) {
        dc_counters_enable(&set.starters);
        idle = idle_target_on_any_core(probe, &set, &group);
    }
    dc_fd_set_close(&set);
    if (failure) {
        const struct dc_planned_event *refused = events->at[group.events.len];
        status = dc_explain_refusal(&probe->refusals, refused, -failure, why);
    } else if (idle && (events->len == 1 || fit_an_empty_pmu(set.pool, events, idle))) {
        status = DC_STATUS_NOT_COUNTED;
        *why = dc_busy_counters(probe->pool, probe->machine,
                                "opens but never runs, for want of a free counter.");
    } else if (idle) {
        status = DC_STATUS_NOT_SUPPORTED;
        *why =
            (struct dc_reason){"the counters can't hold these events at once.", "Ask for fewer."};
    } else if (name) {
        dc_map_add(probe->pool, &probe->counting, dc_strdup(probe->pool, name));
    }
    dc_pool_free(set.pool);
    return status;
}

size_t dc_probe_slow_closes(const struct dc_probe *probe)
{
    return probe ? probe->slow_idle_handles : 0;
}

size_t dc_probe_descriptors(const struct dc_probe *probe)
{
    return probe->descriptors;
}

uint64_t dc_probe_file_limit(const struct dc_probe *probe)
{
    return probe->files.rlim_cur;
}

struct dc_reason dc_probe_no_kernel(struct dc_probe *probe)
{
    if (dc_may_count(DC_ALL) || !dc_may_count(DC_USER))
        return (struct dc_reason){0};
    return dc_kernel_ban(&probe->refusals);
}
