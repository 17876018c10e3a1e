#include "counter/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/pool.h"

int dc_ring_map(struct dc_ring *ring, int fd, size_t pages)
{
    size_t page = (size_t)getpagesize();
    /* Writable, so that the kernel counts what does not fit instead of overwriting. */
    void *start = mmap(NULL, (pages + 1) * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (start == MAP_FAILED)
        return -errno;
    *ring = (struct dc_ring){
        .control = start, .data = (unsigned char *)start + page, .size = pages * page};
    return 0;
}

void dc_ring_unmap(struct dc_ring *ring)
{
    if (ring->control)
        munmap(ring->control, ring->size + (size_t)getpagesize());
    *ring = (struct dc_ring){0};
}

void dc_ring_mark(struct dc_ring *ring)
{
    if (ring->control)
        ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

static void copy_out(const struct dc_ring *ring, unsigned char *to, size_t length)
{
    size_t from = ring->tail & (ring->size - 1), before_end = DC_MIN(length, ring->size - from);
    memcpy(to, ring->data + from, before_end);
    memcpy(to + before_end, ring->data, length - before_end);
}

bool dc_ring_next(struct dc_ring *ring, union dc_raw_record *record)
{
    if (ring->tail == ring->head)
        return false;
    copy_out(ring, record->bytes, sizeof(record->header));
    size_t length = record->header.size;
    bool sound =
        length >= sizeof(record->header) && length <= DC_MIN(ring->head - ring->tail, ring->size);
    if (sound)
        copy_out(ring, record->bytes, length);
    /* After an impossible size there is no telling where the next record begins. */
    ring->tail = sound ? ring->tail + length : ring->head;
    __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
    return sound;
}
