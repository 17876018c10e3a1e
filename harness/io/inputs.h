/* From files on the command line to datasets and their summaries. */
#pragma once

#include "analysis/compare/compare.h"
#include "io/filter.h"
#include "io/metric_options.h"
#include "io/output.h"
#include "options/command.h"

/* --expect. */
extern const struct option_group analysis_options;

/* Pools the files into the dataset. "-" is standard input. */
int inputs_read(const dc_strings *paths, struct dc_dataset *dataset, struct dc_error *error);

/* Adds what the metric options ask for to what the files brought. */
int inputs_add_formulas(const setting_list *settings, struct dc_dataset *dataset,
                        struct dc_error *error);
/* dc_summarize, after adding what the analysis options ask for. */
int inputs_summarize(const setting_list *settings, struct dc_dataset *dataset,
                     struct dc_summary *summary, struct dc_error *error);

/* Files whose runs are pooled. */
struct input_set {
    const char *label; /* NULL in a command that takes only one set */
    bool named;        /* with LABEL= */
    dc_strings paths;
    struct dc_dataset *dataset;
    struct dc_summary summary;
};
typedef DC_ARRAY(struct input_set) input_sets;

/* [LABEL=]FILE operands: a set for each label, and for each file without one. */
int inputs_parse_labels(struct dc_pool *pool, const dc_strings *operands, input_sets *sets,
                        struct dc_error *error);
/* Reads, summarizes and filters each. Call inputs_free even if it fails. */
int inputs_load(input_sets *sets, const setting_list *settings, bool intervals,
                struct dc_error *error);
dc_sides inputs_sides(struct dc_pool *pool, const input_sets *sets);
void inputs_free(input_sets *sets);

/* Runs a command that prints a page about files, with an open output and `sets` to fill. */
typedef int input_analysis(struct invocation *invocation, input_sets *sets, struct output *output,
                           struct dc_error *error);
int inputs_analyse(struct invocation *invocation, input_analysis *analyse, struct dc_error *error);
