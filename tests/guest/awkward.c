/* What is hard on a stepper, by name. Each checks that it behaved as it would have unstepped. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define ADDITIONS 20

static atomic_int total;
static volatile sig_atomic_t handled;

static void handle(int signal)
{
    (void)signal;
    handled++;
}

static void *add(void *nothing)
{
    for (int i = 0; i < ADDITIONS; i++) {
        int seen = atomic_fetch_add(&total, 1) + 1;
        atomic_compare_exchange_strong(&total, &seen, seen);
        seen = -1;
        atomic_compare_exchange_strong(&total, &seen, 0);
    }
    return nothing;
}

/* The first thread spins, so the others must not starve. */
static int threads(char **argv)
{
    pthread_t others[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&others[i], NULL, add, argv);
    while (total < 2 * ADDITIONS)
        continue;
    for (int i = 0; i < 2; i++)
        pthread_join(others[i], NULL);
    return total != 2 * ADDITIONS;
}

/* Not through the vDSO, which starts again after every tick and so may never end when stepped. */
static void await_tick(void)
{
    struct timespec tick, now;
    syscall(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    tick.tv_nsec -= now.tv_nsec % tick.tv_nsec;
    nanosleep(&tick, NULL);
}

/* Atomics and signals, with nothing left to timing. A tick would make an exclusive store retry. */
static int alone(char **argv)
{
    await_tick();
    add(argv);
    signal(SIGUSR1, handle);
    signal(SIGUSR2, SIG_IGN);
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = handle}, NULL);
    const int sent[] = {SIGUSR1, SIGUSR2, SIGTRAP, SIGTRAP, SIGWINCH};
    for (size_t i = 0; i < sizeof(sent) / sizeof(*sent); i++)
        raise(sent[i]);
    return handled != 3 || total != ADDITIONS;
}

static void *execute(void *argv)
{
    execvp(*(char **)argv, argv);
    _exit(1);
}

static int thread_execs(char **argv)
{
    pthread_t other;
    pthread_create(&other, NULL, execute, argv);
    pause();
    return 1;
}

static int cpus(char **argv)
{
    cpu_set_t own;
    return sched_getaffinity(0, sizeof(own), &own) || CPU_COUNT(&own) != strtol(argv[0], NULL, 10);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*act)(char **argv);
    } acts[] = {
        {"threads", threads}, {"alone", alone}, {"thread-execs", thread_execs}, {"cpus", cpus}};
    for (size_t i = 0; argc > 1 && i < sizeof(acts) / sizeof(*acts); i++)
        if (strcmp(argv[1], acts[i].name) == 0)
            return acts[i].act(argv + 2);
    return 2;
}
