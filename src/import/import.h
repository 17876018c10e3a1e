/* The one way in for every file: result files, perf's output and readings tables. */
#pragma once

#include <stdio.h>

#include "record/dataset.h"

/* Detects the form and adds the file's runs to the dataset. `name` is for messages. */
int dc_import_stream(FILE *file, const char *name, struct dc_dataset *dataset,
                     struct dc_error *error);
/* The same for a path. */
int dc_import_file(const char *path, struct dc_dataset *dataset, struct dc_error *error);

/* As a readings table, in which the invalid findings mark their rows. The caller checks the stream.
 */
void dc_readings_write(FILE *file, const struct dc_dataset *dataset,
                       const struct dc_findings *findings);
