/* A result file's first line: the experiment, the machine, and what each run's numbers mean. */
#pragma once

#include "record/dataset.h"
#include "record/estimate.h"

#define DC_RESULT_VERSION 2
#define DC_MAX_SHARDS 10000

struct dc_header_row {
    struct dc_series series; /* its description; no readings */
    enum dc_combine combine;
};

struct dc_header_pass {
    dc_indexes rows;
    uint64_t rounds;
    uint64_t first_shard; /* round r belongs to shard (first_shard + r) mod shards, from 0 */
};

struct dc_header {
    const char *id; /* random, to tell one file given twice from two files */
    const char *date;
    uint64_t seed;
    uint64_t shard, shards; /* from 1; 1 of 1 for a whole experiment */
    dc_pairs machine;
    DC_ARRAY(dc_pairs) configs; /* every setting of every workload, by its option's name */
    dc_strings derive, expect;
    struct dc_metrics metrics;   /* those of -M, and those that they refer to */
    dc_pairs constants;          /* what metrics may ask about the machine */
    struct dc_findings findings; /* from planning; one with no rows is about all of this header's */
    DC_ARRAY(struct dc_header_row) rows;
    DC_ARRAY(struct dc_header_pass) passes;
};

/* One line of JSON, without its newline. */
char *dc_header_write(struct dc_pool *pool, const struct dc_header *header);
int dc_header_read(struct dc_pool *pool, const char *line, struct dc_header *header,
                   struct dc_error *error);

/* Sets the input's name, --prepare and the scope from one of `configs`. */
void dc_method_take_settings(struct dc_pool *pool, struct dc_method *method,
                             const dc_pairs *settings);

bool dc_header_has_run(const struct dc_header *header, uint64_t pass, uint64_t round);
/* How their machines differ, or NULL if they don't. */
const char *dc_header_machine_difference(struct dc_pool *pool, const struct dc_header *a,
                                         const struct dc_header *b);
/* How two experiments differ, seed, shard and machine aside, or NULL if they don't. */
const char *dc_header_difference(struct dc_pool *pool, const struct dc_header *a,
                                 const struct dc_header *b);
/* Whether both are shards of one experiment. */
bool dc_header_is_sibling_shard(struct dc_pool *pool, const struct dc_header *a,
                                const struct dc_header *b);
