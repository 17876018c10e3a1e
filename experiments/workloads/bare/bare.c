#include "bare.h"

#include <linux/auxvec.h>
#include <linux/mman.h>

_Noreturn void bare_main(long *initial_stack);

static long page_size;

static long find_page_size(char **environment)
{
    while (*environment)
        environment++;
    const long *entry = (const long *)(environment + 1);
    while (entry[0] != AT_PAGESZ)
        entry += 2;
    return entry[1];
}

static _Noreturn void leave(int status)
{
    for (;;)
        bare_syscall(__NR_exit_group, status, 0, 0, 0, 0, 0);
}

/* The kernel has written all that this reads, so reading it never faults. */
void bare_main(long *initial_stack)
{
    char **argv = (char **)(initial_stack + 1);
    page_size = find_page_size(argv + initial_stack[0] + 1);
    leave(workload(argv));
}

void quit(int status, const char *message)
{
    long length = 0;
    while (message[length])
        length++;
    bare_syscall(__NR_write, 2, (long)message, length, 0, 0, 0);
    bare_syscall(__NR_write, 2, (long)"\n", 1, 0, 0, 0);
    leave(status);
}

long number_argument(const char *text, const char *usage)
{
    if (!text || !*text)
        quit(2, usage);
    long number = 0;
    for (int i = 0; text[i]; i++) {
        if (text[i] < '0' || text[i] > '9' || i == 12)
            quit(2, usage);
        number = 10 * number + (text[i] - '0');
    }
    return number;
}

struct pages pages_map(long count)
{
    long size = (count + 1) * page_size; /* mmap refuses a size of 0 */
    long start = bare_syscall(__NR_mmap, 0, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start < 0)
        quit(1, "not enough memory for that many pages");
    /* It fails only on a kernel that has no huge pages. */
    bare_syscall(__NR_madvise, start, size, MADV_NOHUGEPAGE, 0, 0, 0);
    return (struct pages){.start = (volatile char *)start, .page_size = page_size, .count = count};
}

volatile char *pages_take(struct pages *pages)
{
    if (pages->next == pages->count) {
        long size = pages->count * pages->page_size;
        bare_syscall(__NR_madvise, (long)pages->start, size, MADV_DONTNEED, 0, 0, 0);
        pages->next = 0;
    }
    return pages->start + pages->next++ * pages->page_size;
}

void idle_syscall(void)
{
    bare_syscall(__NR_getppid, 0, 0, 0, 0, 0, 0);
}

/* A chain of multiplications runs at about one instruction a nanosecond, as the emulator does. */
void spin(long rounds)
{
    unsigned long value = 3;
    for (long i = 0; i < rounds; i++) {
#ifdef __x86_64__
        __asm__ volatile(".rept 8; imul %0, %0; .endr" : "+r"(value) : : "cc");
#else
        __asm__ volatile(".rept 8; mul %0, %0, %0; .endr" : "+r"(value));
#endif
    }
}
