#include "workload/ancestry.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/map.h"
#include "counter/decode.h"

/* 8,000 switches, and half of what anyone may lock for a CPU. */
#define RING_SIZE (256 << 10)
#define LARGEST_RECORD 128

struct marker {
    uint64_t id;
    struct dc_markers *of;
    bool is_second;
};

struct heir {
    uint64_t tid;
    const struct marker *latest; /* of those that it has shown */
};

struct dc_ancestry {
    struct dc_pool *pool;
    const struct dc_machine *machine;
    dc_fds fds;            /* that own the rings */
    struct dc_ring *rings; /* for each CPU */
    struct dc_map markers, heirs;
    bool has_gaps;
    union dc_raw_record raw;
};

static struct perf_event_attr marker_attr(void)
{
    struct perf_event_attr attr = dc_counter_attr(&dc_dummy_encoding, DC_USER);
    attr.sample_type = DC_BASIC_FIELDS;
    attr.sample_id_all = 1;
    return attr;
}

struct dc_ancestry *dc_ancestry_open(struct dc_pool *pool, const struct dc_machine *machine)
{
    struct dc_ancestry *ancestry = dc_new(pool, struct dc_ancestry, 1);
    ancestry->pool = pool;
    ancestry->machine = machine;
    ancestry->rings = dc_new(pool, struct dc_ring, machine->cpus.len);
    ancestry->markers.type = ancestry->heirs.type = &dc_number_map;
    for (size_t i = 0; i < machine->cpus.len; i++) {
        struct perf_event_attr attr = marker_attr();
        int fd = dc_counter_open(&attr, 0, machine->cpus.at[i].id, -1);
        if (fd >= 0)
            dc_append(pool, &ancestry->fds, fd);
        if (fd < 0 || dc_ring_map(&ancestry->rings[i], fd, RING_SIZE / (size_t)getpagesize())) {
            dc_ancestry_close(ancestry);
            return NULL;
        }
    }
    return ancestry;
}

void dc_ancestry_close(struct dc_ancestry *ancestry)
{
    for (size_t i = 0; ancestry && i < ancestry->fds.len; i++) {
        dc_ring_unmap(&ancestry->rings[i]);
        close(ancestry->fds.at[i]);
    }
}

int dc_ancestry_mark(struct dc_ancestry *ancestry, struct dc_markers *markers)
{
    struct dc_pool *pool = ancestry->pool;
    bool is_second = markers->fds.len;
    /* The kernel gives an inherited event a ring only if it is bound to one CPU. */
    for (size_t i = 0; i < ancestry->fds.len; i++) {
        struct perf_event_attr attr = marker_attr();
        attr.inherit = attr.context_switch = 1;
        attr.task = is_second;
        int fd = dc_counter_open(&attr, markers->tid, ancestry->machine->cpus.at[i].id, -1);
        if (fd < 0)
            return fd;
        dc_append(pool, &markers->fds, fd);
        struct marker *marker = dc_new(pool, struct marker, 1);
        *marker = (struct marker){.of = markers, .is_second = is_second};
        if (ioctl(fd, PERF_EVENT_IOC_ID, &marker->id) ||
            ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ancestry->fds.at[i]))
            return -errno;
        dc_map_add(pool, &ancestry->markers, &marker->id)->value = marker;
    }
    return 0;
}

void dc_markers_close(struct dc_markers *markers)
{
    while (markers->fds.len)
        close(markers->fds.at[--markers->fds.len]);
}

static void take(struct dc_ancestry *ancestry, const struct dc_record *record)
{
    const struct marker *marker = dc_map_get(&ancestry->markers, &record->id);
    if (!marker)
        return;
    if (record->kind == DC_RECORD_FORK && (pid_t)record->running == marker->of->tid)
        marker->of->has_forked |= marker->is_second;
    struct heir *heir = dc_map_get(&ancestry->heirs, &(uint64_t){record->running});
    if (!heir) {
        heir = dc_new(ancestry->pool, struct heir, 1);
        *heir = (struct heir){record->running, marker};
        dc_map_add(ancestry->pool, &ancestry->heirs, &heir->tid)->value = heir;
    }
    /* Ids rise. A task may also have a first marker, and nothing more, from further back. */
    if (marker->id > heir->latest->id)
        heir->latest = marker;
}

bool dc_ancestry_drain(struct dc_ancestry *ancestry)
{
    for (size_t i = 0; i < ancestry->fds.len; i++) {
        struct dc_ring *ring = &ancestry->rings[i];
        uint64_t start = ring->tail;
        dc_ring_mark(ring);
        while (dc_ring_next(ring, &ancestry->raw)) {
            struct dc_record record = dc_record_decode(&ancestry->raw, DC_BASIC_FIELDS);
            take(ancestry, &record);
        }
        dc_ring_mark(ring);
        ancestry->has_gaps |= ring->head - start + LARGEST_RECORD > ring->size;
    }
    return !ancestry->has_gaps;
}

enum dc_inherited dc_ancestry_of(const struct dc_ancestry *ancestry, pid_t tid,
                                 const struct dc_markers **from)
{
    const struct heir *heir = dc_map_get(&ancestry->heirs, &(uint64_t){(uint64_t)tid});
    if (!heir || !heir->latest->of->fds.len)
        return DC_INHERITED_NONE;
    *from = heir->latest->of;
    return heir->latest->is_second ? DC_INHERITED_ALL : DC_INHERITED_SOME;
}
