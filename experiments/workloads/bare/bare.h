/* All that the workloads have in place of libc, whose start-up would blur their counts. */
#pragma once

#include <stddef.h>

#include <asm/unistd.h>

/* Each workload defines this. It gives the exit status. */
int workload(char **argv);

long bare_syscall(long number, long a, long b, long c, long d, long e, long f);
/* clone(2). The new task calls `body` on the stack that ends at `top`, and then exits. */
long bare_clone(long flags, void *top, void (*body)(void), volatile int *cleared_at_exit);

/* Prints the message and exits. */
_Noreturn void quit(int status, const char *message);
/* A whole number below 10^12. Anything else, and NULL, quits with `usage`. */
long number_argument(const char *text, const char *usage);

/* Pages of which each faults exactly once when first written, with no huge page to spare it. */
struct pages {
    volatile char *start;
    long page_size, count, next;
};
struct pages pages_map(long count);
/* An untouched page. When all are used, one madvise call makes them fresh again. */
volatile char *pages_take(struct pages *pages);

/* One getppid call, which nothing else in a workload makes. */
void idle_syscall(void);
/* Takes about 10 ns a round, in user mode, on real CPUs and in the emulator alike. */
void spin(long rounds);
