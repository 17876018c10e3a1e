/* -e, --mux and --privilege, in the commands that read results. */
#pragma once

#include "analysis/summary/summary.h"
#include "options/options.h"

extern const struct option_group filter_options;

/* An empty list means all. */
struct row_filter {
    dc_strings events, modes, privileges;
};

/* False for `run`'s options of the same names, which say what to measure. */
bool filter_has(const struct setting *setting);
int filter_read(struct dc_pool *pool, const setting_list *settings, struct row_filter *filter,
                struct dc_error *error);

typedef DC_ARRAY(struct dc_summary *) summary_list;

/*
 * Takes rows out of finished summaries, so those that stay keep their truths and operands, and the
 * findings about either. Fails if an event pattern names no row, or if no row at all is left.
 */
int filter_apply(const struct row_filter *filter, const summary_list *summaries,
                 struct dc_error *error);
