/* Takes runs into a dataset, live or from files alike, and keeps account of which it has. */
#pragma once

#include "record/header.h"
#include "record/parts.h"
#include "record/run_warnings.h"

/* The runs that one pass has had. */
struct dc_pass_runs {
    bool *done; /* by round */
    uint64_t missing;
    unsigned warnings; /* a bit for each dc_run_warning that any of them has */
};

/* One experiment's runs on one machine: a result file, or a measurement under way. */
struct dc_result_set {
    struct dc_header header;
    const char *name;
    size_t number; /* among the dataset's */
    uint64_t planned, present, exited;
    bool is_cut;                            /* its file ends within a run */
    struct dc_series **series;              /* for each row of the header */
    struct dc_pass_runs *passes;            /* for each pass of the header */
    const struct dc_result_set *same_shard; /* an earlier set with its shard's number, or NULL */
};

struct dc_run_facts {
    uint64_t round, wall_ns, switch_ns;
};

struct dc_run_index {
    DC_ARRAY(struct dc_result_set *) sets;
    struct dc_map by_id, by_shard;             /* the latest set of each */
    const struct dc_result_set *of_other_host; /* than the first set, or NULL */
    struct dc_run_tally tally;
    struct dc_part_index parts;
    struct dc_map events; /* the first series of each, whatever its set and multiplexing */
    DC_ARRAY(struct dc_run_facts) runs; /* by run number */
};

/* A number that the runs of one round of one result set share; 0 for an imported run. */
uint64_t dc_round_of(const struct dc_run_index *index, uint32_t run);
/* 0 for an imported run, and where there is no index. */
uint64_t dc_wall_time_of(const struct dc_run_index *index, uint32_t run);

/*
 * Adds the header's rows to the dataset, unless its runs can't be pooled with those already there.
 * What the header points to must last as long as the dataset. NULL on failure.
 */
struct dc_result_set *dc_result_set_open(struct dc_dataset *dataset, const struct dc_header *header,
                                         const char *name, struct dc_error *error);
/*
 * Fails if a run of this set measured something else than the earlier ones, or has more parts than
 * a report can hold. Adding it does too.
 */
int dc_result_set_identify(struct dc_dataset *dataset, const struct dc_result_set *results,
                           const struct dc_run *run, struct dc_error *error);
int dc_result_set_add(struct dc_dataset *dataset, struct dc_result_set *results,
                      const struct dc_run *run, struct dc_error *error);

/*
 * Adds what planning found, which runs and shards are missing, and what went wrong in the runs.
 * Each covers the rows that it affects and those derived from them, so derive first.
 */
void dc_run_index_findings(const struct dc_dataset *dataset, struct dc_findings *findings);
