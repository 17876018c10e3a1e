/*
 * Does the same work in user mode on CPU 0 and on CPU 1, and takes its parent along. The emulator
 * runs one CPU at a time, so switching counters from the other would take up to half of the run.
 */
#include <sched.h>
#include <unistd.h>

int main(void)
{
    for (int cpu = 0; cpu < 2; cpu++) {
        cpu_set_t only;
        CPU_ZERO(&only);
        CPU_SET(cpu, &only);
        if (sched_setaffinity(getppid(), sizeof(only), &only) ||
            sched_setaffinity(0, sizeof(only), &only))
            return 1;
        for (volatile long i = 0; i < 3000000; i++)
            continue;
    }
    return 0;
}
