/* The rows that a note is about, in few words. */
#pragma once

#include "record/dataset.h"

struct dc_row_label {
    const char *label, *config;
    size_t order;
};
typedef DC_ARRAY(struct dc_row_label) dc_row_labels;

void dc_subjects_add(struct dc_pool *pool, dc_row_labels *subjects, const struct dc_key *key);

/* Workloads, each at each point of its sweep. */
size_t dc_count_configs(const struct dc_dataset *dataset);

/* "a, b in gzip and 3 more". An event that is there for all `trials` stands once, alone. */
const char *dc_subjects_text(struct dc_pool *pool, dc_row_labels *subjects, size_t configs);
