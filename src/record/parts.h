/* The rows of regions and of thread names, which only the runs reveal. */
#pragma once

#include "record/estimate.h"

/* The rows of each configuration that are split, and the names that any of them has met. */
struct dc_part_index {
    struct dc_map groups;
};

/* Call for each row of a header. If it is split, it gets a row for every name, now and later. */
int dc_parts_follow(struct dc_dataset *dataset, struct dc_part_index *index,
                    struct dc_series *whole, struct dc_error *error);
/* Checks the entry's parts, and adds the rows of new names, with a 0 for every run so far. */
int dc_parts_admit(struct dc_dataset *dataset, struct dc_part_index *index, struct dc_series *whole,
                   const struct dc_entry *entry, struct dc_error *error);
/* Gives each part of the row this run. `entry` is NULL if the row left the run out. */
void dc_parts_fold(struct dc_dataset *dataset, const struct dc_series *whole,
                   enum dc_combine combine, const struct dc_run *run, const struct dc_entry *entry);
