/* The work that the three -load workloads are made of. */
#pragma once

#include "bare.h"

enum {
    STEPS_PER_MS = 100,
    REUSED_PAGES = 50,
};

/* One page fault, one system call and some arithmetic: about 10 us. */
static inline void busy_step(struct pages *pages)
{
    *pages_take(pages) = 1;
    idle_syscall();
    spin(600);
}

/* About as long, with arithmetic alone. */
static inline void quiet_step(void)
{
    spin(1000);
}
