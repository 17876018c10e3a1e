/*
 * An exec gives a record, and then one for each mapping of code. Where the kernel drops the
 * counters, it reports an exit in place of the mappings. The events that collect these records are
 * opened once, on this process, and every workload inherits them.
 */
#include "workload/exec_watch.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/map.h"
#include "counter/counter.h"
#include "counter/decode.h"

/* Some 400 execs, and half of what anyone may lock for a CPU. */
#define RING_SIZE (256 << 10)
/* No ring fills in twice this time. */
#define SHORT_RUN (20 * DC_MS)
/* A mapping with the longest path, and the record of a loss before it. */
#define LARGEST_RECORD (PATH_MAX + 256)

struct sighting {
    uint64_t time;
    uint32_t pid;
    enum dc_record_kind kind;
};

/* Of a command's latest run that was watched. */
struct verdict {
    uint64_t lost;
    bool has_gaps, was_short, is_final;
};

struct dc_exec_watch {
    struct dc_pool *pool;
    const struct dc_machine *machine;
    struct dc_map verdicts; /* by the address of a command's words */
    struct verdict *verdict;

    dc_fds fds;            /* one for each CPU, and a last one without a ring; or none */
    struct dc_ring *rings; /* for each CPU */
    DC_ARRAY(struct sighting) sightings; /* read, and not yet judged */
    dc_pids executing;                   /* they have mapped nothing since their exec */
    uint64_t whole_since;                /* records from before this time may be missing */
    uint64_t poll_from;
    union dc_raw_record raw;
};

static uint64_t hash_address(const void *key)
{
    return dc_hash_number(0, (uintptr_t)key);
}

static bool is_same_address(const void *a, const void *b)
{
    return a == b;
}

static void close_events(struct dc_exec_watch *watch)
{
    for (size_t i = 0; i < watch->machine->cpus.len; i++)
        dc_ring_unmap(&watch->rings[i]);
    while (watch->fds.len)
        close(watch->fds.at[--watch->fds.len]);
}

void dc_exec_watch_free(struct dc_exec_watch *watch)
{
    if (!watch)
        return;
    close_events(watch);
    dc_pool_free(watch->pool);
}

static int open_event(struct dc_exec_watch *watch, struct perf_event_attr attr, int cpu)
{
    attr.disabled = 1;
    int fd = dc_counter_open(&attr, 0, cpu, -1);
    if (fd >= 0)
        dc_append(watch->pool, &watch->fds, fd);
    return fd;
}

static bool open_events(struct dc_exec_watch *watch)
{
    const struct perf_event_attr idle = dc_counter_attr(&dc_dummy_encoding, DC_USER);
    struct perf_event_attr attr = idle;
    attr.inherit = attr.enable_on_exec = 1;
    attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
    attr.sample_type = DC_BASIC_FIELDS;
    attr.sample_id_all = attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    /* The kernel gives an inherited event a ring only if it is bound to one CPU. */
    for (size_t i = 0; i < watch->machine->cpus.len; i++) {
        int fd = open_event(watch, attr, watch->machine->cpus.at[i].id);
        if (fd < 0 || dc_ring_map(&watch->rings[i], fd, RING_SIZE / (size_t)getpagesize()))
            return false;
    }
    /* If a child inherited all our events, the kernel could swap its copies with ours. */
    return open_event(watch, idle, -1) >= 0;
}

static void ensure_events(struct dc_exec_watch *watch)
{
    if (!watch->fds.len && !open_events(watch))
        close_events(watch);
}

struct dc_exec_watch *dc_exec_watch_new(const struct dc_machine *machine)
{
    static const struct dc_map_type by_address = {hash_address, is_same_address};
    struct dc_pool *pool = dc_pool_new();
    struct dc_exec_watch *watch = dc_new(pool, struct dc_exec_watch, 1);
    watch->pool = pool;
    watch->machine = machine;
    watch->verdicts.type = &by_address;
    watch->rings = dc_new(pool, struct dc_ring, machine->cpus.len);
    ensure_events(watch);
    return watch;
}

static size_t rings_of(const struct dc_exec_watch *watch)
{
    return watch->fds.len ? watch->machine->cpus.len : 0;
}

