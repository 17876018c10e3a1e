/* What is in the files that a workload is made of. Each is read again only when it has changed. */
#pragma once

#include <sys/stat.h>

#include "base/map.h"

struct dc_file_facts {
    struct stat status;
    bool is_settled; /* any later write will show in `status` */
    /* XXH3's 128 bits, or a description of a device or of a file that we may not read. */
    const char *digest;
    const char *shebang; /* what follows a script's #!, or NULL */
    const char *loader;  /* an ELF program's dynamic loader, or NULL */
    bool is_elf;
    const char *glibc; /* the release, if the file is glibc's libc.so; else NULL */
};

/* `cache` starts zeroed. NULL if there is no such file. */
const struct dc_file_facts *dc_file_facts(struct dc_pool *pool, struct dc_map *cache,
                                          const char *path);

/* Now, on the clock that files are stamped by, and when the file last changed. In nanoseconds. */
int64_t dc_file_clock(void);
int64_t dc_file_changed(const struct dc_file_facts *facts);
