/* Takes runs into a dataset, live or from files alike, and keeps account of which it has. */
#pragma once

#include "record/header.h"
#include "record/run.h"

/* One experiment's runs on one machine: a result file, or a measurement under way. */
struct dc_result_set {
    struct dc_header header;
    const char *name;
    uint64_t planned, present;
    bool is_cut; /* its file ends within a run; the last warning says so */

    struct dc_series **series; /* for each row of the header */
    bool **done;               /* by pass and round */
    uint64_t failed[DC_STOPPED + 1], nonzero_exits, with_survivors, with_escapes;
};

struct dc_run_index {
    DC_ARRAY(struct dc_result_set *) sets;
};

/*
 * Adds the header's rows to the dataset, unless its runs can't be pooled with those already there.
 * What the header points to must last as long as the dataset. NULL on failure.
 */
struct dc_result_set *dc_result_set_open(struct dc_dataset *dataset, const struct dc_header *header,
                                         const char *name, struct dc_error *error);
int dc_result_set_add(struct dc_dataset *dataset, struct dc_result_set *results,
                      const struct dc_run *run, struct dc_error *error);

/* Says what went wrong in the runs: failures, and processes that escaped the count. */
void dc_run_warnings(const struct dc_dataset *dataset, dc_strings *notes);
/* Says which runs and shards are missing, and then the same. */
void dc_run_index_notes(const struct dc_dataset *dataset, dc_strings *notes);
