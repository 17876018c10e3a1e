/*
 * Valgrind reports a system call to a debugger only if the call comes back, which a good exec never
 * does. But it fails an exec that would work, with ECHILD, while the path of its launcher is not
 * absolute. So we spoil that path's first byte, and at such a failure restore it and have the call
 * made again. That catches every exec, with or without libc and symbols.
 */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/valgrind/vgdb.h"
#include "base/text.h"
#include "machine/sysfs.h"

#define LAUNCHER "VALGRIND_LAUNCHER="
#define DIGITS 16 /* of a register */

/* gdb's numbers. Register 0 takes a call's result, and holds its number or first argument. */
#ifdef __x86_64__
enum { RESULT = 0, PC = 16, SYSCALL_SIZE = 2 };
#else
enum { RESULT = 0, PC = 32, SYSCALL_SIZE = 4 };
#endif

/* The fields of /proc/PID/stat, counted from the one after the name. */
enum { ENVIRONMENT_START = 47, ENVIRONMENT_END };

static bool set_launcher(pid_t pid, char first)
{
    struct dc_pool *pool = dc_pool_new();
    const char *status = dc_sysfs_text(pool, "/proc/%d/stat", (int)pid);
    const char *name_end = status ? strrchr(status, ')') : NULL;
    dc_strings fields = dc_split(pool, name_end ? name_end + 2 : "", ' ');
    int memory = open(dc_format(pool, "/proc/%d/mem", (int)pid), O_RDWR | O_CLOEXEC);
    bool done = false;
    if (memory >= 0 && fields.len > ENVIRONMENT_END) {
        off_t start = strtoll(fields.at[ENVIRONMENT_START], NULL, 10);
        size_t size = (size_t)(strtoll(fields.at[ENVIRONMENT_END], NULL, 10) - start);
        char *environment = dc_new(pool, char, size + 1);
        ssize_t got = pread(memory, environment, size, start);
        for (off_t at = 0; !done && at < got; at += (off_t)strlen(environment + at) + 1)
            done = dc_starts_with(environment + at, LAUNCHER) &&
                   pwrite(memory, &first, 1, start + at + (off_t)strlen(LAUNCHER)) == 1;
    }
    if (memory >= 0)
        close(memory);
    dc_pool_free(pool);
    return done;
}

/* Others have other registers and system calls. */
static bool is_64_bit(pid_t pid)
{
    char path[32], identity[EI_NIDENT];
    snprintf(path, sizeof(path), "/proc/%d/exe", (int)pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is = read(file, identity, EI_NIDENT) == EI_NIDENT && identity[EI_CLASS] == ELFCLASS64;
    close(file);
    return is;
}

/* They come all in a row, each with its lowest byte first. */
static bool get_register(struct dc_vgdb *link, size_t number, uint64_t *value)
{
    if (!dc_vgdb_ask(link, "g") || strlen(link->packet) < (number + 1) * DIGITS)
        return false;
    link->packet[(number + 1) * DIGITS] = '\0';
    *value = __builtin_bswap64(strtoull(link->packet + number * DIGITS, NULL, 16));
    return true;
}

static bool set_register(struct dc_vgdb *link, unsigned number, uint64_t value)
{
    return dc_vgdb_ask(link, "P%x=%016" PRIx64, number, __builtin_bswap64(value)) &&
           dc_same(link->packet, "OK");
}

bool dc_vgdb_catch_execs(struct dc_vgdb *link)
{
    return is_64_bit(link->pid) &&
           dc_vgdb_ask(link, "QCatchSyscalls:1;%x;%x", SYS_execve, SYS_execveat) &&
           dc_same(link->packet, "OK") && set_launcher(link->pid, '-');
}

bool dc_vgdb_is_at_exec(const struct dc_vgdb *link)
{
    return strstr(link->packet, "syscall_entry");
}

/* Signals that come first are passed on. */
static bool run_to(struct dc_vgdb *link, const char *stop)
{
    bool stopped = dc_vgdb_ask(link, "c");
    while (stopped && *link->packet == 'T' && !dc_starts_with(link->packet, "T05"))
        stopped = dc_vgdb_ask(link, "C%.2s", link->packet + 1);
    return stopped && strstr(link->packet, stop);
}

/* Valgrind breaks if the PC changes within a system call, so go on to the next instruction. */
static bool leave_call(struct dc_vgdb *link, uint64_t *pc)
{
    uint64_t reached;
    return get_register(link, PC, pc) && dc_vgdb_ask(link, "Z0,%" PRIx64 ",1", *pc) &&
           run_to(link, "T05") && get_register(link, PC, &reached) && reached == *pc &&
           dc_vgdb_ask(link, "z0,%" PRIx64 ",1", *pc);
}

int dc_vgdb_admit_exec(struct dc_vgdb *link)
{
    uint64_t before, result, pc;
    if (!get_register(link, RESULT, &before) || !run_to(link, "syscall_return") ||
        !get_register(link, RESULT, &result))
        return -1;
    if (result != (uint64_t)-ECHILD)
        return 0;
    bool rewound = leave_call(link, &pc) && set_register(link, PC, pc - SYSCALL_SIZE) &&
                   set_register(link, RESULT, before);
    return rewound && set_launcher(link->pid, '/') ? 1 : -1;
}
