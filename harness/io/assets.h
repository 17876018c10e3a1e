/* Files that ship with the program, whether it is installed or runs from its build folder. */
#pragma once

#include "base/pool.h"

enum asset {
    ASSET_WORKLOADS,   /* built from experiments/workloads/ */
    ASSET_EXPERIMENTS, /* experiments/ */
    ASSET_SCRIPTS,     /* holds the plot script */
};

/* The folder's absolute path, or NULL if it can't be found. */
const char *asset_folder(struct dc_pool *pool, enum asset asset);
