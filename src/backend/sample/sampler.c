#include "backend/sample/sampler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define FORMAT_LOST (1U << 4) /* PERF_FORMAT_LOST, since Linux 6.0 */
#define MEM_LOADS_AUX 0x8203  /* Intel's event of that name */

#define LARGEST_SAMPLE 128 /* with the record of a loss before it */
#define LARGEST_RING (2 << 20)
#define ALL_RINGS (64 << 20)
#define SIDEBAND_RING (256 << 10)

/* Sideband records have a ring of their own, so that a flood of samples can't crowd them out. */
struct dc_cpu_rings {
    int sample_fd, sideband_fd; /* the owners; -1 for none */
    struct dc_ring samples, sideband;
    dc_fds guests; /* write to `samples` too */
};

/* Gives the descriptor, or minus the errno. */
static int open_one(struct dc_sampler *sampler, struct perf_event_attr attr, int cpu, int leader,
                    bool starts)
{
    bool leads = leader < 0;
    attr.inherit = 1;
    attr.disabled = leads;
    attr.enable_on_exec = leads && starts;
    attr.pinned &= leads;
    attr.exclusive &= leads;
    /* Records of different CPUs are compared by their times. */
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    int fd = dc_counter_open(&attr, sampler->pid, cpu, leader);
    if (fd >= 0)
        dc_append(sampler->pool, &sampler->all, fd);
    if (fd >= 0 && leads)
        dc_append(sampler->pool, &sampler->leaders, fd);
    return fd;
}

static struct perf_event_attr recording_attr(const struct dc_sampler *sampler,
                                             const struct dc_encoding *encoding,
                                             enum dc_privilege privilege)
{
    struct perf_event_attr attr = dc_counter_attr(encoding, privilege);
    attr.sample_type = sampler->fields;
    attr.sample_id_all = 1;
    attr.read_format |= sampler->loss_is_rough ? 0 : FORMAT_LOST;
    return attr;
}

/* They go on an always-on event, or rotation would drop them. */
static int open_sideband(struct dc_sampler *sampler, int cpu)
{
    struct perf_event_attr attr = recording_attr(sampler, &dc_dummy_encoding, DC_USER);
    attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
    attr.mmap_data = sampler->wants_data;
    int fd = open_one(sampler, attr, cpu, -1, true);
    if (fd != -EINVAL || sampler->loss_is_rough)
        return fd;
    sampler->loss_is_rough = true;
    return open_sideband(sampler, cpu);
}

/* On a hybrid machine, the one for this CPU's core type, if there is one. */
static const struct dc_encoding *encoding_on(const struct dc_planned_event *planned, int cpu)
{
    dc_each (encoding, &planned->event->encodings)
        if (!encoding->pmu || !encoding->pmu->cpus.len || dc_cpus_has(&encoding->pmu->cpus, cpu))
            return encoding;
    return NULL;
}

/* `leader` is its group's on this CPU, or -1; then it is set. */
static int open_sampling(struct dc_sampler *sampler, struct dc_sampled_event *sampled,
                         const struct dc_encoding *encoding, int cpu, int *leader)
{
    struct perf_event_attr attr = recording_attr(sampler, encoding, sampled->planned->privilege);
    attr.freq = sampled->rate.is_frequency;
    attr.sample_period = sampled->rate.value;
    int fd = open_one(sampler, attr, cpu, *leader, sampled->starts), first = fd;
    /* From Sapphire Rapids on, a load's source is known only behind an auxiliary leader. */
    if (fd == -ENODATA && *leader < 0) {
        struct perf_event_attr auxiliary = attr;
        auxiliary.config = MEM_LOADS_AUX;
        auxiliary.config1 = 0;
        first = open_one(sampler, auxiliary, cpu, -1, sampled->starts);
        fd = first < 0 ? first : open_one(sampler, attr, cpu, first, sampled->starts);
    }
    if (fd >= 0 && *leader < 0) {
        *leader = first;
        dc_append(sampler->pool, &sampled->leaders, first);
    }
    return fd;
}

