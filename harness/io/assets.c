#include "io/assets.h"

#include "base/own_files.h"

static const struct {
    const char *built, *installed;
} folders[] = {
    [ASSET_WORKLOADS] = {"workloads", "../libexec/detcount/workloads"},
    [ASSET_EXPERIMENTS] = {"experiments", "../share/detcount/experiments"},
    [ASSET_SCRIPTS] = {"scripts", "../share/detcount/scripts"},
};

const char *asset_folder(struct dc_pool *pool, enum asset asset)
{
    return dc_own_file(pool, folders[asset].built, folders[asset].installed);
}
