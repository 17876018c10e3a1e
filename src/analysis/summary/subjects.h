/* The rows that a note is about, in few words. */
#pragma once

#include "record/dataset.h"

struct dc_subject {
    const char *label, *trial;
    size_t order;
};
typedef DC_ARRAY(struct dc_subject) dc_subjects;

void dc_subjects_add(struct dc_pool *pool, dc_subjects *subjects, const struct dc_key *key);

/* Workloads, each at each point of its sweep. */
size_t dc_count_trials(const struct dc_dataset *dataset);

/* "a, b in gzip and 3 more". An event that is there for all `trials` stands once, alone. */
const char *dc_subjects_text(struct dc_pool *pool, dc_subjects *subjects, size_t trials);