/* False if the ring may have been full. */
static bool read_ring(struct dc_exec_watch *watch, struct dc_ring *ring)
{
    uint64_t start = ring->tail;
    dc_ring_mark(ring);
    while (dc_ring_next(ring, &watch->raw)) {
        struct dc_record record = dc_record_decode(&watch->raw, DC_BASIC_FIELDS);
        dc_append(watch->pool, &watch->sightings, {record.time, record.pid, record.kind});
    }
    dc_ring_mark(ring);
    return ring->head - start + LARGEST_RECORD <= ring->size;
}

static void judge(struct dc_exec_watch *watch, const struct sighting *sighting)
{
    dc_pids *executing = &watch->executing;
    if (sighting->kind == DC_RECORD_EXEC && sighting->time >= watch->whole_since)
        dc_append(watch->pool, executing, (pid_t)sighting->pid);
    if (sighting->kind != DC_RECORD_MAP && sighting->kind != DC_RECORD_EXIT)
        return;
    dc_each (pid, executing)
        if (*pid == (pid_t)sighting->pid) {
            watch->verdict->lost += sighting->kind == DC_RECORD_EXIT;
            *pid = executing->at[--executing->len];
            break;
        }
}

static int by_time(const void *a, const void *b)
{
    uint64_t x = ((const struct sighting *)a)->time, y = ((const struct sighting *)b)->time;
    return (x > y) - (x < y);
}

static void forget_until_now(struct dc_exec_watch *watch)
{
    watch->executing.len = watch->sightings.len = 0;
    watch->whole_since = dc_now();
}

void dc_exec_watch_drain(struct dc_exec_watch *watch)
{
    /* A later record waits, since what led to it may be in a ring that was read before its own. */
    uint64_t horizon = dc_now();
    bool whole = true;
    for (size_t i = 0; i < rings_of(watch); i++)
        whole &= read_ring(watch, &watch->rings[i]);
    if (!whole) {
        watch->verdict->has_gaps = true;
        forget_until_now(watch);
    }
    if (!watch->sightings.len)
        return;
    qsort(watch->sightings.at, watch->sightings.len, sizeof(struct sighting), by_time);
    size_t waiting = 0;
    dc_each (sighting, &watch->sightings)
        if (sighting->time <= horizon)
            judge(watch, sighting);
        else
            watch->sightings.at[waiting++] = *sighting;
    watch->sightings.len = waiting;
}

void dc_exec_watch_begin(struct dc_exec_watch *watch, const struct dc_workload *workload)
{
    struct dc_map_entry *entry = dc_map_add(watch->pool, &watch->verdicts, workload->argv);
    if (!entry->value)
        entry->value = dc_new(watch->pool, struct verdict, 1);
    watch->verdict = entry->value;
    if (watch->verdict->is_final) {
        watch->poll_from = 0;
        close_events(watch);
        return;
    }
    ensure_events(watch);
    /* What --prepare and other runs left. */
    for (size_t i = 0; i < rings_of(watch); i++)
        read_ring(watch, &watch->rings[i]);
    forget_until_now(watch);
    /* Polling costs a wake-up at each exit, which is a twentieth of a short run. */
    watch->poll_from = watch->verdict->was_short ? dc_now() + 2 * SHORT_RUN : 0;
    *watch->verdict = (struct verdict){.has_gaps = !watch->fds.len};
}

uint64_t dc_exec_watch_poll(const struct dc_exec_watch *watch, struct dc_pool *pool,
                            dc_pollfds *polled)
{
    if (dc_now() < watch->poll_from)
        return watch->poll_from;
    for (size_t i = 0; i < rings_of(watch); i++)
        dc_append(pool, polled, {.fd = watch->fds.at[i], .events = POLLIN});
    return DC_NEVER;
}

void dc_exec_watch_end(struct dc_exec_watch *watch, struct dc_run_outcome *outcome)
{
    dc_exec_watch_drain(watch);
    watch->verdict->was_short = outcome->wall_ns < SHORT_RUN;
    watch->verdict->is_final = watch->machine->cpus.len > DC_MAX_WATCHED_CPUS;
    outcome->lost_at_exec = watch->verdict->lost;
    outcome->unwatched = watch->verdict->has_gaps;
}
