#pragma once

#include <stdint.h>
#include <time.h>

#include "base/number.h"

#define DC_NEVER UINT64_MAX

static inline uint64_t dc_read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * DC_SECOND + (uint64_t)now.tv_nsec;
}

/* Monotonic nanoseconds. */
static inline uint64_t dc_now(void)
{
    return dc_read_clock(CLOCK_MONOTONIC);
}

static inline struct timespec dc_timespec(uint64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / DC_SECOND), .tv_nsec = (long)(ns % DC_SECOND)};
}
