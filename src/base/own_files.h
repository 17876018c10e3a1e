/* The files that come with the program. */
#pragma once

#include "base/pool.h"

/*
 * The full path, or NULL if there is no such file. Give its place in the build folder and in an
 * installed tree, both from the program's folder, so that a tree can be moved as a whole.
 */
const char *dc_own_file(struct dc_pool *pool, const char *built, const char *installed);
