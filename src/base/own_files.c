#include "base/own_files.h"

#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

const char *dc_own_file(struct dc_pool *pool, const char *built, const char *installed)
{
    char program[PATH_MAX], found[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return NULL;
    const char *folder = dirname(program);
    /* The library is never installed. */
    bool is_built = access(dc_format(pool, "%s/libdetcount.a", folder), F_OK) == 0;
    const char *path = dc_format(pool, "%s/%s", folder, is_built ? built : installed);
    return dc_strdup(pool, realpath(path, found));
}
