/* The files of a pmu-events folder, as in Linux's tools/perf/, that describe one processor. */
#pragma once

#include <jansson.h>

#include "machine/machine.h"

#define DC_TABLES_REMEDY "Give the folder tools/perf/pmu-events of Linux's source, as it comes."

struct dc_table_files {
    dc_strings own;      /* its events and metrics */
    dc_strings standard; /* its architecture's, to which an ArchStdEvent refers */
};

/*
 * For the processor behind a core PMU, or for NULL the first. The folder may also be one
 * architecture's, or one processor's. Fails with DC_CANNOT if it is sound but lacks this processor.
 */
int dc_table_files_find(struct dc_pool *pool, const char *folder, const struct dc_machine *machine,
                        const struct dc_pmu *pmu, struct dc_table_files *files,
                        struct dc_error *error);

/* Whether the map's pattern is that processor's: 1 or 0, or -1 for a bad pattern. */
int dc_table_pattern_matches(struct dc_pool *pool, const char *pattern, const char *cpuid);

/*
 * Gives `take` each object in the processor's own files. One with an ArchStdEvent that the
 * architecture has gets that one's fields in its place.
 */
typedef int dc_table_taker(void *context, json_t *item, struct dc_error *error);
int dc_table_files_read(const struct dc_table_files *files, dc_table_taker *take, void *context,
                        struct dc_error *error);
