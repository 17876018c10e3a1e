#include "io/assets.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* Both are relative to the program's folder, so a tree can be moved as a whole. */
static const struct {
    const char *built, *installed;
} folders[] = {
    [ASSET_WORKLOADS] = {"workloads", "../libexec/detcount/workloads"},
    [ASSET_EXPERIMENTS] = {"experiments", "../share/detcount/experiments"},
    [ASSET_SCRIPTS] = {"scripts", "../share/detcount/scripts"},
};

const char *asset_folder(struct dc_pool *pool, enum asset asset)
{
    char program[PATH_MAX], found[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return NULL;
    const char *folder = dirname(program);
    /* The library is never installed. */
    const char *place = access(dc_format(pool, "%s/libdetcount.a", folder), F_OK) == 0
                            ? folders[asset].built
                            : folders[asset].installed;
    return dc_strdup(pool, realpath(dc_format(pool, "%s/%s", folder, place), found));
}
