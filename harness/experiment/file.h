/* An experiment as it was written, in a file or in flags, before parameters are swept. */
#pragma once

#include "options/options.h"

struct file_workload {
    dc_strings command;    /* its words */
    setting_list settings; /* its own, which replace the file's of the same name */
};

struct file_parameter {
    const char *name;
    dc_strings values;
};

struct experiment_file {
    const char *directory; /* where workloads run: the file's folder, or NULL */
    setting_list settings;
    DC_ARRAY(struct file_workload) workloads;
    DC_ARRAY(struct file_parameter) parameters;
};

/* Reads an experiment file whose keys are the options of `groups`, which ends with NULL. */
int experiment_file_read(struct dc_pool *pool, const char *path,
                         const struct option_group *const *groups, struct experiment_file *file,
                         struct dc_error *error);