/* 0, or minus the errno. */
static int open_cpu(struct dc_sampler *sampler, int cpu, struct dc_cpu_rings *rings)
{
    rings->sample_fd = -1;
    rings->sideband_fd = open_sideband(sampler, cpu);
    if (rings->sideband_fd < 0)
        return rings->sideband_fd;
    int leader = -1, group = -1;
    dc_each (sampled, &sampler->events) {
        const struct dc_encoding *encoding = encoding_on(sampled->planned, cpu);
        if (!encoding || !sampled->rate.value)
            continue;
        if (group < 0 || group != sampled->planned->event->group)
            leader = -1;
        group = sampled->planned->event->group;
        struct dc_sampled_id known = {.sampled = (size_t)(sampled - sampler->events.at)};
        int fd = open_sampling(sampler, sampled, encoding, cpu, &leader);
        if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &known.id))
            return fd < 0 ? fd : -errno;
        dc_append(sampler->pool, &sampler->ids, known);
        dc_append(sampler->pool, &sampled->fds, fd);
        if (rings->sample_fd < 0)
            rings->sample_fd = fd;
        else
            dc_append(sampler->pool, &rings->guests, fd);
    }
    return 0;
}

/* Some events exist only to be sampled, and get none. */
static int open_twin(struct dc_sampler *sampler, struct dc_sampled_event *sampled)
{
    dc_each (encoding, &sampled->planned->event->encodings) {
        struct perf_event_attr attr = dc_counter_attr(encoding, sampled->planned->privilege);
        attr.precise_ip = 0;
        int fd = open_one(sampler, attr, -1, -1, true);
        if (fd < 0) {
            sampled->twins.len = 0;
            return fd == -EINVAL || fd == -EOPNOTSUPP ? 0 : fd;
        }
        dc_append(sampler->pool, &sampled->twins, fd);
    }
    return 0;
}

static int open_events(struct dc_sampler *sampler)
{
    sampler->clock = open_one(sampler, dc_counter_attr(&dc_dummy_encoding, DC_USER), -1, -1, true);
    int status = DC_MIN(sampler->clock, 0);
    for (size_t i = 0; i < sampler->machine->cpus.len && !status; i++)
        status = open_cpu(sampler, sampler->machine->cpus.at[i].id, &sampler->cpus[i]);
    dc_each (sampled, &sampler->events)
        if (!status && sampled->wants_twin)
            status = open_twin(sampler, sampled);
    return status;
}

int dc_sampler_open_idle(struct dc_sampler *sampler, bool starts, dc_fds *fds)
{
    dc_each (cpu, &sampler->machine->cpus) {
        int fd =
            open_one(sampler, dc_counter_attr(&dc_dummy_encoding, DC_USER), cpu->id, -1, starts);
        if (fd < 0)
            return fd;
        dc_append(sampler->pool, fds, fd);
    }
    return 0;
}

static void unmap_rings(struct dc_sampler *sampler)
{
    for (size_t i = 0; sampler->cpus && i < sampler->machine->cpus.len; i++) {
        dc_ring_unmap(&sampler->cpus[i].samples);
        dc_ring_unmap(&sampler->cpus[i].sideband);
    }
}

static int map_rings(struct dc_sampler *sampler, size_t sample_pages, size_t sideband_pages)
{
    int status = 0;
    for (size_t i = 0; i < sampler->machine->cpus.len && !status; i++) {
        struct dc_cpu_rings *rings = &sampler->cpus[i];
        status = dc_ring_map(&rings->sideband, rings->sideband_fd, sideband_pages);
        if (!status && rings->sample_fd >= 0)
            status = dc_ring_map(&rings->samples, rings->sample_fd, sample_pages);
    }
    if (status)
        unmap_rings(sampler);
    return status;
}

