/*
 * Four processes of two threads each: this one, its child, a grandchild that execs, and that one's
 * child. Each of the eight tasks touches N pages and calls getppid N times.
 */
#include <asm/signal.h>
#include <linux/futex.h>
#include <linux/sched.h>

#include "bare/bare.h"

static volatile long share;

static void do_share(void)
{
    struct pages pages = pages_map(share);
    for (long i = 0; i < share; i++) {
        *pages_take(&pages) = 1;
        idle_syscall();
    }
}

static void work_in_two_threads(void)
{
    struct pages stack = pages_map(1);
    /* Touched here, so that the threads never race to fault on either page. */
    volatile int *alive = (volatile int *)stack.start;
    *alive = 1;
    (void)share;
    long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;
    char *top = (char *)stack.start + stack.page_size;
    if (bare_clone(flags | CLONE_CHILD_CLEARTID, top, do_share, alive) < 0)
        quit(1, "can't start a thread");
    do_share();
    /* At least one call, so that the number of system calls doesn't depend on who ends first. */
    do
        bare_syscall(__NR_futex, (long)alive, FUTEX_WAIT, 1, 0, 0, 0);
    while (*alive);
}

static long fork_process(void)
{
    long child = bare_syscall(__NR_clone, SIGCHLD, 0, 0, 0, 0, 0);
    if (child < 0)
        quit(1, "can't fork");
    return child;
}

static int work_and_wait(long child)
{
    work_in_two_threads();
    int status = 0;
    if (child && bare_syscall(__NR_wait4, child, (long)&status, 0, 0, 0, 0) < 0)
        quit(1, "can't wait for a child");
    return status != 0;
}

int workload(char **argv)
{
    share = number_argument(argv[1], "usage: fork-tree N");
    /* Read before forking: on arm64 a child faults on each page of argv, which may straddle two. */
    char *volatile again[] = {argv[0], argv[1], "after-exec", NULL};
    char *volatile after_exec = argv[2];
    long child = fork_process();
    if (child || after_exec)
        return work_and_wait(child);
    child = fork_process();
    if (child)
        return work_and_wait(child);
    /* Under Valgrind, only reading the link gives this program. */
    struct pages path = pages_map(1);
    bare_syscall(__NR_readlinkat, 0, (long)"/proc/self/exe", (long)path.start, path.page_size - 1,
                 0, 0);
    bare_syscall(__NR_execve, (long)path.start, (long)again, 0, 0, 0, 0);
    quit(1, "can't exec /proc/self/exe");
}
