/* The kernel's ring buffer of records, for one descriptor. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed, it is unmapped and empty. */
struct dc_ring {
    struct perf_event_mmap_page *control;
    const unsigned char *data;
    size_t size; /* of the data: a power of two */
    uint64_t head, tail;
};

/* Room for any record, whose size has 16 bits. */
union dc_raw_record {
    struct perf_event_header header;
    unsigned char bytes[UINT16_MAX + 1];
};

/* `pages` is a power of two. 0, or minus the errno: EPERM is the limit on locked memory. */
int dc_ring_map(struct dc_ring *ring, int fd, size_t pages);
void dc_ring_unmap(struct dc_ring *ring);

/* Takes note of how far the kernel has written. dc_ring_next goes no further. */
void dc_ring_mark(struct dc_ring *ring);
/* Copies out the next record, whole even where it wraps, and frees its room. False at the mark. */
bool dc_ring_next(struct dc_ring *ring, union dc_raw_record *record);
