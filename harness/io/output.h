/* Where a command's page goes, and in what form. */
#pragma once

#include <stdio.h>

#include "options/options.h"
#include "table/table.h"

/* --format, -o, --columns, --sort, the pivot, --wide and --verbose. */
extern const struct option_group output_options;

struct output;

/*
 * Checks the options and that the file can be written, so call it before any measuring. An
 * existing file keeps its contents until something is printed. NULL on failure.
 */
struct output *output_open(struct dc_pool *pool, const setting_list *settings,
                           struct dc_error *error);
/*
 * Names the swept parameters (perhaps none) before there are rows to show them. Without this,
 * output_check lets an unknown name pass on an empty table that has a `parameters` column.
 */
void output_expect_parameters(struct output *output, const dc_strings *names);
/* Checks --columns, --sort and the pivot against a table that may still be empty. */
int output_check(const struct output *output, const struct dc_table *rows, struct dc_error *error);

/* Urgent findings also go to stderr, as do all in a format that has no place for them. */
int output_print(struct output *output, const struct dc_page *page, struct dc_error *error);
/* For what is not a page. Call output_finish afterwards. */
FILE *output_stream(struct output *output);
/* Flushes, and fails if anything was lost. output_print ends with it. */
int output_finish(struct output *output, struct dc_error *error);
/* Takes NULL. */
void output_close(struct output *output);
