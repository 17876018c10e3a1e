/* Datasets written out by hand. */
#pragma once

#include "analysis/summary/summary.h"

/* Freed when the test program ends. */
struct dc_dataset *made_up_dataset(void);

/*
 * Adds a series of workload "w", with a reading for each word of `values`: "100", "110/100" with a
 * twin's truth, "-" for no turn, or "." for a run without this event. Series of one mode share
 * their runs. A multiplexed one is counted for half of the time. `event` may end in :u or :k.
 */
struct dc_series *add_series(struct dc_dataset *dataset, const char *event, enum dc_mux mux,
                             const char *values);
struct dc_series *add_keyed_series(struct dc_dataset *dataset, struct dc_key key,
                                   const char *values);

const struct dc_summary *summary_of(struct dc_dataset *dataset);
/* A line for each. */
const char *lines_of(const dc_strings *notes);
