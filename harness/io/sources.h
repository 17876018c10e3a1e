/* [LABEL=]FILE operands, for commands that show several sets of results side by side. */
#pragma once

#include "analysis/summary/summary.h"
#include "options/options.h"

/* The files with one label, whose runs are pooled. */
struct source {
    const char *label;
    bool named; /* with LABEL= */
    dc_strings paths;
    struct dc_dataset *dataset;
    struct dc_summary summary;
};
typedef DC_ARRAY(struct source) source_list;

int sources_parse(struct dc_pool *pool, const dc_strings *operands, source_list *sources,
                  struct dc_error *error);
/* Reads and summarizes each. Call sources_free even if it fails. */
int sources_read(source_list *sources, const setting_list *settings, bool intervals,
                 struct dc_error *error);
void sources_free(source_list *sources);
