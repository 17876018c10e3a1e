/* An experiment as it was written, in a file or in flags, before parameters are swept. */
#pragma once

#include "options/options.h"

struct recipe_workload {
    dc_strings command;    /* its words */
    setting_list settings; /* its own, which replace the file's of the same name */
};

struct recipe_parameter {
    const char *name;
    dc_strings values;
};

struct recipe {
    const char *directory; /* where workloads run: the file's folder, or NULL */
    setting_list settings;
    DC_ARRAY(struct recipe_workload) workloads;
    DC_ARRAY(struct recipe_parameter) parameters;
};

/* Reads an experiment file whose keys are the options of `groups`, which ends with NULL. */
int recipe_read(struct dc_pool *pool, const char *path, const struct option_group *const *groups,
                struct recipe *recipe, struct dc_error *error);
