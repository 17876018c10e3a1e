/* Rows worked out from others, run by run. */
#pragma once

#include "formula/formula.h"
#include "formula/select.h"
#include "record/header.h"

/* Adds what -M and --constant ask for to what the dataset's files brought. */
int dc_dataset_select_metrics(struct dc_dataset *dataset, const struct dc_metric_request *request,
                              struct dc_error *error);

/* Gives `dataset` those of another, which must outlast it. */
void dc_dataset_share_formulas(struct dc_dataset *dataset, const struct dc_dataset *other);

/* The dataset's metrics and --derive formulas, in the order in which they can be worked out. */
int dc_dataset_formulas(struct dc_pool *pool, const struct dc_dataset *dataset,
                        dc_formulas *formulas, struct dc_left_out *left_out,
                        struct dc_error *error);

/*
 * For each of those, adds a series for each place and privilege at which its events were counted
 * together, and findings. An event that can't be counted passes its status on.
 */
int dc_derive(struct dc_dataset *dataset, struct dc_error *error);

/* Fails as dc_derive would once the header's runs are made, so that none is made in vain. */
int dc_derive_check(const struct dc_header *header, struct dc_error *error);