/* What may be locked depends on the user's other processes too, so only trying tells. */
static int map_what_fits(struct dc_sampler *sampler)
{
    size_t page = (size_t)getpagesize(), bytes = LARGEST_RING;
    while (bytes > 2 * SIDEBAND_RING && bytes * sampler->machine->cpus.len > ALL_RINGS)
        bytes /= 2;
    for (;; bytes /= 2) {
        size_t sideband_pages = DC_MAX(DC_MIN(bytes / 2, SIDEBAND_RING) / page, 1);
        int status =
            map_rings(sampler, sampler->pages ? sampler->pages : bytes / page, sideband_pages);
        if ((status != -EPERM && status != -ENOMEM) || bytes <= page)
            return status;
    }
}

static int connect_rings(struct dc_sampler *sampler)
{

    for (size_t i = 0; i < sampler->machine->cpus.len; i++) {
        const struct dc_cpu_rings *rings = &sampler->cpus[i];
        dc_append(sampler->pool, &sampler->ring_fds, rings->sideband_fd);
        if (rings->sample_fd >= 0)
            dc_append(sampler->pool, &sampler->ring_fds, rings->sample_fd);
        dc_each (guest, &rings->guests)
            if (ioctl(*guest, PERF_EVENT_IOC_SET_OUTPUT, rings->sample_fd))
                return -errno;
    }
    return 0;
}

static int by_id(const void *a, const void *b)
{
    uint64_t x = ((const struct dc_sampled_id *)a)->id, y = ((const struct dc_sampled_id *)b)->id;
    return (x > y) - (x < y);
}

int dc_sampler_open(struct dc_sampler *sampler, struct dc_error *error)
{
    /* With a fixed period, PERF_SAMPLE_PERIOD would make a software event sample every time. */
    bool by_frequency = sampler->events.len && sampler->events.at->rate.is_frequency;
    sampler->fields = DC_BASIC_FIELDS |
                      (by_frequency || sampler->takes_all ? PERF_SAMPLE_PERIOD : 0) |
                      (sampler->wants_data ? DC_DATA_FIELDS : 0);
    sampler->cpus = dc_new(sampler->pool, struct dc_cpu_rings, sampler->machine->cpus.len);
    sampler->raw = dc_new(sampler->pool, union dc_raw_record, 1);
    int status = open_events(sampler);
    if (status) {
        dc_fail(error, DC_CANNOT, "can't open the events for sampling: %s", strerror(-status));
        return dc_remedy(error, status == -EMFILE
                                    ? "Each takes a file for each CPU. Raise 'ulimit -Hn'."
                                    : "The PMU may need a longer period or a lower frequency, or "
                                      "another program may have taken its counters.");
    }
    if (sampler->ids.len)
        qsort(sampler->ids.at, sampler->ids.len, sizeof(*sampler->ids.at), by_id);
    status = map_what_fits(sampler);
    if (!status)
        status = connect_rings(sampler);
    if (!status)
        return 0;
    dc_fail(error, DC_CANNOT, "can't lock memory for the ring buffers: %s", strerror(-status));
    return dc_remedy(error, "%s 'ulimit -l' or kernel.perf_event_mlock_kb.",
                     sampler->pages ? "Lower --mmap-pages, or raise"
                                    : "End your other profilers, or raise");
}

void dc_sampler_close(struct dc_sampler *sampler)
{
    unmap_rings(sampler);
    while (sampler->all.len)
        close(sampler->all.at[--sampler->all.len]);
}

static void take_sample(struct dc_sampler *sampler, const struct dc_listener *listener)
{
    struct dc_record record = dc_record_decode(sampler->raw, sampler->fields);
    const struct dc_sampled_id *known =
        bsearch(&(struct dc_sampled_id){.id = record.id}, sampler->ids.at, sampler->ids.len,
                sizeof(*known), by_id);
    if (!known)
        return;
    struct dc_sampled_event *sampled = &sampler->events.at[known->sampled];
    sampled->overrun += record.kind == DC_RECORD_OVERRUN ? record.lost : 0;
    sampled->dropped += record.kind == DC_RECORD_DROPPED ? record.lost : 0;
    sampler->ring_filled |= record.kind == DC_RECORD_OVERRUN;
    sampled->throttles += record.kind == DC_RECORD_THROTTLE;
    if (record.kind != DC_RECORD_SAMPLE)
        return;
    if (!(sampler->fields & PERF_SAMPLE_PERIOD))
        record.sample.period = sampled->rate.value;
    listener->sample(listener->context, known->sampled, &record);
}

