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

/* NULL on failure. The caller drops the reference. */
json_t *dc_table_file_load(const char *path, struct dc_error *error);
