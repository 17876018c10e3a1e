/* Sets of CPUs, in the kernel's list form: "0-3,8". */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/error.h"

/* Ascending, without repeats. */
typedef DC_ARRAY(int) dc_cpus;

int dc_cpus_parse(struct dc_pool *pool, const char *text, dc_cpus *cpus, struct dc_error *error);
char *dc_cpus_text(struct dc_pool *pool, const dc_cpus *cpus);
bool dc_cpus_has(const dc_cpus *cpus, int cpu);
