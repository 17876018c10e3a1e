/* The result file: JSON Lines, a header and then one line for each finished run. */
#pragma once

#include <stdio.h>

#include "record/run_index.h"

#define DC_MAX_RESULT_LINE (256 << 20)

/* Whether a file that starts with these bytes (UTF-8, no byte-order mark) is a result file. */
bool dc_result_recognise(const char *start, size_t length);

/* Adds the runs of a whole result file to the dataset. `name` is for messages. */
int dc_result_read(FILE *file, const char *name, struct dc_dataset *dataset,
                   struct dc_error *error);
