#include "backend/dbi/tool/startup.h"

DECLARE_WRAPPER(HChar *, vgPlain_getenv, const HChar *name);
DECLARE_WRAPPER(ULong, vgPlain_di_notify_mmap, Addr address, Bool allow_own_files, Int fd);

HChar *WRAPPER(vgPlain_getenv)(const HChar *name)
{
    static HChar own_path[VKI_PATH_MAX], here[] = ".";
    /* The core searches for a program whose path has no slash, which exec does not. */
    if (!VG_(strcmp)(name, "PATH"))
        return here;
    if (VG_(strcmp)(name, "VALGRIND_LAUNCHER"))
        return WRAPPED(vgPlain_getenv)(name);
    /* The core runs its launcher for each exec. With one platform, that can be the tool itself. */
    return VG_(readlink)("/proc/self/exe", own_path, sizeof(own_path) - 1) > 0 ? own_path : NULL;
}

/*
 * Reading debug information is most of Valgrind's start, and detcount names the functions itself.
 * Without symbols the core also replaces none of the program's functions with its own.
 */
ULong WRAPPER(vgPlain_di_notify_mmap)(Addr address, Bool allow_own_files, Int fd)
{
    (void)address, (void)allow_own_files, (void)fd;
    return 0;
}

static HChar **find_variable(const HChar *start)
{
    for (HChar **entry = VG_(client_envp); *entry; entry++)
        if (!VG_(strncmp)(*entry, start, VG_(strlen)(start)))
            return entry;
    return NULL;
}

/* The auxiliary vector is found by following the environment to its end, so it moves too. */
static void remove_variable(HChar **entry)
{
    UWord *end = VG_(client_auxv);
    while (*end)
        end += 2;
    VG_(memmove)(entry, entry + 1, (Addr)(end + 2) - (Addr)(entry + 1));
    VG_(client_auxv)--;
}

void restore_environment(void)
{
    HChar **preload = find_variable("LD_PRELOAD=");
    /* Valgrind's library comes first, and any value that there was follows a colon. */
    const HChar *original = preload ? VG_(strchr)(*preload, ':') : NULL;
    if (original)
        VG_(memmove)(VG_(strchr)(*preload, '=') + 1, original + 1, VG_(strlen)(original));
    else if (preload)
        remove_variable(preload);
    HChar **library = find_variable("VALGRIND_LIB=");
    if (library)
        remove_variable(library);
}

void restore_argv0(const HChar *argv0)
{
    Word words = VG_(sizeXA)(VG_(args_for_client)) + 1;
    HChar **argv = VG_(client_envp) - 1 - words;
    /* A script has its interpreter before it, and gets its path from the kernel too. */
    if ((Word)argv[-1] != words)
        return;
    /* Programs that set their title expect the arguments to lie end to end. */
    SizeT room = VG_(strlen)(*argv), length = VG_(strlen)(argv0);
    *argv = length <= room ? *argv + room - length : VG_(cli_malloc)(16, length + 1);
    VG_(strcpy)(*argv, argv0);
}
