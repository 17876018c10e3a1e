/* From files on the command line to a dataset. */
#pragma once

#include "analysis/summary/summary.h"
#include "options/options.h"

/* --derive and --expect. */
extern const struct option_group analysis_options;

/* Pools the files into the dataset. "-" is standard input. */
int inputs_read(const dc_strings *paths, struct dc_dataset *dataset, struct dc_error *error);

/* dc_summarize, after adding what the analysis options ask for. */
int inputs_summarize(const setting_list *settings, struct dc_dataset *dataset,
                     struct dc_summary *summary, struct dc_error *error);
