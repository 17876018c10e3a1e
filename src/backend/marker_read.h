/* The read that a reference back end answers. The Valgrind tool includes this too. */
#pragma once

#include <stdint.h>

/* No real descriptor, so the kernel leaves the buffer alone. */
#define DC_MARKER_FD (-0x6463)
#define DC_MARKER_ID 0x6463

struct dc_marker_reading {
    uint64_t id;
    uint64_t of[5]; /* what the thread has retired, by enum dc_quantity */
};
