/* Rows worked out from two others, run by run. */
#pragma once

#include "record/header.h"

/*
 * Adds a series for each place and privilege at which a formula's two events were counted in the
 * same runs, and notes on what came of it. An event that can't be counted passes its status on.
 * A formula that stands twice in dataset->derive is applied once.
 */
int dc_derive(struct dc_dataset *dataset, const char *const *formulas, size_t count,
              struct dc_error *error);

/* Fails as dc_derive would once the header's runs are made, so that none is made in vain. */
int dc_derive_check(const struct dc_header *header, struct dc_error *error);