static void drain(struct dc_sampler *sampler, const struct dc_listener *listener)
{
    struct dc_cpu_rings *end = sampler->cpus + sampler->machine->cpus.len;
    /* Marked first: whatever these samples depend on is then in some CPU's sideband records. */
    for (struct dc_cpu_rings *rings = sampler->cpus; rings < end; rings++) {
        dc_ring_mark(&rings->samples);
        const struct dc_ring *ring = &rings->samples;
        sampler->ring_filled |= ring->size && ring->head - ring->tail + LARGEST_SAMPLE > ring->size;
    }
    for (struct dc_cpu_rings *rings = sampler->cpus; rings < end; rings++) {
        dc_ring_mark(&rings->sideband);
        while (dc_ring_next(&rings->sideband, sampler->raw)) {
            struct dc_record record = dc_record_decode(sampler->raw, sampler->fields);
            sampler->lost_sideband += record.lost;
            listener->sideband(listener->context, &record);
        }
    }
    for (struct dc_cpu_rings *rings = sampler->cpus; rings < end; rings++)
        while (dc_ring_next(&rings->samples, sampler->raw))
            take_sample(sampler, listener);
}

void dc_sampler_serve(struct dc_sampler *sampler, struct dc_job *job,
                      const struct dc_listener *listener)
{
    /* Once its tasks are gone, an event would wake the runner for ever. */
    dc_each (polled, &job->polled)
        if (polled->revents & POLLHUP)
            polled->fd = -1;
    /* Children that outlive the command would go on adding to some figures and not to others. */
    if (job->process.ended)
        dc_counters_disable(&sampler->leaders);
    drain(sampler, listener);
}

uint64_t dc_sampler_clock(const struct dc_sampler *sampler)
{
    return dc_counter_read(sampler->clock).enabled;
}

uint64_t dc_samples_lost(const struct dc_sampled_event *sampled, bool has_counted, uint64_t counted)
{
    return DC_MAX(has_counted ? counted : sampled->overrun, sampled->dropped);
}

struct recording_count {
    struct dc_count count;
    uint64_t lost;
};

/* All 0 for a pinned event that did not fit. */
static struct recording_count read_recording(int fd)
{
    struct recording_count values = {0};
    return read(fd, &values, sizeof(values)) > 0 ? values : (struct recording_count){0};
}

bool dc_sampler_lost_sideband(const struct dc_sampler *sampler)
{
    uint64_t lost = sampler->lost_sideband;
    for (size_t i = 0; i < sampler->machine->cpus.len; i++)
        lost += read_recording(sampler->cpus[i].sideband_fd).lost;
    return lost > 0;
}

struct dc_count dc_sampler_sum(const dc_fds *fds)
{
    struct dc_count sum = {0};
    dc_each (fd, fds) {
        struct dc_count count = read_recording(*fd).count;
        sum.raw += count.raw;
        sum.running += count.running;
    }
    return sum;
}

void dc_sampler_read(const struct dc_sampler *sampler, size_t index, struct dc_sampled_run *totals)
{
    const struct dc_sampled_event *sampled = &sampler->events.at[index];
    struct dc_count own = dc_sampler_sum(&sampled->fds), twin = dc_sampler_sum(&sampled->twins);
    uint64_t lost = 0;
    dc_each (fd, &sampled->fds)
        lost += read_recording(*fd).lost;
    totals->count = own.raw;
    totals->running = own.running;
    totals->twin = twin.raw;
    totals->lost = dc_samples_lost(sampled, !sampler->loss_is_rough, lost);
    totals->throttles = sampled->throttles;
    totals->clock = dc_sampler_clock(sampler);
    /* A twin that was rotated is no truth. */
    totals->has_twin = sampled->twins.len && (!dc_takes_counter(sampled->planned) ||
                                              twin.running >= totals->clock - totals->clock / 100);
}
